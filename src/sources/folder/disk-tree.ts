import { lstatSync, readdirSync, realpathSync, type Dirent, type Stats } from 'node:fs';
import { join, relative, isAbsolute, sep } from 'node:path';
import {
  parentOf,
  baseName,
  ChangedError,
  joinPath,
  UnreadableError,
  type LinkTarget,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from '../../skill/tree.js';
import { fromDiskError, onDisk } from './disk-errors.js';
import { DiskFile } from './disk-file.js';
import type { IgnoredFiles } from './ignored-files.js';

function kindOf(entry: Dirent | Stats): 'file' | 'folder' | 'special' {
  return entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'special';
}

/** An absolute path as a path of the tree at `root`, or undefined when it lies outside. */
export function treePathOf(root: string, absolute: string): string | undefined {
  const parts = relative(root, absolute).split(sep);
  return parts[0] === '..' || isAbsolute(parts[0]!) ? undefined : parts.join('/');
}

export class DiskTree implements Tree {
  readonly parallelism = 1;
  readonly #root: string;

  /** The tree of the folder `base` in the source at `source`, which is a real path. */
  constructor(
    private readonly source: string,
    private readonly ignored?: IgnoredFiles,
    private readonly base = '',
  ) {
    this.#root = join(source, base);
  }

  async list(folder: string): Promise<TreeEntry[]> {
    const entries = onDisk(() => readdirSync(join(this.#root, folder), { withFileTypes: true }));
    if (entries.some(({ name }) => name === '.git')) this.ignored?.addWorkingCopy(this.#inSource(folder));
    const isIgnored = await this.ignored?.within(this.#inSource(folder));
    return entries.map((entry) => ({
      name: entry.name,
      kind: entry.isSymbolicLink() ? 'link' : kindOf(entry),
      isIgnored: isIgnored?.(entry.name, entry.isDirectory()),
    }));
  }

  async resolve(link: string): Promise<LinkTarget> {
    try {
      const real = realpathSync.native(join(this.#root, link));
      const kind = kindOf(lstatSync(real));
      const path = treePathOf(this.#root, real);
      if (path === undefined) return { kind: 'outside', isFile: kind !== 'folder' };
      const isIgnored = path === '' ? undefined : await this.ignored?.within(this.#inSource(parentOf(path)));
      return isIgnored?.(baseName(path), kind === 'folder') ? { kind: 'dangling' } : { kind, path };
    } catch (thrown) {
      const error = fromDiskError(thrown);
      if (error instanceof ChangedError || error instanceof UnreadableError) return { kind: 'dangling' };
      throw error;
    }
  }

  async file(path: string): Promise<TreeFile> {
    const absolute = join(this.#root, path);
    const stats = onDisk(() => lstatSync(absolute));
    if (!stats.isFile()) throw new ChangedError();
    return new DiskFile(absolute, stats);
  }

  async detach(folder: string): Promise<() => Tree> {
    const base = this.#inSource(folder);
    return () => new DiskTree(this.source, this.ignored, base);
  }

  #inSource(path: string): string {
    return path === '' ? this.base : joinPath(this.base, path);
  }
}
