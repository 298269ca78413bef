import { setTimeout as delay } from 'node:timers/promises';
import type { Diagnostic } from '../../contract/api.js';
import { CatalogError } from '../../contract/errors.js';
import { within } from '../../runtime/deadline.js';
import type { FoundSkill } from '../../skill/inspect.js';
import { baseName, ChangedError } from '../../skill/tree.js';
import { Source, type SourceContext } from '../source.js';
import { LOCAL_WORK } from './bounds.js';
import { Clone, type CloneOptions } from './clone.js';
import { scanCommit } from './commit-scan.js';
import { contentOf, remainsOf, type Scanned } from './content.js';
import { History } from './history.js';
import { LastGood } from './last-good.js';
import { beforeLastChange } from './log-reader.js';
import type { Finder } from './old-skills.js';
import type { Remote } from './remote.js';

const CATCH_UP_GAP_MS = 1000;
/** How long a damaged cache is held back at the start, in the hope of a whole one. */
const REPAIR_GRACE_MS = 3000;

export interface GitSourceOptions extends Pick<CloneOptions, 'cacheDir' | 'timeoutSeconds' | 'environment'> {
  remote: Remote;
  /** The source's folder in the repository; '' for all of it. */
  path: string;
  /** Serve the cache, and fetch nothing. */
  isOffline?: boolean;
  /** Hears git's progress during a first clone, and undefined at its end. */
  onProgress?: (line: string | undefined) => void;
}

export class GitSource extends Source {
  readonly kind = 'git';
  override readonly canLag = true;
  readonly #options: GitSourceOptions;
  readonly #finder: Finder;
  readonly #clone: Clone;
  readonly #history: History;
  readonly #lastGood = new LastGood();
  /** The id that the tracked ref had when it was last served whole. */
  #servedId: string | undefined;
  #last: Scanned | undefined;
  /** The cached commit, if damage kept it from being served at the start. */
  #damaged: Scanned | undefined;
  #serving: Promise<unknown> = Promise.resolve();
  #fetchStartedAt = 0;
  #catchingUp: Promise<void> | undefined;

