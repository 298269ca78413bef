import { setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Diagnostic } from '../../contract/api.js';
import { CatalogError } from '../../contract/errors.js';
import type { Git } from '../../git/process.js';
import { URGENT, workInTurn } from '../../git/queues.js';
import { within } from '../../runtime/deadline.js';
import type { ScanSetup } from '../../skill/discovery/scan.js';
import type { SkillVersion } from '../../skill/skill.js';
import { SourceLimitError } from '../../skill/limits.js';
import { baseName, ChangedError } from '../../skill/tree.js';
import { Source, type SourceContext } from '../source.js';
import { Clone, type CloneOptions } from './clone/clone.js';
import { contentOf, remainsOf, scanCommit, type Scanned } from './commit-scan.js';
import { HistoryReader } from './history/history-reader.js';
import { LastGoodVersions } from './history/last-good.js';
import { lfsVariants } from './lfs/skills.js';
import { NOT_DOWNLOADED } from './lfs/store.js';
import type { Remote } from './remote/remote.js';

const CATCH_UP_GAP_MS = 1000;
/** How long a commit that the cache holds only in part is held back at the start, in the hope of all of it. */
const HOLD_BACK_MS = 3000;
/** How many earlier commits are tried when the newest is at fault and none has been served. */
const MAX_LOOK_BACK = 10;

