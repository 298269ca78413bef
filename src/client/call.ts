import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionError, TimeoutError } from './failures.js';
import type { CallOptions, FetchRequest, FetchResponse, ClientSettings } from './options.js';

/** One call of a client's method, however many requests it takes. It ends at its signal or its deadline. */
export class Call {
  readonly #endsAt: number;

  constructor(
    readonly options: CallOptions,
    private readonly deadlineMs: number,
  ) {
    this.#endsAt = performance.now() + deadlineMs;
  }

  get leftMs(): number {
    return this.#endsAt - performance.now();
  }

  throwIfEnded(): void {
    this.options.signal?.throwIfAborted();
    if (this.leftMs <= 0) throw this.#tooLate();
  }

  /** The promise's result, unless the call ends or `silenceMs` pass first. The work need not heed a signal. */
  async within<Result>(promise: Promise<Result>, silenceMs = Infinity): Promise<Result> {
    const { signal } = this.options;
    let fail!: (reason: unknown) => void;
    const ended = new Promise<never>((_resolve, reject) => (fail = reject));
    const abort = () => fail(signal?.reason);
    const silent = () => new TimeoutError(`The request timed out after ${silenceMs} ms of silence.`);
    const ms = Math.min(silenceMs, Math.max(0, this.leftMs));
    const timer = ms < Infinity ? setTimeout(() => fail(ms < silenceMs ? this.#tooLate() : silent()), ms) : undefined;
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    try {
      return await Promise.race([ended, promise]);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  async pause(ms: number): Promise<void> {
    const { signal } = this.options;
    await sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }

  #tooLate(): TimeoutError {
    return new TimeoutError(`The call timed out at its deadline of ${this.deadlineMs} ms.`);
  }
}

/** One try at a request, which ends with its call or when the server stays silent for too long. */
export class Attempt {
  readonly #stop = new AbortController();

  constructor(
    private readonly settings: ClientSettings,
    private readonly call: Call,
  ) {}

  fetch(path: string, init: Omit<FetchRequest, 'signal'>): Promise<FetchResponse> {
    const { baseUrl, fetch = globalThis.fetch } = this.settings;
    return this.#watch(async () => fetch(baseUrl + path, { ...init, signal: this.#stop.signal }));
  }

  async *chunksOf({ body }: FetchResponse): AsyncGenerator<Uint8Array> {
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

  // Silence is timed only while the server is being waited for, so a slow reader of a large file is not cut off.
  async #watch<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.call.throwIfEnded();
    const waiting = wait().catch((error: unknown) => {
      throw new ConnectionError(error);
    });
    return this.call.within(waiting, this.settings.timeoutMs);
  }
}
