import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  read,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { Readable } from 'node:stream';
import { KIB } from '../../skill/limits.js';
import { ChangedError, SETTLE_MS, type ByteRange, type TreeFile } from '../../skill/tree.js';
import { fromDiskError, onDisk } from './disk-errors.js';

// O_NONBLOCK keeps a pipe that was swapped in from holding the open call for ever.
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const FIRST_READ_BYTES = 2 * KIB;
const STREAM_CHUNK_BYTES = 128 * KIB;

const kernelNamesDescriptors = existsSync('/proc/self/fd');

const stampOf = ({ dev, ino, size, mtimeMs, ctimeMs }: Stats) => [dev, ino, size, mtimeMs, ctimeMs].join(':');

export class DiskFile implements TreeFile {
  readonly size: number;
  readonly stamp: string;
  readonly settled: boolean;
  readonly #path: string;

  /** `path` is absolute and held no link when `stats` was taken. */
  constructor(path: string, stats: Stats) {
    this.#path = path;
    this.size = stats.size;
    this.stamp = stampOf(stats);
    this.settled = Math.abs(Date.now() - stats.ctimeMs) > SETTLE_MS;
  }

  // For a small file, a blocking read costs a fraction of the trips through the thread pool that would replace it.
  async read(isEnough?: (bytes: Buffer) => boolean): Promise<Buffer> {
    const descriptor = this.#open();
    try {
      let bytes = Buffer.alloc(0);
      while (bytes.length < this.size && !(bytes.length > 0 && isEnough?.(bytes))) {
        const wanted = isEnough ? Math.max(FIRST_READ_BYTES, bytes.length) : Infinity;
        const chunk = Buffer.allocUnsafe(Math.min(wanted, this.size - bytes.length));
        const count = readSync(descriptor, chunk, 0, chunk.length, bytes.length);
        if (count === 0) throw new ChangedError();
        bytes = bytes.length === 0 ? chunk.subarray(0, count) : Buffer.concat([bytes, chunk.subarray(0, count)]);
      }
      this.#confirmVersion(descriptor);
      return bytes;
    } catch (error) {
      throw fromDiskError(error);
    } finally {
      closeSync(descriptor);
    }
  }

  async stream({ start, end }: ByteRange = { start: 0, end: this.size - 1 }): Promise<Readable> {
    const descriptor = this.#open(true);
    let position = start;
    let reading: Promise<void> = Promise.resolve();

    const nextChunk = async (): Promise<Buffer | null> => {
      if (position > end) return null;
      const chunk = Buffer.allocUnsafe(Math.min(STREAM_CHUNK_BYTES, end + 1 - position));
      const count = await new Promise<number>((resolve, reject) => {
        read(descriptor, chunk, 0, chunk.length, position, (error, bytesRead) =>
          error ? reject(error) : resolve(bytesRead),
        );
      });
      // Checked after each read, so that no byte of another version is ever passed on.
      this.#confirmVersion(descriptor);
      if (count === 0) throw new ChangedError();
      position += count;
      return chunk.subarray(0, count);
    };

    return new Readable({
      read() {
        reading = nextChunk().then(
          (chunk) => void this.push(chunk),
          (error) => void this.destroy(fromDiskError(error) as Error),
        );
      },
      destroy(error, done) {
        // Closed under a read in flight, the descriptor's number could pass to another file.
        void reading.then(() => {
          closeSync(descriptor);
          done(error);
        });
      },
    });
  }

  /**
   * O_NOFOLLOW guards only the last segment, so the open file is asked where it really lies. That
   * catches a folder swapped for a link at any moment, even while the skill was being listed.
   */
  #open(confirmVersion = false): number {
    const descriptor = onDisk(() => openSync(this.#path, OPEN_FLAGS));
    try {
      const where = kernelNamesDescriptors
        ? readlinkSync(`/proc/self/fd/${descriptor}`)
        : realpathSync.native(this.#path);
      if (where !== this.#path) throw new ChangedError();
      if (confirmVersion) this.#confirmVersion(descriptor);
      return descriptor;
    } catch (error) {
      closeSync(descriptor);
      throw fromDiskError(error);
    }
  }

  #confirmVersion(descriptor: number): void {
    if (stampOf(fstatSync(descriptor)) !== this.stamp) throw new ChangedError();
  }
}
