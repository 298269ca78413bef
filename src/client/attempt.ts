import { CatalogError } from '../contract/errors.js';

/** The connection could not be made, or broke. Every request here is a read, so sending it again is safe. */
export class ConnectionError extends CatalogError {
  constructor(cause: unknown) {
    const code = (cause as { cause?: { code?: string } }).cause?.code;
    super('unavailable', `The connection to the catalog failed${code ? ` (${code})` : ''}.`, { cause });
  }
}

/** One try at a request, which ends when the caller aborts or the server stays silent for too long. */
export class Attempt {
  readonly #stop = new AbortController();

  constructor(
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal | undefined,
  ) {}

  fetch(url: string, init: RequestInit): Promise<Response> {
    return this.#watch(() => fetch(url, { ...init, signal: this.#stop.signal }));
  }

  async *chunksOf({ body }: Response): AsyncGenerator<Uint8Array> {
    const reader = (body as ReadableStream<Uint8Array> | null)?.getReader();
    while (reader) {
      const { done, value } = await this.#watch(() => reader.read());
      if (done) return;
      yield value;
    }
  }

  /** Lets go of the connection, if the answer has not been read to its end. */
  close(): void {
    this.#stop.abort();
  }

  // The clock runs only while the server is being waited for, so a slow reader of a large file is not cut off.
  async #watch<Result>(wait: () => Promise<Result>): Promise<Result> {
    const abort = () => this.#stop.abort(this.signal?.reason);
    const timer = setTimeout(() => {
      this.#stop.abort(new CatalogError('unavailable', `The request timed out after ${this.timeoutMs} ms of silence.`));
    }, this.timeoutMs);
    this.signal?.addEventListener('abort', abort);
    try {
      if (this.signal?.aborted) abort();
      this.#stop.signal.throwIfAborted();
      return await wait();
    } catch (error) {
      throw this.#stop.signal.aborted ? this.#stop.signal.reason : new ConnectionError(error);
    } finally {
      clearTimeout(timer);
      this.signal?.removeEventListener('abort', abort);
    }
  }
}
