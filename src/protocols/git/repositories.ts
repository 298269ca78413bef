import type { Audit } from '../../access/audit.js';
import type { Reader } from '../../catalog/reader.js';
import { CatalogError } from '../../contract/errors.js';
import { closed, GitFailure } from '../../git/errors.js';
import { Git } from '../../git/process.js';
import type { Log } from '../../runtime/log.js';
import { Commits, type ServedCommit } from './commits.js';
import { GIT_LIMITS, type GitLimits } from './limits.js';
import { negotiate } from './negotiation.js';
import { ObjectStore } from './object-store.js';
import { Uploads, type Upload } from './uploads.js';
import { GREETING_V2, greetingV0, type UploadRequest, type ProtocolVersion } from './wire.js';
import { removeFolder, WorkFolder } from './work-folder.js';

// So that any stretch of the log explains the commits that it names, even after older parts have been dropped.
const LOG_AGAIN_MS = 3_600_000;
// Log collectors cut long lines.
const MAX_SKILLS_IN_LINE = 200;

/** Git's own words may name paths of the server, so they go only to the log. */
function forCaller(error: unknown): unknown {
  if (error instanceof GitFailure)
    return new CatalogError('unavailable', 'Git failed on the server, whose log has the cause.', { cause: error });
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const message = 'The git repositories cannot be written. Check that cacheDir is writable and has room.';
  return new CatalogError('unavailable', message, { cause: error });
}

/** Every caller's git repositories. Nothing is written until one is asked for. */
export class Repositories {
  readonly #folder: WorkFolder;
  readonly #uploads: Uploads;
  readonly #stop = new AbortController();
  readonly #requests = new Set<Promise<unknown>>();
  #commits: Commits | undefined;

  constructor(
    cacheDir: string,
    private readonly host: { environment: NodeJS.ProcessEnv; log: Log },
    private readonly limits: GitLimits = GIT_LIMITS,
  ) {
    this.#folder = new WorkFolder(cacheDir);
    this.#uploads = new Uploads(this.#folder, host.environment, limits);
  }

  /** The answer to a client's first request. It starts no process while the skills stay the same. */
  async greeting(version: ProtocolVersion, reader: Reader, audit: Audit): Promise<Buffer> {
    if (version === 2) return GREETING_V2;
    audit.commit = (await this.#use((commits) => commits.current(reader))).id;
    return greetingV0(audit.commit);
  }

  /** The answer to any later request. The same holds for one that asks for the refs. */
  answer(request: UploadRequest, reader: Reader, audit: Audit): Promise<Upload> {
    return this.#use(async (commits) => {
      const negotiated = await negotiate(request, reader, commits);
      const { sent } = negotiated;
      audit.commit = sent.id;
      if (request.asksForRefs) {
        const body = request.refs(sent.id);
        return { body, bytes: body.length, hasPack: false };
      }
      const upload = await this.#uploads.answer(request, negotiated, commits.store);
      // A shallow client that is up to date is sent a pack too, with nothing in it.
      if (upload.hasPack && !request.haves.includes(sent.id)) {
        audit.download = { kind: 'clone', skills: sent.skills.map(({ entry }) => entry) };
        this.#logSkills(sent);
      }
      return upload;
    });
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled(this.#requests);
    await this.#folder.remove();
  }

  async #use<Result>(work: (commits: Commits) => Promise<Result>): Promise<Result> {
    if (this.#stop.signal.aborted) throw closed();
    if (!this.#commits?.store.isUsable) this.#commits = this.#startAnew(this.#commits?.store);
    const request = work(this.#commits);
    this.#requests.add(request);
    try {
      return await request;
    } catch (error) {
      throw forCaller(error);
    } finally {
      this.#requests.delete(request);
    }
  }

  /** The old store stays until the requests that may be using it have ended. */
  #startAnew(old: ObjectStore | undefined): Commits {
    if (old) void Promise.allSettled(this.#requests).then(() => removeFolder(old.git.directory));
    const git = new Git(this.#folder.newPath(), this.host.environment, this.#stop.signal);
    return new Commits(new ObjectStore(git, this.limits.storeBytes));
  }

  #logSkills(commit: ServedCommit): void {
    if (Date.now() - (commit.loggedAt ?? 0) < LOG_AGAIN_MS) return;
    commit.loggedAt = Date.now();
    const rows = commit.skills.map(({ name, source, revision }) => ({ name, source, revision }));
    do {
      const line = { commit: commit.id, repository: commit.repository, skills: rows.splice(0, MAX_SKILLS_IN_LINE) };
      this.host.log.info(line, 'The git endpoint serves these skills as this commit');
    } while (rows.length > 0);
  }
}