/** Why a commit cannot be served, however often it is tried. */
interface CommitFault {
  message: string;
  isFolderGone?: boolean;
}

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
  readonly #setup: ScanSetup;
  readonly #clone: Clone;
  #history: HistoryReader;
  readonly #lastGood = new LastGoodVersions();
  /** The id that the tracked ref had when it was last read to the end, and what was wrong with it. */
  #seen: { id: string; fault?: string } | undefined;
  #last: Scanned | undefined;
  /** Serves what the cache has of a commit, which is better than nothing. */
  #heldBack: (() => Promise<void>) | undefined;
  /** A last good version for one commit must not be served after the next. */
  readonly #serving = new PQueue({ concurrency: 1 });
  #fetchStartedAt = 0;
  #catchingUp: Promise<void> | undefined;

  constructor(id: string, options: GitSourceOptions, context: SourceContext) {
    super(id, context);
    this.#options = options;
    this.#setup = { source: id, baseName: baseName(options.path) || options.remote.name, rules: context.rules };
    this.#clone = new Clone(options.remote, {
      ...options,
      signal: this.signal,
      isAwaited: () => this.isAwaited,
      onDamage: () => context.log.warn({ source: id }, 'The git cache is damaged, so the source is cloned again'),
    });
    this.#history = new HistoryReader(this.#clone, this.#setup);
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
  override replaceRefused(skill: SkillVersion, refusals: readonly Diagnostic[]): Promise<boolean> {
    return this.#serving
      .add(async () => {
        const last = this.#last;
        if (!last?.scan.skills.includes(skill)) return false;
        if (await this.#lastGood.noteRefusal(skill, refusals, last.past)) await this.#serveWhole(last);
        return this.content!.lastGood?.has(skill) ?? false;
      })
      .catch(() => false);
  }

  override async close(): Promise<void> {
    await super.close();
    await this.#clone.close();
  }

  protected async read(): Promise<void> {
    if (!this.content) await this.#serveCached();
    if (this.#options.isOffline) {
      await this.#serveHeldBack();
      if (this.content) return;
      throw new CatalogError('unavailable', 'The source is not in the cache, and nothing is fetched offline.');
    }
    const updating = this.#update().catch((error: unknown) => {
      // Damage that only showed while the commit was read need not wait for the next poll.
      if (!(error instanceof ChangedError)) throw error;
      return this.#update();
    });
    const ended = updating.catch(() => undefined);
    if (this.#heldBack) await within(HOLD_BACK_MS, ended).then(() => this.#serveHeldBack());
    await ended.then(() => this.#serveHeldBack());
    await updating;
  }

  async #serveCached(): Promise<void> {
    try {
      const cached = await this.#clone.cachedHead();
      if (!cached) return;
      await this.#serveRef(cached.id, false);
      this.syncedAt = cached.fetchedAt;
    } catch {
      // The fetch that follows mends the cache, or meets the same fault and reports it.
    }
  }

  async #update(): Promise<void> {
    this.#fetchStartedAt = Date.now();
    const { onProgress } = this.#options;
    const { lfs } = this.#clone;
    const id = await this.#clone.fetch(onProgress).finally(() => onProgress?.(undefined));
    // What the host lacked may have been pushed since, and what the cache had may be lost.
    if (id === this.#seen?.id && this.#last) await lfs.provide(this.#last.pointers);
    if (id !== this.#seen?.id || (this.#last && this.#last.lfs !== lfs.files)) await this.#serveRef(id, true);
    const { fault } = this.#seen!;
    if (this.#last) await this.#clone.markServed(fault ? this.#last.commit : id);
    if (fault) throw new CatalogError('unavailable', fault);
  }

  /** Serves what a ref leads to or, if that is at fault, an earlier commit, on a fresh replica as on a running one. */
  async #serveRef(id: string, mayDownload: boolean): Promise<void> {
    const { objects, git } = this.#clone;
    const { path, remote } = this.#options;
    this.#seen = undefined;
    let commit = await objects.commitOf(id);
    if (!commit) throw new CatalogError('unavailable', `The ref "${remote.ref}" does not lead to a commit.`);
    const fault = await this.#serveCommit(commit, mayDownload);
    // A folder that is gone keeps what it last held. Past a limit, each try is costly, and what is served will do.
    const tries = !fault ? 0 : !this.#last ? MAX_LOOK_BACK : fault.isFolderGone ? 1 : 0;
    for (let count = 0; count < tries; count++) {
      commit = await beforeLastChange(git, commit, path);
      if (!commit || !(await this.#serveCommit(commit, mayDownload))) break;
    }
    this.#seen = { id, fault: fault?.message };
    // Whoever asked for this commit is about to read from it. After a poll, the processes would only sit there.
    if (!this.isAwaited) objects.rest();
  }

  /** Gives the commit's own fault, if it has one. Throws for a fault that may pass. */
  async #serveCommit(commit: string, mayDownload: boolean): Promise<CommitFault | undefined> {
    const name = `Commit ${commit.slice(0, 12)}`;
    try {
      const scanned = await this.#scanWithLfs(commit, mayDownload);
      if (!scanned)
        return {
          message: `${name} has no folder "${this.#options.path}". Check the source's path.`,
          isFolderGone: true,
        };
      try {
        if (!scanned.isWhole) throw this.#clone.objects.lost();
        await this.#serving.add(() => this.#serveWhole(scanned));
      } catch (error) {
        if (error instanceof ChangedError) this.#heldBack = () => this.serve({ ...remainsOf(scanned), lfsVariants });
        throw error;
      }
      return undefined;
    } catch (error) {
      if (error instanceof SourceLimitError) return { message: `${name} is not served. ${error.message}` };
      throw error;
    }
  }

  /** Scans a commit and gets its LFS files. A download can change what a scan finds, and so can a file that is withheld. */
  async #scanWithLfs(commit: string, mayDownload: boolean): Promise<Scanned | undefined> {
    const { lfs } = this.#clone;
    for (;;) {
      const scanned = await this.#scan(commit);
      if (!scanned?.isWhole) return scanned;
      try {
        await lfs.provide(scanned.pointers, mayDownload);
      } catch (error) {
        if (this.content) throw error;
        lfs.withholdMissing(scanned.pointers, NOT_DOWNLOADED);
        const remains = await this.#scan(commit);
        this.#heldBack = () => this.#serveWhole(remains!);
        throw error;
      }
      if (scanned.lfs === lfs.files && !scanned.lacksDownloads) return scanned;
    }
  }

  async #scan(commit: string): Promise<Scanned | undefined> {
    const { notUtf8 } = this.#lastGood;
    const options = { ...this.#setup, path: this.#options.path, previous: this.#last, notUtf8, signal: this.signal };
    const turn = { signal: this.signal, priority: this.isAwaited ? URGENT : 0 };
    const scan = await workInTurn(turn, () =>
      this.#clone.objects.whileScanning(() => scanCommit(this.#clone, commit, options)),
    );
    // The old versions that a history keeps withhold what was withheld when they were opened.
    if (scan && this.#last && scan.lfs !== this.#last.lfs) this.#history = new HistoryReader(this.#clone, this.#setup);
    return scan && { ...scan, past: this.#history.before(scan.commit, scan.base) };
  }

  async #serveWhole(scanned: Scanned): Promise<void> {
    const content = contentOf(scanned, await this.#lastGood.replaceIn(scanned.scan.skills, scanned.past));
    await this.serve({ ...content, lfsVariants });
    this.#last = scanned;
  }

  async #serveHeldBack(): Promise<void> {
    const serve = this.#heldBack;
    this.#heldBack = undefined;
    if (serve) await this.#serving.add(async () => (this.content ? undefined : serve())).catch(() => undefined);
  }
}

/** The commit before the one that last touched a folder. */
async function beforeLastChange(git: Git, head: string, path: string): Promise<string | undefined> {
  const pathspec = path ? [`:(literal)${path}`] : [];
  const change = (await git.run(['rev-list', '-1', '--first-parent', head, '--', ...pathspec])).trim();
  if (!change) return undefined;
  return (await git.run(['rev-list', '-1', '--first-parent', '--skip=1', change, '--'])).trim() || undefined;
}
