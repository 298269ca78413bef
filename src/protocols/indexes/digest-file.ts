import { hash, randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { packageInfo } from '../../contract/package-info.js';
import type { IndexDigests } from './digests.js';

export interface Stored {
  /** Of the content that the digests were taken from. */
  stamp: string;
  digests: IndexDigests;
}

// A digest holds only for the code that made the zip, so a line that other code wrote fails its check.
const zipper = createRequire(import.meta.url)('fflate/package.json') as { version: string };
/** Changes with the format of a line, with `IndexDigests`, and with the bytes of archives. */
const FORMAT = 2;
const WRITER = `${FORMAT} ${packageInfo.version} ${zipper.version}`;
const CHECK_LENGTH = 16;
const MAX_LINE = 4_000_000;
const LINES_AT_ONCE = 200;
const UNUSED_MS = 30 * 86_400_000;

const checkOf = (json: string) => hash('sha256', WRITER + json).slice(0, CHECK_LENGTH);

/** By skill folder. Each line is a check and its JSON, so damage costs only the lines that it touches. Never rejects. */
export async function readDigestFile(file: string): Promise<Map<string, Stored>> {
  const stored = new Map<string, Stored>();
  try {
    let rest = '';
    for await (const chunk of createReadStream(file, 'utf8') as AsyncIterable<string>) {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop()!;
      if (rest.length > MAX_LINE) rest = '';
      for (const line of lines) {
        const json = line.slice(CHECK_LENGTH);
        if (line.startsWith(checkOf(json))) stored.set(...(JSON.parse(json) as [string, Stored]));
      }
    }
    await utimes(file, new Date(), new Date());
  } catch {
    // What cannot be read is worked out again.
  }
  return stored;
}

function* textOf(entries: [string, Stored][]): Generator<string> {
  for (let start = 0; start < entries.length; start += LINES_AT_ONCE) {
    const lines = entries.slice(start, start + LINES_AT_ONCE).map((entry) => JSON.stringify(entry));
    yield lines.map((json) => `${checkOf(json)}${json}\n`).join('');
  }
}

/** Files of sources that no server has any more, and what a killed server left half written. */
async function removeUnused(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (Date.now() - (await stat(join(folder, name))).mtimeMs > UNUSED_MS) await rm(join(folder, name));
  }
}

/** Replaces the file whole, so that servers can share the folder. Never rejects. */
export async function writeDigestFile(file: string, stored: ReadonlyMap<string, Stored>): Promise<void> {
  const scratch = `${file}.${randomBytes(6).toString('hex')}.tmp`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(scratch, textOf([...stored]), { mode: 0o600 });
    await rename(scratch, file);
    await removeUnused(dirname(file));
  } catch {
    // The only cost is a slower first index after the next start.
    await rm(scratch, { force: true }).catch(() => undefined);
  }
}
