import { setMaxListeners } from 'node:events';
import type { Diagnostic } from '../contract/api.js';
import { messageOf } from '../contract/errors.js';
import type { Log } from '../runtime/log.js';
import type { SkillVersion, ServedVersion } from '../skill/skill.js';
import type { DiscoveryRules } from '../skill/discovery/rules.js';
import type { Tree } from '../skill/tree.js';

export interface Commit {
  id: string;
  date: string;
  subject: string;
  author?: string;
}

/** A skill's folder from one commit until the next that may have changed it. */
export interface PastVersion {
  /** Tells it from every other in this process. */
  key: string;
  commit: Commit;
  /** The skill in the folder, or in a folder inside it. Undefined if that held none then. */
  open(inner?: string): Promise<SkillVersion | undefined>;
  /** The other skills of this name: those at its first commit, and those at its last. */
  sameNamed(name: string): Promise<SkillVersion[][]>;
  /** If its commit is a merge, who changed the folder on the branch. */
  branchAuthors(): Promise<string[]>;
}

/** A folder that held a skill of some name, and no longer does. */
export interface FormerSkill {
  removedBy: Commit;
  /** A newer folder took the name over, as in a move, and still has it. */
  isReplaced: boolean;
  /** Newest first. */
  versions: readonly PastVersion[];
  /** The skill that it went on as, under another name. */
  renamedTo(): Promise<SkillVersion | undefined>;
}

export interface History {
  /** Newest first, through moves. */
  versionsOf(skill: SkillVersion): Promise<readonly PastVersion[]>;
  /** The last to go first. */
  formerSkills(name: string): Promise<readonly FormerSkill[]>;
}

/** An earlier version that is served in place of one that is refused. */
export interface LastGood {
  version: ServedVersion;
  past: PastVersion;
  faults: readonly Diagnostic[];
}

/** All that a source held at one moment. */
export interface SourceContent {
  skills: readonly SkillVersion[];
  /** Those that belong to no skill. */
  diagnostics: readonly Diagnostic[];
  commit: string | null;
  /** The source's own folder, for `validate` to look outside a skill. */
  openTree?: () => Tree;
  /** Unset for a source that remembers nothing. */
  history?: History;
  /** By the refused version. */
  lastGood?: ReadonlyMap<SkillVersion, LastGood>;
  /** The same version as others may have read it: with Git LFS pointers, or with other such files withheld. */
  lfsVariants?: (version: SkillVersion) => Promise<SkillVersion[]>;
}

export interface SourceContext {
  rules: DiscoveryRules;
  /** 0 for never. */
  pollSeconds: number;
  log: Log;
  /** Resolves once the source's `content` is being served. */
  publish(source: Source): Promise<void>;
}

const FIRST_RETRY_MS = 1000;
/** The share of the poll by which it comes early at most, so that sources which start together drift apart. */
const [FIRST_POLL_SPREAD, POLL_SPREAD] = [0.5, 0.1];

/** When a source is read, and what state it is in. Subclasses say how to read it. */
export abstract class Source {
  abstract readonly kind: 'dir' | 'git';
  /** Why the last read failed. It holds no credential and no path of the host. */
  error: string | null = null;
  syncedAt: Date | null = null;
  /** What it held at the last read that worked. */
  content: SourceContent | undefined;
  /** Whether another replica can be ahead of this one, with pins that `catchUp` would make known here. */
  readonly canLag: boolean = false;

