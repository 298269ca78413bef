import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { CatalogError } from '../../../contract/errors.js';
import type { Git } from '../../../git/process.js';
import { readOrEmpty, removeOld, replaceFile } from './cache-folder.js';

// No ref is ever written twice. So servers that share a clone never want the same lock, and a lock that a crash left
// behind is never wanted again. A fetch writes a ref with a random name. A commit that has been served gets one named
// `<number>-<id>`, and the highest number is the head. The name outlasts a crash that empties the file.

const INCOMING = 'refs/incoming';
const SERVED = 'refs/fetched';
/** Stored caches also have names that end in something other than the id. */
const SERVED_NAME = /^(\d+)-(?:([0-9a-f]{40})|\w+)$/;
const OBJECT_ID = /^(?!0{40})[0-9a-f]{40}$/;
/** The head, and one more for a git that is listing the refs at this moment. */
const REFS_KEPT = 2;
const ABANDONED_MS = 3_600_000;

/** What a clone last served. */
export interface Head {
  /** Of a commit, or of the tag that leads to one. */
  id: string;
  ref: string;
  number: number;
}

const namesIn = (clone: string, folder: string) => readdir(join(clone, folder)).catch(() => []);

/** Newest first, from the refs' names and what they hold. */
function headsOf(refs: string[][]): Head[] {
  const heads = refs.flatMap(([name = '', held = '']) => {
    const [, number, id = held] = SERVED_NAME.exec(name) ?? [];
    return number && OBJECT_ID.test(id) ? { id, ref: `${SERVED}/${name}`, number: Number(number) } : [];
  });
  return heads.sort((a, b) => b.number - a.number);
}

async function looseHeads(clone: string): Promise<Head[]> {
  const read = async (name: string) => [name, (await readOrEmpty(join(clone, SERVED, name))).trim()];
  return headsOf(await Promise.all((await namesIn(clone, SERVED)).map(read)));
}

export async function headOf(git: Git): Promise<Head | undefined> {
  const [head] = await looseHeads(git.directory);
  if (head || !existsSync(join(git.directory, 'packed-refs'))) return head;
  // Somebody has run `git gc` in the cache.
  const lines = await git.run(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', SERVED]).catch(() => '');
  return headsOf(lines.split('\n').map((line) => line.split(' ')))[0];
}

/** When the head was last found to be the remote's. */
export async function confirmedAt(clone: string, { ref }: Head): Promise<Date> {
  return (await stat(join(clone, ref)).catch(() => stat(join(clone, 'packed-refs')))).mtime;
}

export async function setHead(git: Git, id: string): Promise<void> {
  const [head, now] = [await headOf(git), new Date()];
  if (head?.id === id) return utimes(join(git.directory, head.ref), now, now);
  await mkdir(join(git.directory, SERVED), { recursive: true });
  const number = String((head?.number ?? 0) + 1).padStart(15, '0');
  await replaceFile(join(git.directory, SERVED, `${number}-${id}`), `${id}\n`);
}

export const newIncomingRef = (): string => `${INCOMING}/${randomBytes(8).toString('hex')}`;

/** The id that a fetch has written. It is read as the file that it is, which keeps a poll to one process. */
export async function readRef(clone: string, ref: string): Promise<string> {
  const id = (await readOrEmpty(join(clone, ref))).trim();
  if (!OBJECT_ID.test(id)) throw new CatalogError('unavailable', 'The git cache lost what had just been fetched.');
  return id;
}

/** Writes a broken ref again from its name, or removes it, since one is enough to make every fetch fail. */
export async function mendRefs(clone: string): Promise<void> {
  for (const folder of [SERVED, INCOMING]) {
    for (const name of await namesIn(clone, folder)) {
      const [path, id] = [join(clone, folder, name), SERVED_NAME.exec(name)?.[2]];
      if (name.endsWith('.lock') || OBJECT_ID.test((await readOrEmpty(path)).trim())) continue;
      await (id ? replaceFile(path, `${id}\n`) : rm(path, { force: true }));
    }
  }
}

/** Removes all refs but the newest heads, and those that another server's fetch may have yet to read. */
export async function removeOldRefs(clone: string): Promise<void> {
  for (const { ref } of (await looseHeads(clone)).slice(REFS_KEPT)) await rm(join(clone, ref), { force: true });
  await removeOld(join(clone, INCOMING), () => ABANDONED_MS);
}
