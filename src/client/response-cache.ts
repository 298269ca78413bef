import { LRUCache } from 'lru-cache';
import { hasStatus } from './failures.js';

const MAX_BYTES = 32 * 2 ** 20;
const ENTRY_OVERHEAD_BYTES = 2048;

export interface Reply<Body = Buffer> {
  headers: Headers;
  /** A buffer is shared with later calls, and must not be changed. */
  body: Body;
}

interface Cached extends Reply {
  /** The `Authorization` under which the server last gave or confirmed it. */
  credential: string | undefined;
  confirmedAt: number;
}

/** What `x`, `<plugin>:x` and `<plugin>-x` have in common is their end. */
const skillIn = (key: string) => /^\/skills\/([^/?]+)/.exec(key)?.[1]?.replace(':', '-');
const mayBeSameSkill = (a: string, b: string) => a === b || a.endsWith(`-${b}`) || b.endsWith(`-${a}`);

/** Earlier answers, by their request's path and body. They are for revalidation, and may be used during an outage. */
export class ResponseCache {
  readonly #answers = new LRUCache<string, Cached>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ body }, key) => 2 * key.length + body.length + ENTRY_OVERHEAD_BYTES,
  });

  constructor(private readonly staleIfErrorMs: number) {}

  get(key: string): Reply | undefined {
    return this.#answers.get(key);
  }

  keep(key: string, { headers, body }: Reply, credential: string | undefined): void {
    if (this.staleIfErrorMs > 0 || headers.has('etag'))
      this.#answers.set(key, { headers, body, credential, confirmedAt: Date.now() });
  }

  /** The answer to use while the service is down. Never one that was given to another credential, which may see more. */
  inOutage(key: string, credential: string | undefined): (Reply & { ageMs: number }) | undefined {
    const cached = this.#answers.get(key);
    if (!cached || cached.credential !== credential) return undefined;
    const ageMs = Math.abs(Date.now() - cached.confirmedAt);
    return ageMs < this.staleIfErrorMs ? { headers: cached.headers, body: cached.body, ageMs } : undefined;
  }

  forget(key: string): void {
    this.#answers.delete(key);
  }

  /** Drops what a refusal speaks against, so that a later outage does not bring it back. */
  invalidate(error: unknown, key: string, credential: string | undefined): void {
    if (hasStatus(error, 401, 403)) this.#forgetWhere((_key, cached) => cached.credential === credential);
    if (!hasStatus(error, 404, 410, 422)) return;
    this.forget(key);
    const skill = skillIn(key);
    if (skill === undefined || error.code === 'resource_not_found' || error.code === 'revision_not_found') return;
    this.#forgetWhere((other) => mayBeSameSkill(skill, skillIn(other) ?? ''));
  }

  #forgetWhere(isMeant: (key: string, cached: Cached) => boolean): void {
    for (const [key, cached] of [...this.#answers]) if (isMeant(key, cached)) this.#answers.delete(key);
  }
}
