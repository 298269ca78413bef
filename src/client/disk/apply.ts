import { chmod, lstat, readdir, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { CatalogError } from '../../contract/errors.js';
import { SKILL_FILE } from '../../contract/names.js';
import { isWithheld } from '../../contract/withheld.js';
import type { Difference, Edit } from './compare.js';
import { isWithin, type Copy } from './copy.js';
import { Disk } from './disk.js';
import { ignoring } from './file-system.js';
import type { Workspace } from './workspace.js';

/** A difference that is to be made good, edits and all. */
export interface Change extends Difference {
  /** The folder into which the next copy was downloaded, if any of its files is missing. */
  downloaded?: string;
}

/** Whoever may read each of these programs may run it again. */
export async function restoreModes(root: string, programs: readonly string[]): Promise<void> {
  for (const path of programs) {
    const { mode } = await stat(join(root, path));
    await chmod(join(root, path), mode | ((mode & 0o444) >> 2));
  }
}

/** The paths that a change takes away. One that is never served stays even if it is in the way. */
function leaving({ next, outdated, edits }: Difference): string[] {
  const isLost = ({ path, kind }: Edit) =>
    kind !== 'deleted' && (!isWithheld(posix.basename(path)) || path === next?.folder || next?.files.has(path));
  return [...outdated, ...edits.filter(isLost).map(({ path }) => path)];
}

async function holdsNoFile(folder: string): Promise<boolean> {
  return (await readdir(folder, { recursive: true, withFileTypes: true })).every((entry) => entry.isDirectory());
}

/**
 * Changes a folder of skills. Only paths that a comparison has named are ever taken away, and all else stays where it
 * lies. A skill's folder comes or goes in one rename if it holds nothing else. Otherwise it is changed file by file,
 * and has no SKILL.md meanwhile, so that nothing loads it in part.
 */
class Applier {
  /** The paths that may still be taken away. */
  readonly #expendable: Set<string>;
  readonly #written = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    changes: readonly Change[],
  ) {
    this.#expendable = new Set(changes.flatMap(leaving));
  }

  /** Takes away what a skill has outside its next folder, and needs no more. */
  async clear(change: Change): Promise<void> {
    const { next, oldFolders } = change;
    const paths = leaving(change).filter((path) => !next || !(isWithin(next.folder, path) || next.files.has(path)));
    for (const folder of oldFolders) {
      const own = new Set(paths.filter((path) => isWithin(folder, path)));
      if (own.size > 0 && (await this.#holdsOnly(folder, (path) => own.has(path)))) {
        await this.workspace.remove(folder);
        for (const path of own) this.#expendable.delete(path);
      } else if (own.has(`${folder}/${SKILL_FILE}`)) {
        await this.#remove(`${folder}/${SKILL_FILE}`);
      }
    }
    for (const path of paths) await this.#remove(path);
  }

  async install(change: Change, { folder, files }: Copy): Promise<void> {
    const lacking = new Set(change.missing);
    const due = change.missing.filter((path) => !this.#written.has(path));
    const own = due.filter((path) => isWithin(folder, path));
    const surplus = leaving(change).filter((path) => isWithin(folder, path) && !files.has(path));
    const skillFile = `${folder}/${SKILL_FILE}`;
    const put = (path: string) => this.#put(join(change.downloaded!, path), path);
    const isReplaceable = (path: string) =>
      this.#expendable.has(path) || (files.has(path) && (!lacking.has(path) || this.#written.has(path)));

    for (const path of due) if (!isWithin(folder, path)) await put(path);
    if (own.length === 0) {
      for (const path of surplus) await this.#remove(path);
    } else if (await this.#holdsOnly(folder, isReplaceable)) {
      await this.workspace.put(join(change.downloaded!, folder), folder);
    } else {
      if (isReplaceable(skillFile)) await this.workspace.remove(skillFile);
      for (const path of surplus) await this.#remove(path);
      for (const path of own) if (path !== skillFile) await put(path);
      await put(skillFile);
    }
    for (const path of due) this.#written.add(path);
    for (const path of [...due, ...surplus]) this.#expendable.delete(path);
  }

  async #remove(path: string): Promise<void> {
    if (this.#expendable.delete(path)) await this.workspace.remove(path);
  }

  async #put(prepared: string, path: string): Promise<void> {
    // The disk itself is asked, since it may take another spelling for this name.
    const target = join(this.workspace.root, path);
    const there = await lstat(target).catch(ignoring('ENOENT'));
    const isFree = there?.isDirectory() ? await holdsNoFile(target) : !there || this.#expendable.has(path);
    if (!isFree) throw new CatalogError('internal', `${target} is in the way. Move it, and try again.`);
    await this.workspace.put(prepared, path);
  }

  async #holdsOnly(folder: string, isMeant: (path: string) => boolean): Promise<boolean> {
    // Here too the disk finds the folder itself, under whatever spelling.
    const above = posix.dirname(folder);
    const { visible, withheld } = await new Disk(join(this.workspace.root, above)).entriesAt(posix.basename(folder));
    return [...visible, ...withheld].every((path) => isMeant(posix.join(above, path)));
  }
}

export async function applyChanges(workspace: Workspace, changes: readonly Change[]): Promise<void> {
  const applier = new Applier(workspace, changes);
  // One skill's file may stand where another needs a folder.
  for (const change of changes) await applier.clear(change);
  for (const change of changes) {
    if (change.next) await applier.install(change, change.next);
    await restoreModes(workspace.root, change.lostModes);
  }
}
