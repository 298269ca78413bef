import { lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync } from 'node:fs';
import { mkdir, rmdir, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { CatalogError } from '../../contract/errors.js';
import { isAbandoned, isProcessFolderName, newProcessFolderName } from '../../runtime/process-folder.js';
import type { Call } from '../call.js';
import { foldersAbove, isSafePath } from './copy.js';
import { errnoOf, ignoring, makeWritable, removeTree } from './file-system.js';

const HEARTBEAT_MS = 2000;
const DEAD_AFTER_MS = 15_000;
const SET_ASIDE = 'old.';

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Each writer makes its folder and then looks for others, so two can never both find themselves alone. */
function claim(workFolder: string, run: string): { dead: string[] } | undefined {
  if (statsOf(workFolder)?.isDirectory() === false)
    throw new CatalogError('internal', `${workFolder} is in the way of the work folder. Remove it.`);
  try {
    mkdirSync(join(workFolder, run), { recursive: true });
  } catch (error) {
    // The last writer took the work folder away just now.
    if (errnoOf(error) === 'ENOENT' && statsOf(dirname(workFolder))?.isDirectory()) return undefined;
    throw error;
  }
  const others = readdirSync(workFolder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && isProcessFolderName(entry.name) && entry.name !== run)
    .map(({ name }) => name);
  if (others.every((other) => isAbandoned(join(workFolder, other), DEAD_AFTER_MS))) return { dead: others };
  rmdirSync(join(workFolder, run));
  return undefined;
}

/**
 * The sole right to change the folder that holds `workFolder`, and room to prepare its files. Being on the same disk,
 * they come and go by a rename, so none is seen in part.
 */
export class Workspace {
  /** The folder that is being changed. */
  readonly root: string;
  #paths = 0;

  private constructor(
    private readonly workFolder: string,
    private readonly run: string,
  ) {
    this.root = dirname(workFolder);
  }

  /** Waits for any other writer, and first puts right what a killed one left. */
  static async use<Result>(
    workFolder: string,
    call: Call,
    work: (workspace: Workspace) => Promise<Result>,
    onWait?: () => void,
  ): Promise<Result> {
    const run = newProcessFolderName();
    let claimed;
    while (!(claimed = claim(workFolder, run))) {
      onWait?.();
      await call.pause(25 + Math.random() * 100);
      call.throwIfEnded();
    }
    const workspace = new Workspace(workFolder, run);
    const beat = () => void utimes(join(workFolder, run), new Date(), new Date()).catch(() => undefined);
    const heartbeat = setInterval(beat, HEARTBEAT_MS);
    try {
      for (const dead of claimed.dead) await workspace.#clear(dead);
      return await work(workspace);
    } finally {
      await workspace.#clear(run).finally(() => clearInterval(heartbeat));
      await rmdir(workFolder).catch(ignoring('ENOTEMPTY', 'ENOENT'));
    }
  }

  /** A path that nothing has yet, and that is cleared at the end. */
  newPath(): string {
    return join(this.workFolder, this.run, String(++this.#paths));
  }

  /**
   * Puts a prepared file or folder in the place of whatever is at `path`. Node cannot exchange two folders in one step.
   * The two renames have nothing between them, and should the second never come, a folder of the top is put back.
   */
  async put(prepared: string, path: string): Promise<void> {
    const target = await this.#reach(path);
    if (!statsOf(target)) return renameSync(prepared, target);
    const aside = path.includes('/') ? this.newPath() : join(this.workFolder, this.run, SET_ASIDE + path);
    renameSync(target, aside);
    renameSync(prepared, target);
    renameSync(aside, this.newPath());
  }

  /** Takes away whatever is at `path`, and the folders above it that are then empty. */
  async remove(path: string): Promise<void> {
    const target = await this.#reach(path);
    if (statsOf(target)) renameSync(target, this.newPath());
    for (const folder of foldersAbove(path).reverse())
      await rmdir(join(this.root, folder)).catch(ignoring('ENOTEMPTY', 'EEXIST'));
  }

  /** Makes the folders above a path, and makes them and it writable. It never goes through a link. */
  async #reach(path: string): Promise<string> {
    for (const folder of foldersAbove(path))
      if (!(await makeWritable(join(this.root, folder)))) await mkdir(join(this.root, folder));
    await makeWritable(join(this.root, path));
    return join(this.root, path);
  }

  async #clear(run: string): Promise<void> {
    const folder = join(this.workFolder, run);
    for (const entry of statsOf(folder) ? readdirSync(folder) : []) {
      const name = entry.startsWith(SET_ASIDE) ? entry.slice(SET_ASIDE.length) : '';
      if (isSafePath(name) && !statsOf(join(this.root, name))) renameSync(join(folder, entry), join(this.root, name));
    }
    // What another user wrote into a skill may resist. It is out of the way, and stops nothing.
    await removeTree(folder).catch(ignoring('EACCES', 'EPERM', 'EBUSY'));
  }
}
