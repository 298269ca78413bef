import { chmod, lstat, readdir, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';

/** The code of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && 'syscall' in error ? (error as NodeJS.ErrnoException).code : undefined;
}

/** For `catch`: gives undefined for these codes, and passes any other failure on. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(errnoOf(error) ?? '')) throw error;
  };
}

/** The path with its links followed, which is the same before and after it is made. */
export async function realPathOf(path: string): Promise<string> {
  const absolute = resolve(path);
  const real = await realpath(absolute).catch(ignoring('ENOENT'));
  if (real !== undefined || dirname(absolute) === absolute) return real ?? absolute;
  return join(await realPathOf(dirname(absolute)), basename(absolute));
}

/** Lets a folder's owner change it, and move it. Resolves to false if there is no folder, or only a link to one. */
export async function makeWritable(path: string): Promise<boolean> {
  const stats = await lstat(path).catch(ignoring('ENOENT'));
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & 0o700) !== 0o700) await chmod(path, stats.mode | 0o700);
  return true;
}

/** Removes a file, or a folder with all that it holds, read-only folders too. */
export async function removeTree(path: string): Promise<void> {
  const folders = [path];
  for (const folder of folders) {
    if (!(await makeWritable(folder))) continue;
    for (const entry of await readdir(folder, { withFileTypes: true }))
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
  }
  await rm(path, { recursive: true, force: true });
}