  readonly #stop = new AbortController();
  protected readonly signal = this.#stop.signal;
  #isLoaded = false;
  #markLoaded = (): void => undefined;
  /** Resolves when its first content is being served. */
  readonly loaded = new Promise<void>((resolve) => (this.#markLoaded = resolve));
  #failures = 0;
  #running: Promise<void> = Promise.resolve();
  #queued: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #nextPoll = Infinity;
  #hasSynced = false;
  #waiting = 0;

  constructor(
    readonly id: string,
    protected readonly context: SourceContext,
  ) {
    // Every running git process listens for the end.
    setMaxListeners(0, this.signal);
  }

  get rules(): DiscoveryRules {
    return this.context.rules;
  }

  get state(): 'ok' | 'stale' | 'failed' {
    return !this.#isLoaded ? 'failed' : this.error === null ? 'ok' : 'stale';
  }

  /** Reads the whole source now. It resolves once the result is being served, and never rejects. */
  sync(cause?: 'poll'): Promise<void> {
    const isFirst = !this.#hasSynced;
    this.#hasSynced = true;
    const interval =
      this.context.pollSeconds * 1000 * (1 - Math.random() * (isFirst ? FIRST_POLL_SPREAD : POLL_SPREAD));
    this.#nextPoll = interval > 0 ? Date.now() + interval : Infinity;
    // All sources are read at the start, so a first read has no claim to go before another.
    return isFirst || cause === 'poll' ? this.enqueueRead() : this.awaiting(() => this.enqueueRead());
  }

  /** Resolves when the reads that have been asked for so far have ended. */
  idle(): Promise<void> {
    return this.#queued ?? this.#running;
  }

  /** A read that starts after this call, for a caller who asks for something that is not here yet. */
  catchUp(): Promise<void> {
    return this.sync();
  }

  /** Called when activation refuses a skill that discovery accepted. True once another version is served in its place. */
  replaceRefused?(skill: SkillVersion, refusals: readonly Diagnostic[]): Promise<boolean>;

  /** Called when a skill's files turn out to differ from what was found. */
  abstract recheck(skill: SkillVersion): Promise<void>;

  async close(): Promise<void> {
    this.#stop.abort();
    clearTimeout(this.#timer);
    await this.idle();
  }

  /** Whether a caller is waiting for a read, as nobody is for a poll. */
  protected get isAwaited(): boolean {
    return this.#waiting > 0;
  }

  protected awaiting(work: () => Promise<void>): Promise<void> {
    this.#waiting++;
    return work().finally(() => this.#waiting--);
  }

  /** Reads the source and calls `serve` with what it holds, if that is new. */
  protected abstract read(): Promise<void>;

  protected async serve(content: SourceContent): Promise<void> {
    this.content = content;
    await this.context.publish(this);
    this.#isLoaded = true;
    this.#markLoaded();
  }

  /** A read that starts after this call. Reads run one at a time, and callers that wait together share one. */
  protected enqueueRead(): Promise<void> {
    return (this.#queued ??= this.#running.then(() => {
      this.#queued = undefined;
      return (this.#running = this.#readAndRecord());
    }));
  }

  async #readAndRecord(): Promise<void> {
    if (this.signal.aborted) return;
    try {
      await this.read();
      if (this.error !== null) this.context.log.info({ source: this.id }, 'The source is in sync again');
      this.error = null;
      this.syncedAt = new Date();
      this.#failures = 0;
    } catch (error) {
      if (this.signal.aborted) return;
      const message = messageOf(error);
      if (message !== this.error)
        this.context.log.warn({ source: this.id, error: message }, 'The source could not be synced');
      this.error = message;
      this.#failures++;
    }
    this.#scheduleSync();
  }

  #scheduleSync(): void {
    const retry = this.#failures > 0 ? FIRST_RETRY_MS * 2 ** Math.min(this.#failures - 1, 8) : Infinity;
    // A read that outlasts the poll must still leave the server some time between reads.
    const poll = Math.max(this.#nextPoll - Date.now(), Math.min(this.context.pollSeconds * 1000, FIRST_RETRY_MS));
    const wait = Math.min(retry, poll);
    clearTimeout(this.#timer);
    if (wait !== Infinity && !this.signal.aborted) this.#timer = setTimeout(() => void this.sync('poll'), wait).unref();
  }
}
