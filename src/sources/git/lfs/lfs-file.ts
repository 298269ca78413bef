import { createHash } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { CatalogError } from '../../../contract/errors.js';
import { ChangedError, UnreadableError, type ByteRange, type TreeFile } from '../../../skill/tree.js';
import { pointerKeyOf, type Pointer } from './pointer.js';
import type { LfsFiles } from './store.js';

const NEEDS_EXTENSION = 'is stored with an extension of Git LFS, which the server does not run. Commit it without';

/** A file that is stored with Git LFS. If its content is not in the cache, the first read downloads it. */
export class LfsFile implements TreeFile {
  readonly settled = true;
  readonly size: number;
  readonly stamp: string;
  readonly withheld: string | undefined;

  /** `blob` is the pointer's own file. */
  constructor(
    private readonly files: LfsFiles,
    readonly pointer: Pointer,
    readonly blob: TreeFile,
    withheld: string | false | undefined = files.withheld.get(pointerKeyOf(pointer)),
  ) {
    this.withheld = pointer.hasExtensions ? NEEDS_EXTENSION : withheld || undefined;
    this.size = this.withheld ? 0 : pointer.size;
    this.stamp = `${this.withheld ? 'withheld' : 'lfs'}:${blob.stamp}`;
  }

  get isDownloaded(): boolean {
    return this.files.has(this.pointer);
  }

  get remoteDigest(): string | undefined {
    return this.isDownloaded ? undefined : this.pointer.oid;
  }

  /** The same file, served or withheld whatever this server knows of it. */
  served(isServed: boolean): LfsFile {
    return new LfsFile(
      this.files,
      this.pointer,
      this.blob,
      !isServed && (this.withheld ?? 'is stored with Git LFS, and was not at hand when this revision was made'),
    );
  }

  async read(): Promise<Buffer> {
    return buffer(await this.stream());
  }

  async stream(range?: ByteRange): Promise<Readable> {
    if (this.withheld) throw new UnreadableError();
    if (this.size === 0) return Readable.from([]);
    const cause = this.isDownloaded ? '' : await this.files.download(this.pointer);
    if (!this.isDownloaded) throw new CatalogError('unavailable', `The file ${cause}.`);
    const path = this.files.pathOf(this.pointer);
    const handle = await open(path).catch(() => Promise.reject(new ChangedError()));
    const stream = handle.createReadStream(range);
    if (range && range.end - range.start + 1 < this.size) return stream;
    return Readable.from(this.#verified(stream, path), { objectMode: false }).on('close', () => stream.destroy());
  }

  /** Holds the last chunk back until all has matched its id. A damaged copy is removed, to be downloaded again. */
  async *#verified(chunks: AsyncIterable<Buffer>, path: string): AsyncGenerator<Buffer> {
    const hash = createHash('sha256');
    let held: Buffer | undefined;
    for await (const chunk of chunks) {
      if (held) yield held;
      hash.update((held = chunk));
    }
    if (!held || hash.digest('hex') !== this.pointer.oid) {
      await rm(path, { force: true });
      throw new ChangedError('The git cache holds a damaged LFS file.');
    }
    yield held;
  }
}
