import { randomBytes } from 'node:crypto';
import { readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sha256 } from '../../skill/digest.js';

const HOUR_MS = 3_600_000;
const UNUSED_CLONE_MS = 30 * 24 * HOUR_MS;
const CLONE_NAME = /^[0-9a-f]{32}(\.[0-9a-f]+\.tmp)?$/;

/** The `v1` is the layout's version: stored clones must open in every later release. */
export function clonePath(cacheDir: string, url: string, ref: string): string {
  return join(cacheDir, 'git', 'v1', sha256(`${url}\n${ref}`).slice(0, 32));
}

export function scratchPath(clone: string): string {
  return `${clone}.${randomBytes(6).toString('hex')}.tmp`;
}

/** Moved aside first, so that another server sees the clone whole or not at all. */
export async function discardClone(clone: string): Promise<void> {
  const aside = scratchPath(clone);
  await rename(clone, aside).catch(() => undefined);
  await rm(aside, { recursive: true, force: true });
}

/** The paths of packs that are being received, or that a failed fetch left. */
export async function partialPacks(clone: string): Promise<string[]> {
  const folder = join(clone, 'objects', 'pack');
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.startsWith('tmp_')).map((name) => join(folder, name));
}

async function removeOld(folder: string, maxAgeOf: (name: string) => number | undefined): Promise<void> {
  for (const name of await readdir(folder)) {
    const maxAge = maxAgeOf(name);
    const stats = maxAge === undefined ? undefined : await stat(join(folder, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > maxAge!) await rm(join(folder, name), { recursive: true, force: true });
  }
}

/** Removes what killed runs left behind, once too old to be another server's work, and clones that no server uses. */
export async function sweepCache(clone: string): Promise<void> {
  await removeOld(clone, (name) => (/\.lock$|^gc\.(pid|log)$|^packed-refs\.new$/.test(name) ? HOUR_MS / 6 : undefined));
  await removeOld(join(clone, 'objects', 'pack'), (name) => (/^\.?tmp[_-]|\.keep$/.test(name) ? HOUR_MS : undefined));
  await removeOld(dirname(clone), (name) =>
    !CLONE_NAME.test(name) ? undefined : name.endsWith('.tmp') ? HOUR_MS : UNUSED_CLONE_MS,
  );
}
