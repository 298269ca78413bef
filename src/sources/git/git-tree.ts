import { Readable } from 'node:stream';
import { CatalogError } from '../../contract/errors.js';
import {
  baseName,
  ancestorsOf,
  pathWithin,
  type ByteRange,
  type LinkTarget,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from '../../skill/tree.js';
import type { Objects } from './objects.js';

// The limits that Linux sets on resolving a link.
const MAX_LINK_HOPS = 40;
const MAX_LINK_BYTES = 4096;

type GitEntry = Required<TreeEntry>;
type Entries = Map<string, GitEntry>;

const KIND_BY_MODE: Record<string, TreeEntry['kind']> = {
  '40000': 'folder',
  '040000': 'folder',
  '120000': 'link',
  '160000': 'submodule',
};

/** A tree object is a run of `<mode> <name>\0<id>`, with the id in binary. */
function parseTree(bytes: Buffer, idBytes: number): Entries {
  const entries: Entries = new Map();
  for (let at = 0; at < bytes.length;) {
    const space = bytes.indexOf(0x20, at);
    const nul = bytes.indexOf(0, space);
    if (space === -1 || nul === -1) throw new CatalogError('unavailable', 'The repository holds a malformed tree.');
    const name = bytes.toString('utf8', space + 1, nul);
    const kind = KIND_BY_MODE[bytes.toString('latin1', at, space)] ?? 'file';
    at = nul + 1 + idBytes;
    entries.set(name, { name, kind, id: bytes.toString('hex', nul + 1, at) });
  }
  return entries;
}

class GitFile implements TreeFile {
  readonly settled = true;

  constructor(
    private readonly objects: Objects,
    readonly stamp: string,
    readonly size: number,
  ) {}

  read(): Promise<Buffer> {
    return this.objects.read(this.stamp);
  }

  async stream(range: ByteRange = { start: 0, end: this.size - 1 }): Promise<Readable> {
    return this.size === 0 ? Readable.from([]) : this.objects.stream(this.stamp, range);
  }
}

const opener = (objects: Objects, id: string, mount: string) => () => new GitTree(objects, id, mount);

/** A git tree, read straight from the repository. Its links are followed here and never reach the disk. */
export class GitTree implements Tree {
  readonly parallelism = 128;
  readonly #folders = new Map<string, Promise<Entries>>();

  /** `mount` is the tree's path in its repository, which a link may climb out of and back into. */
  constructor(
    private readonly objects: Objects,
    private readonly id: string,
    private readonly mount = '',
  ) {}

  async list(folder: string): Promise<TreeEntry[]> {
    return [...(await this.#entries(folder)).values()];
  }

  async file(path: string): Promise<TreeFile> {
    const id = await this.#idOf(path);
    return new GitFile(this.objects, id, await this.objects.sizeOf(id));
  }

  async detach(folder: string): Promise<() => Tree> {
    return opener(this.objects, await this.#idOf(folder), [this.mount, folder].filter(Boolean).join('/'));
  }

  /** Works for any path, with links in any of its segments. */
  async resolve(link: string): Promise<LinkTarget> {
    const at = this.mount === '' ? [] : this.mount.split('/');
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
      const path = pathWithin(this.mount, at.join('/'));
      if (!path) continue;
      const entry = await this.#entry(path);
      if (!entry) return { kind: 'dangling' };
      if (entry.kind !== 'link') {
        kind = entry.kind;
        continue;
      }
      if (++hops > MAX_LINK_HOPS || (await this.objects.sizeOf(entry.id)) > MAX_LINK_BYTES) return { kind: 'dangling' };
      const target = (await this.objects.read(entry.id)).toString();
      if (target.startsWith('/')) return { kind: 'outside', isFile: false };
      at.pop();
      ahead.push(...target.split('/').reverse());
    }
    const path = pathWithin(this.mount, at.join('/'));
    return path === undefined ? { kind: 'outside', isFile: false } : { kind, path };
  }

  async #entry(path: string): Promise<GitEntry | undefined> {
    return (await this.#entries(ancestorsOf(path).at(-1)!)).get(baseName(path));
  }

  async #idOf(path: string): Promise<string> {
    return path === '' ? this.id : (await this.#entry(path))!.id;
  }

  #entries(folder: string): Promise<Entries> {
    let entries = this.#folders.get(folder);
    if (!entries) {
      entries = this.#idOf(folder).then(async (id) => parseTree(await this.objects.read(id), id.length / 2));
      this.#folders.set(folder, entries);
    }
    return entries;
  }
}
