import { Transform, type Readable } from 'node:stream';
import pLimit from 'p-limit';
import { CatalogError } from '../../contract/errors.js';
import { ChangedError, type ByteRange } from '../../skill/tree.js';
import { Batch, BatchEndedError, type GitObject } from './batch.js';
import { killGroup, type Git } from './git-process.js';

const MAX_STREAMS = 64;

/** Passes on a range of what flows through, and fails if the input ends before the range does. */
function slice({ start, end }: ByteRange): Transform {
  let position = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const part = chunk.subarray(Math.max(0, start - position), Math.max(0, end + 1 - position));
      position += chunk.length;
      if (part.length > 0) this.push(part);
      if (part.length > 0 && position > end) this.push(null);
      done();
    },
    flush(done) {
      done(position > end ? null : new CatalogError('unavailable', 'The git cache could not be read. Try again.'));
    },
  });
}

/** Reads a repository's objects as they are stored, with no checkout, attribute or filter in between. */
export class Objects {
  /** Set when an object that a served commit names is not there: the cache was deleted or damaged. */
  hasLosses = false;
  readonly #checks: Batch;
  readonly #contents: Batch;
  readonly #streams = pLimit(MAX_STREAMS);

  constructor(private readonly git: Git) {
    this.#checks = new Batch(git, '--batch-check');
    this.#contents = new Batch(git, '--batch');
  }

  /** For a name that need not exist, such as `<commit>:<path>`. */
  find(name: string): Promise<GitObject | undefined> {
    return this.#orLost(this.#checks.get(name));
  }

  async sizeOf(id: string): Promise<number> {
    return (await this.#required(this.#checks, id)).size;
  }

  async read(id: string): Promise<Buffer> {
    return (await this.#required(this.#contents, id)).bytes;
  }

  /** Resolves when the first bytes are at hand, so that a lost blob is known before an answer begins. */
  stream(id: string, range: ByteRange): Promise<Readable> {
    return new Promise((resolve, reject) => {
      this.#streams(async () => {
        const child = this.git.start(['cat-file', 'blob', id]);
        const output = slice(range);
        child.stderr.resume();
        child.stdout.once('data', () => resolve(output)).pipe(output);
        // Until the first bytes nobody else listens, and the rejection below reports the failure.
        output.on('error', () => undefined);
        const stop = () => {
          killGroup(child);
          child.stdout.destroy();
        };
        output.on('end', stop).on('close', stop);
        await new Promise((closed) => child.on('close', closed));
        if (child.stdout.readableDidRead) return;
        throw this.#lost();
      }).catch(reject);
    });
  }

  reopen(): void {
    this.#checks.reopen();
    this.#contents.reopen();
  }

  async #required(batch: Batch, id: string): Promise<GitObject> {
    const object = await this.#orLost(batch.get(id));
    if (!object) throw this.#lost();
    return object;
  }

  async #orLost<Result>(reading: Promise<Result>): Promise<Result> {
    try {
      return await reading;
    } catch (error) {
      throw error instanceof BatchEndedError ? this.#lost() : error;
    }
  }

  #lost(): ChangedError {
    this.hasLosses = true;
    return new ChangedError('The git cache has lost some of its objects.');
  }
}
