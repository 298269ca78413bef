import { Readable } from 'node:stream';
import { CatalogError } from '../../contract/errors.js';
import { streamBlob } from '../../git/blob-stream.js';
import { Batch, BatchEndedError, type GitObject } from '../../git/cat-file.js';
import type { Git } from '../../git/process.js';
import { URGENT } from '../../git/queues.js';
import { MIB, SourceLimitError } from '../../skill/limits.js';
import { ChangedError, type ByteRange, type TreeEntry } from '../../skill/tree.js';

/** Up to this size a blob is not worth a process of its own. */
const MAX_BATCHED_BYTES = MIB;

export type GitEntry = TreeEntry & { id: string };
export type GitEntries = Map<string, GitEntry>;

/** About 200,000 entries. */
const MAX_TREE_BYTES = 8 * MIB;

const KIND_BY_MODE: Record<string, TreeEntry['kind']> = {
  '40000': 'folder',
  '040000': 'folder',
  '120000': 'link',
  '160000': 'submodule',
};

/** Reads a tree object, which is a run of `<mode> <name>\0<id>`, with the id in binary. */
function parseTree(bytes: Buffer, idBytes: number): GitEntries {
  if (bytes.length > MAX_TREE_BYTES)
    throw new SourceLimitError('The list of one folder is over the limit of 8 MiB in git. Split that folder.');
  const entries: GitEntries = new Map();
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

/** Reads a repository's objects as they are stored, with no checkout, attribute or filter in between. */
export class Objects {
  /** Set when an object that a served commit names cannot be read: the cache was deleted or damaged. */
  hasLosses = false;
  readonly #checks: Batch;
  readonly #contents: Batch;
  #scans = 0;

  constructor(private readonly git: Git) {
    const priority = () => (this.#scans > 0 ? 1 : URGENT);
    this.#checks = new Batch(git, '--batch-check', priority);
    this.#contents = new Batch(git, '--batch', priority);
  }

  /** The processes that `scan` needs start after those that callers wait for. */
  whileScanning<Result>(scan: () => Promise<Result>): Promise<Result> {
    this.#scans++;
    return scan().finally(() => this.#scans--);
  }

  /** For an object that need not exist. */
  find(name: string): Promise<GitObject | undefined> {
    return this.#get(this.#checks, name);
  }

  /** Follows a tag. Undefined if it leads to something else. */
  async commitOf(id: string): Promise<string | undefined> {
    const object = await this.#required(this.#checks, `${id}^{}`);
    return object.type === 'commit' ? object.id : undefined;
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.#required(this.#checks, `${commit}^{tree}`)).id;
  }

  async readTree(id: string): Promise<GitEntries> {
    return parseTree(await this.read(id), id.length / 2);
  }

  async sizeOf(id: string): Promise<number> {
    return (await this.#required(this.#checks, id)).size;
  }

  async read(id: string): Promise<Buffer> {
    return (await this.#required(this.#contents, id)).bytes;
  }

  async stream(id: string, size: number, range: ByteRange): Promise<Readable> {
    if (size > MAX_BATCHED_BYTES) return streamBlob(this.git, id, range, () => this.lost());
    return Readable.from([(await this.read(id)).subarray(range.start, range.end + 1)], { objectMode: false });
  }

  /** What a tree reads through. */
  reader(): Pick<Objects, 'read' | 'readTree' | 'sizeOf' | 'stream'> {
    return {
      read: (id) => this.read(id),
      readTree: (id) => this.readTree(id),
      sizeOf: (id) => this.sizeOf(id),
      stream: (id, size, range) => this.stream(id, size, range),
    };
  }

  /** Ends the processes once they have answered. The next read starts new ones. */
  rest(): void {
    this.#checks.finish();
    this.#contents.finish();
  }

  /** For a clone that has been made whole again. */
  reopen(): void {
    this.hasLosses = false;
    this.rest();
  }

  /** Notes a loss, and gives the error that has the source look into it. */
  lost(): ChangedError {
    this.hasLosses = true;
    return new ChangedError('The git cache has lost some of its objects.');
  }

  async #required(batch: Batch, id: string): Promise<GitObject> {
    const object = await this.#get(batch, id);
    if (!object) throw this.lost();
    return object;
  }

  async #get(batch: Batch, name: string): Promise<GitObject | undefined> {
    try {
      return await batch.get(name);
    } catch (error) {
      throw error instanceof BatchEndedError ? this.lost() : error;
    }
  }
}