  constructor(id: string, options: GitSourceOptions, context: SourceContext) {
    super(id, context);
    this.#options = options;
    this.#finder = { source: id, baseName: baseName(options.path) || options.remote.name, rules: context.rules };
    this.#clone = new Clone(options.remote, {
      ...options,
      signal: this.signal,
      isAwaited: () => this.isAwaited,
      onDamage: () => context.log.warn({ source: id }, 'The git cache is damaged, so the source is cloned again'),
    });
    this.#history = new History(this.#clone, this.#finder);
  }

  /** A fetch that starts after this call. Any caller can ask for one, so they are shared and spaced out. */
  override catchUp(): Promise<void> {
    return (this.#catchingUp ??= this.awaiting(async () => {
      await this.idle();
      const gap = Math.max(0, this.#fetchStartedAt + CATCH_UP_GAP_MS - Date.now());
      await delay(gap, undefined, { signal: this.signal }).catch(() => undefined);
      this.#catchingUp = undefined;
      await this.sync();
    }));
  }

  /** Git's objects never change, so one that cannot be read was lost with the cache, and a fetch brings it back. */
  recheck(): Promise<void> {
    return this.catchUp();
  }

  /** If the history is out of reach the refusal stands, and the next activation tries again. */
  override replaceRefused(skill: FoundSkill, refusals: readonly Diagnostic[]): Promise<boolean> {
    return this.#oneAtATime(async () => {
      const last = this.#last;
      if (!last?.scan.skills.includes(skill)) return false;
      if (await this.#lastGood.noteRefusal(skill, refusals, last.past)) await this.#serveWhole(last);
      return !this.content!.skills.includes(skill);
    }).catch(() => false);
  }

  override async close(): Promise<void> {
    await super.close();
    await this.#clone.close();
  }

  protected async read(): Promise<void> {
    if (!this.content) await this.#serveCached();
    if (this.#options.isOffline) {
      if (this.content) return;
      throw new CatalogError('unavailable', 'The source is not in the cache, and nothing is fetched offline.');
    }
    try {
      await this.#update();
    } catch (error) {
      // Damage that only showed while the commit was read need not wait for the next poll.
      if (!(error instanceof ChangedError)) throw error;
      await this.#update();
    }
  }

  async #update(): Promise<void> {
    this.#fetchStartedAt = Date.now();
    const { onProgress } = this.#options;
    const fetching = this.#clone.fetch(onProgress).finally(() => onProgress?.(undefined));
    if (this.#damaged) await this.#serveRemainsUnless(fetching, this.#damaged);
    const id = await fetching;
    if (id !== this.#servedId) await this.#serveRef(id);
  }

  async #serveCached(): Promise<void> {
    try {
      const cached = await this.#clone.cachedHead();
      if (!cached) return;
      await this.#serveRef(cached.id);
      this.syncedAt = cached.fetchedAt;
    } catch {
      // The fetch that follows mends the cache, or meets the same fault and reports it.
    }
  }

  async #serveRemainsUnless(fetching: Promise<string>, damaged: Scanned): Promise<void> {
    this.#damaged = undefined;
    const repaired = fetching.catch(() => undefined);
    if (!(await within(REPAIR_GRACE_MS, repaired))) await this.serve(remainsOf(damaged));
  }

  /** A source whose folder is gone keeps what the folder last held, on a fresh replica as on a running one. */
  async #serveRef(id: string): Promise<void> {
    const isServed = await this.#serveCommit(id);
    this.#servedId = isServed ? id : undefined;
    // Whoever asked for this commit is about to read from it. After a poll, the processes would only sit there.
    if (!this.isAwaited) this.#clone.objects.rest();
    if (isServed) return;

    const { path } = this.#options;
    const beforeRemoval = await beforeLastChange(this.#clone.git, id, path);
    if (beforeRemoval && beforeRemoval !== this.#last?.commit) await this.#serveCommit(beforeRemoval);
    throw new CatalogError(
      'unavailable',
      `Commit ${id.slice(0, 12)} has no folder "${path}". Check the source's path.`,
    );
  }

  /** `id` may be a tag's. False if the commit lacks the source's folder. */
  async #serveCommit(id: string): Promise<boolean> {
    const { objects } = this.#clone;
    const { path, remote } = this.#options;
    const scanHead = async () => {
      const commit = await objects.commitOf(id);
      if (!commit) throw new CatalogError('unavailable', `The ref "${remote.ref}" does not lead to a commit.`);
      const { notUtf8 } = this.#lastGood;
      return scanCommit(objects, commit, { ...this.#finder, path, previous: this.#last, notUtf8, signal: this.signal });
    };
    const claim = { signal: this.signal, isUrgent: () => this.isAwaited };
    const scan = await LOCAL_WORK.inTurn(claim, () => objects.whileScanning(scanHead));
    if (!scan) return false;
    const scanned = { ...scan, past: this.#history.before(scan.commit, scan.base) };
    try {
      if (!scanned.isWhole) throw objects.lost();
      await this.#oneAtATime(() => this.#serveWhole(scanned));
    } catch (error) {
      if (error instanceof ChangedError && !this.content) this.#damaged = scanned;
      throw error;
    }
    return true;
  }

  async #serveWhole(scanned: Scanned): Promise<void> {
    await this.serve(contentOf(scanned, await this.#lastGood.replaceIn(scanned.scan.skills, scanned.past)));
    this.#last = scanned;
  }

  /** A stand-in for one commit must not be served after the next. */
  #oneAtATime<Result>(work: () => Promise<Result>): Promise<Result> {
    return (this.#serving = this.#serving.then(work, work));
  }
}
