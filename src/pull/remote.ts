import PQueue from 'p-queue';
import { Call } from '../client/call.js';
import type { Copy, Destination, PinnedVersion } from '../client/disk/copy.js';
import { writeSkill } from '../client/disk/write-skill.js';
import { hasStatus, parsed } from '../client/failures.js';
import { listSkills, type Listing } from '../client/listing.js';
import type { ClientOptions } from '../client/options.js';
import { HttpOrigin } from '../client/origins.js';
import { Transport } from '../client/transport.js';
import { versionListSchema, type Activation } from '../contract/api.js';
import type { ErrorCode } from '../contract/error-codes.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import type { Scope } from '../contract/scope.js';
import { skillUrl, withQuery } from '../contract/urls.js';

// Files that match pass without the catalog, so it is not worth a long wait.
const PING_DEADLINE_MS = 5000;
const MAX_SKILLS_AT_ONCE = 6;

// The service's own words for this are meant for a model.
const REVISION_GONE = 'That revision is no longer served.';

const HINTS: Partial<Record<ErrorCode, string>> = {
  unauthorized: 'Set SKILL_CATALOG_TOKEN to a valid key.',
  not_found: 'Give the address of the catalog itself, and choose skills by name, --collection or --source.',
};

/** The answers that concern one skill alone, and say nothing against the others. */
const ABOUT_ONE_SKILL: ErrorCode[] = [
  'skill_not_found',
  'source_not_found',
  'revision_not_found',
  'skill_denied',
  'skill_invalid',
  'invalid_path',
  'too_large',
];

export const isAboutOneSkill = (error: unknown): error is CatalogError =>
  ABOUT_ONE_SKILL.some((code) => hasCode(error, code));

/** For `catch`: makes a failure that concerns one skill the result, and passes any other on. */
export function asResult(error: unknown): CatalogError {
  if (!isAboutOneSkill(error)) throw error;
  return error;
}

const keyOf = (name: string, { source, revision }: PinnedVersion) => `${source} ${name} ${revision}`;

/** The catalog, as a pull asks it. A failure says what was being asked for, and where. */
export class RemoteCatalog {
  readonly #transport: Transport;
  readonly #manifests = new Map<string, Promise<Activation>>();
  #answers = 0;

  /** With a `refusal`, every request fails with it and nothing is sent. */
  constructor(
    options: ClientOptions,
    private readonly signal: AbortSignal,
    private readonly refusal?: Error,
  ) {
    this.#transport = new Transport(options);
  }

  /** Fails soon, unless the catalog is there and takes this caller's requests. */
  async ping(): Promise<void> {
    if (this.refusal) throw this.refusal;
    await this.#transport.get('/skills?limit=1', new Call({ signal: this.signal }, PING_DEADLINE_MS)).catch((error) => {
      if (!hasStatus(error, 429)) throw error instanceof CatalogError ? this.#explained('get an answer', error) : error;
    });
  }

  list(scope: Scope): Promise<Listing> {
    return this.#ask('list the skills', (call) => listSkills(this.#transport, { ...scope, include: 'revision' }, call));
  }

  /** Today's version of a skill. With `since`, the answer comes from a replica that has caught up with that revision. */
  async find(name: string, scope: Scope, since?: string): Promise<Activation> {
    const manifest = await this.#ask(`get ${name}`, (call) => this.#origin(call).manifest(name, { ...scope, since }));
    this.#manifests.set(keyOf(manifest.name, manifest), Promise.resolve(manifest));
    return manifest;
  }

  manifest(name: string, { source, revision }: PinnedVersion): Promise<Activation> {
    const key = keyOf(name, { source, revision });
    const ask = (call: Call) => this.#origin(call).manifest(name, { source, revision });
    if (!this.#manifests.has(key)) this.#manifests.set(key, this.#ask(`get ${name} at ${revision.slice(0, 12)}`, ask));
    return this.#manifests.get(key)!;
  }

  /** The revisions of a skill that the catalog says it has. */
  async revisions(name: string, source: string): Promise<string[]> {
    const path = withQuery(`${skillUrl('', name)}/versions`, { source });
    const ask = async (call: Call) => parsed(versionListSchema, await this.#transport.get(path, call));
    return (await this.#ask(`get the versions of ${name}`, ask)).versions.map(({ revision }) => revision);
  }

  async write(
    name: string,
    version: PinnedVersion,
    place: Destination,
    into: string,
    signal = this.signal,
  ): Promise<Copy> {
    const manifest = await this.manifest(name, version);
    const what = `get ${name} at ${version.revision.slice(0, 12)}`;
    return this.#ask(what, (call) => writeSkill(this.#origin(call), name, manifest, place, into), signal);
  }

  #origin(call: Call): HttpOrigin {
    return new HttpOrigin(this.#transport, call);
  }

  async #ask<Result>(what: string, request: (call: Call) => Promise<Result>, signal = this.signal): Promise<Result> {
    if (this.refusal) throw this.refusal;
    for (;;) {
      const answersBefore = this.#answers;
      try {
        const result = await request(this.#transport.begin({ signal }));
        this.#answers++;
        return result;
      } catch (error) {
        if (!(error instanceof CatalogError)) throw error;
        // This pull's other requests took each minute's allowance, so its turn will come.
        if (hasCode(error, 'rate_limited') && this.#answers > answersBefore) continue;
        if (isAboutOneSkill(error)) this.#answers++;
        throw this.#explained(what, error);
      }
    }
  }

  #explained(what: string, cause: CatalogError): CatalogError {
    const { code, suggestions = [] } = cause;
    const message = code === 'revision_not_found' ? REVISION_GONE : cause.message;
    const hint = suggestions.length > 0 ? `Did you mean ${suggestions.join(' or ')}?` : (HINTS[code] ?? '');
    return new CatalogError(code, `Cannot ${what} from ${this.#transport.baseUrl}. ${message} ${hint}`.trim(), {
      cause,
    });
  }
}

/**
 * Does some work for each item, a few at a time. After a failure no more is begun, and it ends only when all that was
 * begun has, so that nothing writes to a workspace that is being cleared.
 */
export async function forEachAtOnce<Item>(
  items: Iterable<Item>,
  work: (item: Item, failed: AbortSignal) => Promise<void>,
): Promise<void> {
  const queue = new PQueue({ concurrency: MAX_SKILLS_AT_ONCE });
  const failure = new AbortController();
  const attempt = async (item: Item) => {
    if (!failure.signal.aborted) await work(item, failure.signal).catch((error: unknown) => failure.abort(error));
  };
  await queue.addAll([...items].map((item) => () => attempt(item)));
  failure.signal.throwIfAborted();
}
