import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { CatalogError } from '../contract/errors.js';
import { Attempt, Call } from './call.js';
import { isOutage, isWorthRetrying, StatusError } from './failures.js';
import {
  callerHeaders,
  settingsOf,
  type CallOptions,
  type ClientOptions,
  type FetchResponse,
  type ClientSettings,
} from './options.js';
import { ResponseCache, type Reply } from './response-cache.js';

const FIRST_BACKOFF_MS = 200;
// The longest that the catalog's rate limit asks for. Anything longer is better reported than sat out.
const MAX_WAIT_MS = 60_000;
// A proxy that compresses drops the length, and alters the ETag around the digest.
const AS_STORED = { 'accept-encoding': 'identity' };

interface Outgoing {
  path: string;
  /** JSON, which makes it a POST. */
  body?: string;
  /** An answer that announces this many bytes or more is a stream, and is not cached. */
  streamFrom?: number;
}

type HeaderFields = Record<string, string>;

/** A file can be unchanged in a skill that has changed, so the revision is the one that the 304 names. */
function confirmedBy(notModified: FetchResponse, cached: Reply): Reply {
  const revision = notModified.headers.get('skill-revision');
  const headers = new Headers(cached.headers);
  if (revision !== null) headers.set('skill-revision', revision);
  return { headers, body: cached.body };
}

/** HTTP for the client: the credential, time-outs, retries, revalidation, and cached answers in an outage. */
export class Transport {
  readonly #settings: ClientSettings;
  readonly #cache: ResponseCache;

  constructor(options: ClientOptions) {
    this.#settings = settingsOf(options);
    this.#cache = new ResponseCache(this.#settings.staleIfErrorMs);
  }

  get baseUrl(): string {
    return this.#settings.baseUrl;
  }

  /** Starts the clock of a call's deadline. */
  begin(options: CallOptions = {}): Call {
    return new Call(options, this.#settings.deadlineMs);
  }

  async get(path: string, call: Call): Promise<Buffer> {
    return (await this.#send({ path }, call)).body as Buffer;
  }

  async post(path: string, json: unknown, call: Call): Promise<Buffer> {
    return (await this.#send({ path, body: JSON.stringify(json) }, call)).body as Buffer;
  }

  getFile(path: string, streamFrom: number, call: Call): Promise<Reply<Buffer | Readable>> {
    return this.#send({ path, streamFrom }, call);
  }

  /** Hands the answer to `save` as it arrives, and again from its start if the connection breaks. */
  getInto(path: string, save: (chunks: AsyncIterable<Uint8Array>) => Promise<void>, call: Call): Promise<void> {
    return this.#withRetries(path, call, async (attempt, headers) => {
      const response = await attempt.fetch(path, { method: 'GET', headers: { ...headers, ...AS_STORED } });
      if (response.status !== 200) throw new StatusError(response, await buffer(attempt.chunksOf(response)));
      await save(attempt.chunksOf(response));
    });
  }

  /** Drops a cached answer that turned out to be wrong, which its ETag would otherwise confirm for ever. */
  forget(path: string): void {
    this.#cache.forget(path);
  }

  #send(request: Outgoing, call: Call): Promise<Reply<Buffer | Readable>> {
    const key = request.path + (request.body ?? '');
    return this.#withRetries(
      key,
      call,
      (attempt, headers) => this.#exchange(request, key, attempt, headers),
      (error, credential) => {
        const stale = this.#cache.inOutage(key, credential);
        for (const { onStale } of [this.#settings, call.options])
          if (stale) onStale?.({ url: this.baseUrl + request.path, ageMs: stale.ageMs, error });
        return stale;
      },
    );
  }

  async #exchange({ path, body, streamFrom }: Outgoing, key: string, attempt: Attempt, headers: HeaderFields) {
    const cached = this.#cache.get(key);
    const etag = body === undefined && cached?.headers.get('etag');
    const response = await attempt.fetch(path, {
      method: body === undefined ? 'GET' : 'POST',
      body,
      headers: {
        ...headers,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...(streamFrom !== undefined && AS_STORED),
        ...(etag && { 'if-none-match': etag }),
      },
    });
    const { status } = response;
    if (status === 200 && Number(response.headers.get('content-length')) >= (streamFrom ?? Infinity)) {
      const stream = Readable.from(attempt.chunksOf(response), { objectMode: false });
      return { headers: response.headers, body: stream.once('close', () => attempt.close()) };
    }
    const received = { headers: response.headers, body: await buffer(attempt.chunksOf(response)) };
    const answer = cached && status === 304 ? confirmedBy(response, cached) : status === 200 && received;
    if (!answer) throw new StatusError(response, received.body);
    this.#cache.keep(key, answer, headers.authorization);
    return answer;
  }

  async #withRetries<Result>(
    key: string,
    call: Call,
    tryOnce: (attempt: Attempt, headers: HeaderFields) => Promise<Result>,
    inOutage?: (error: CatalogError, credential: string | undefined) => Result | undefined,
  ): Promise<Result> {
    for (let retry = 0; ; retry++) {
      const headers = await call.within(callerHeaders(this.#settings, call.options));
      const attempt = new Attempt(this.#settings, call);
      try {
        return await tryOnce(attempt, headers);
      } catch (error) {
        attempt.close();
        this.#cache.invalidate(error, key, headers.authorization);
        const waitMs = this.#waitAfter(error, retry, call);
        // One quick retry tells a dropped connection from an outage. With an answer at hand, more is not worth the wait.
        const isQuick = retry === 0 && waitMs !== undefined && waitMs <= FIRST_BACKOFF_MS;
        const stale = isOutage(error) && !isQuick ? inOutage?.(error, headers.authorization) : undefined;
        if (stale) return stale;
        if (waitMs === undefined) throw error;
        await call.pause(waitMs);
      }
    }
  }

  /** Undefined if there is to be no further try. */
  #waitAfter(error: unknown, retry: number, call: Call): number | undefined {
    if (retry >= this.#settings.retries || !isWorthRetrying(error)) return undefined;
    const asked = error instanceof StatusError ? error.retryAfterMs : undefined;
    const waitMs = asked ?? Math.min(MAX_WAIT_MS, FIRST_BACKOFF_MS * 2 ** retry * (0.5 + Math.random() / 2));
    return waitMs <= MAX_WAIT_MS && waitMs < call.leftMs ? waitMs : undefined;
  }
}
