import { hash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { CatalogError } from '../../../contract/errors.js';

/** In a clone. */
export const LFS_FOLDER = 'lfs';

/** All the files of an empty repository, after gitrepository-layout(5). */
const LAYOUT = { HEAD: 'ref: refs/heads/main\n', config: '[core]\n\trepositoryformatversion = 0\n\tbare = true\n' };

/**
 * Where a source's clone lies. With a `path` it is one of its own, which may lack the files outside that folder,
 * unless the cache has a whole clone already. The `v1` is the layout's version: it must open in every later release.
 */
export function locateClone(cacheDir: string, url: string, ref: string, path: string) {
  const folderOf = (...key: string[]) => join(cacheDir, 'git', 'v1', hash('sha256', key.join('\n')).slice(0, 32));
  const [whole, own] = [folderOf(url, ref), folderOf(url, ref, path)];
  const mayBePartial = path !== '' && (existsSync(own) || !existsSync(whole));
  return { directory: mayBePartial ? own : whole, mayBePartial };
}

/** Throws an error again, but not one of the file system, whose message would name a path of the host. */
export function withoutPath(error: unknown): never {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (!syscall) throw error;
  throw new CatalogError('unavailable', `The cache folder cannot be written (${code}). Check cacheDir.`, {
    cause: error,
  });
}

export function scratchPath(clone: string): string {
  return `${clone}.${randomBytes(6).toString('hex')}.tmp`;
}

export function readOrEmpty(path: string): Promise<string> {
  return readFile(path, 'latin1').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
}

/** Another server's git sees the file whole or not at all, and passes over a name that ends in `.lock`. */
export async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${scratchPath(path)}.lock`;
  try {
    await writeFile(draft, text);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Makes an empty bare repository, or puts back what one that is there has lost of that. */
export async function ensureLayout(clone: string): Promise<void> {
  await mkdir(dirname(clone), { recursive: true, mode: 0o700 });
  for (const folder of ['objects/pack', 'refs']) await mkdir(join(clone, folder), { recursive: true });
  for (const [name, text] of Object.entries(LAYOUT))
    if ((await readOrEmpty(join(clone, name))) !== text) await replaceFile(join(clone, name), text);
}

/** Keeps `removeWaste` from taking the clone for one that nobody uses. */
export async function markUsed(clone: string): Promise<void> {
  const now = new Date();
  await utimes(clone, now, now);
}

/** Puts a new clone in an old one's place, with its LFS files. The old one is moved aside first, so that another server sees a whole one or none. */
export async function replaceClone(clone: string, fresh: string): Promise<void> {
  const aside = scratchPath(clone);
  await rename(clone, aside).catch(() => undefined);
  try {
    await rename(join(aside, LFS_FOLDER), join(fresh, LFS_FOLDER)).catch(() => undefined);
    await rename(fresh, clone);
  } finally {
    await rm(aside, { recursive: true, force: true }).catch(() => undefined);
  }
}

export async function packFiles(clone: string, names: RegExp): Promise<string[]> {
  const folder = join(clone, 'objects', 'pack');
  return (await readdir(folder).catch(() => [])).filter((name) => names.test(name)).map((name) => join(folder, name));
}

/** The paths of packs that are being received, or that a failed fetch left. */
export const unfinishedPacks = (clone: string): Promise<string[]> => packFiles(clone, /^tmp_/);

/** Removes each entry of a folder that is older than `maxAgeOf` its name. */
export async function removeOld(folder: string, maxAgeOf: (name: string) => number | undefined): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const maxAge = maxAgeOf(name);
    const stats = maxAge === undefined ? undefined : await stat(join(folder, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > maxAge!) await rm(join(folder, name), { recursive: true, force: true });
  }
}
