import { Readable } from 'node:stream';
import {
  baseName,
  parentOf,
  pathWithin,
  type ByteRange,
  type LinkTarget,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from '../../skill/tree.js';
import { LfsFile } from './lfs/lfs-file.js';
import { mayBePointer, parsePointer, type Pointer } from './lfs/pointer.js';
import type { LfsFiles } from './lfs/store.js';
import type { GitEntries, GitEntry, Objects } from './objects.js';

// The limits that Linux sets on resolving a link.
const MAX_LINK_HOPS = 40;
const MAX_LINK_BYTES = 4096;

export interface ObjectReader extends Pick<Objects, 'read' | 'readTree' | 'sizeOf' | 'stream'> {
  /** Without it, a pointer is given as the file that it is. */
  lfs?: LfsFiles;
  /** Hears of each LFS file that is opened. */
  onPointer?: (pointer: Pointer) => void;
}

interface Placement {
  /** The tree's path in its repository, which a link may climb out of and back into. */
  mount?: string;
  /** Links outside this folder of the tree are not followed, since a partial clone lacks them. */
  base?: string;
}

class GitFile implements TreeFile {
  readonly settled = true;

  constructor(
    private readonly objects: ObjectReader,
    readonly stamp: string,
    readonly size: number,
  ) {}

  read(): Promise<Buffer> {
    return this.objects.read(this.stamp);
  }

  async stream(range: ByteRange = { start: 0, end: this.size - 1 }): Promise<Readable> {
    return this.size === 0 ? Readable.from([]) : this.objects.stream(this.stamp, this.size, range);
  }
}

const opener = (objects: ObjectReader, id: string, mount: string) => () => new GitTree(objects, id, { mount });

/** A git tree, read straight from the repository. Its links are followed here and never reach the disk. */
export class GitTree implements Tree {
  readonly parallelism = 128;
  readonly #byPath = new Map<string, Promise<GitEntries>>();
  /** A small commit can repeat one folder very many times. */
  readonly #byId = new Map<string, Promise<GitEntries>>();
  readonly #mount: string;
  readonly #base: string;

  constructor(
    private readonly objects: ObjectReader,
    private readonly id: string,
    { mount = '', base = '' }: Placement = {},
  ) {
    [this.#mount, this.#base] = [mount, base];
  }

  async list(folder: string): Promise<TreeEntry[]> {
    return [...(await this.#entries(folder)).values()];
  }

  async file(path: string): Promise<TreeFile> {
    const { lfs, onPointer } = this.objects;
    const id = await this.#objectAt(path);
    const blob = new GitFile(this.objects, id, await this.objects.sizeOf(id));
    const pointer = lfs && mayBePointer(blob.size) && parsePointer(await blob.read());
    if (!pointer) return blob;
    onPointer?.(pointer);
    return new LfsFile(lfs, pointer, blob);
  }

  async detach(folder: string): Promise<() => Tree> {
    return opener(this.objects, await this.#objectAt(folder), [this.#mount, folder].filter(Boolean).join('/'));
  }

  /** Works for any path, with links in any of its segments. */
  async resolve(link: string): Promise<LinkTarget> {
    const at = this.#mount === '' ? [] : this.#mount.split('/');
    const ahead = link.split('/').reverse();
    let kind: Exclude<TreeEntry['kind'], 'link'> = 'folder';
    for (let hops = 0, part = ahead.pop(); part !== undefined; part = ahead.pop()) {
      if (kind !== 'folder') return { kind: 'dangling' };
      if (part === '' || part === '.') continue;
      if (part === '..') {
        if (at.pop() === undefined) return { kind: 'outside', isFile: false };
        continue;
      }
      at.push(part);
      const path = pathWithin(this.#mount, at.join('/'));
      if (!path) continue;
      const entry = await this.#entry(path);
      if (!entry) return { kind: 'dangling' };
      if (entry.kind !== 'link') {
        kind = entry.kind;
        continue;
      }
      if (pathWithin(this.#base, path) === undefined) return { kind: 'outside', isFile: false };
      if (++hops > MAX_LINK_HOPS || (await this.objects.sizeOf(entry.id)) > MAX_LINK_BYTES) return { kind: 'dangling' };
      const target = (await this.objects.read(entry.id)).toString();
      if (target.startsWith('/')) return { kind: 'outside', isFile: false };
      at.pop();
      ahead.push(...target.split('/').reverse());
    }
    const path = pathWithin(this.#mount, at.join('/'));
    return path === undefined ? { kind: 'outside', isFile: false } : { kind, path };
  }

  async idOf(path: string): Promise<string> {
    return (await this.#objectAt(path)) + (this.objects.lfs?.stamp ?? '');
  }

  async #objectAt(path: string): Promise<string> {
    return path === '' ? this.id : (await this.#entry(path))!.id;
  }

  async #entry(path: string): Promise<GitEntry | undefined> {
    return (await this.#entries(parentOf(path))).get(baseName(path));
  }

  #entries(folder: string): Promise<GitEntries> {
    let entries = this.#byPath.get(folder);
    if (!entries) {
      entries = this.#objectAt(folder).then((id) => {
        if (!this.#byId.has(id)) this.#byId.set(id, this.objects.readTree(id));
        return this.#byId.get(id)!;
      });
      this.#byPath.set(folder, entries);
    }
    return entries;
  }
}
