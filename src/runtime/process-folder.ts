import { createHash, randomBytes } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename } from 'node:path';

const HOST = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
const NAME = /^(?:run-)?([0-9a-f]{8})-(\d+)-[0-9a-f]+$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A new name for a folder that this process has to itself. It must touch the folder for as long as it uses it. */
export const newProcessFolderName = (): string => `run-${HOST}-${process.pid}-${randomBytes(4).toString('hex')}`;

export const isProcessFolderName = (name: string): boolean => NAME.test(name);

/**
 * Whether the process that made such a folder has ended. Its id tells at once. The time of the last touch tells for
 * another machine, and for an id that has been used again.
 */
export function isAbandoned(folder: string, afterMs: number): boolean {
  const [, host, pid] = NAME.exec(basename(folder)) ?? [];
  if (host === undefined) return false;
  const touchedAt = lstatSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - touchedAt) >= afterMs || (host === HOST && !isRunning(Number(pid)));
}
