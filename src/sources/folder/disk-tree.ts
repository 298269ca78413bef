import { lstatSync, readdirSync, realpathSync, type Dirent, type Stats } from 'node:fs';
import { join, relative, isAbsolute, sep } from 'node:path';
import {
  ChangedError,
  UnreadableError,
  type LinkTarget,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from '../../skill/tree.js';
import { fromDiskError, onDisk } from './disk-errors.js';
import { DiskFile } from './disk-file.js';

function kindOf(entry: Dirent | Stats): 'file' | 'folder' | 'special' {
  return entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'special';
}

/** An absolute path as a path of the tree at `root`, or undefined when it lies outside. */
export function treePathOf(root: string, absolute: string): string | undefined {
  const parts = relative(root, absolute).split(sep);
  return parts[0] === '..' || isAbsolute(parts[0]!) ? undefined : parts.join('/');
}

const opener = (root: string, folder: string) => () => new DiskTree(join(root, folder));

export class DiskTree implements Tree {
  readonly parallelism = 1;
  readonly #root: string;

  /** `root` is a real path. */
  constructor(root: string) {
    this.#root = root;
  }

  async list(folder: string): Promise<TreeEntry[]> {
    return onDisk(() => readdirSync(join(this.#root, folder), { withFileTypes: true })).map((entry) => ({
      name: entry.name,
      kind: entry.isSymbolicLink() ? 'link' : kindOf(entry),
    }));
  }

  async resolve(link: string): Promise<LinkTarget> {
    try {
      const real = realpathSync.native(join(this.#root, link));
      const kind = kindOf(lstatSync(real));
      const path = treePathOf(this.#root, real);
      return path === undefined ? { kind: 'outside', isFile: kind !== 'folder' } : { kind, path };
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
    return opener(this.#root, folder);
  }
}
