import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { CatalogError, messageOf } from '../../contract/errors.js';
import { LOCAL_WORK } from './bounds.js';
import { clonePath, ensureLayout, markUsed, packFiles, replaceClone, scratchPath, sweepCache } from './cache-folder.js';
import { hasBadPack, isDamaged } from './damage.js';
import { mendRefs, newestHead, removeOldRefs, type Head } from './fetched-refs.js';
import { Fetcher, type FetcherOptions, type Progress } from './fetcher.js';
import { Git } from './git-process.js';
import { Objects } from './objects.js';
import type { Remote } from './remote.js';
import { fetchTracked } from './tracked-ref.js';

const TIDY_EVERY_MS = 10_000;
const CHECK_PACKS_EVERY_MS = 86_400_000;
const MAX_PACKS = 20;
const GC_SETTINGS = {
  'gc.autoPackLimit': String(MAX_PACKS),
  'gc.pruneExpire': '1.day.ago',
  'gc.packRefs': 'false',
  'gc.writeCommitGraph': 'false',
  'repack.writeBitmaps': 'false',
  'pack.threads': '1',
};
// A file stands where a folder should, or the reverse.
const WRONG_KIND = new Set(['ENOTDIR', 'EEXIST', 'EISDIR']);

export interface CloneOptions extends FetcherOptions {
  cacheDir: string;
  signal: AbortSignal;
  onDamage: () => void;
}

/** The system's own message would name a path of the host. */
function withoutPath(error: unknown): never {
  if (error instanceof CatalogError) throw error;
  const message = `The cache folder cannot be written (${(error as NodeJS.ErrnoException).code}). Check cacheDir.`;
  throw new CatalogError('unavailable', message, { cause: error });
}

/** A bare clone in the cache folder, which mends itself. Only proven damage makes it clone again. */
export class Clone {
  readonly git: Git;
  readonly objects: Objects;
  readonly #fetcher: Fetcher;
  #isDamaged = false;
  #packsCheckedAt = 0;
  /** The failure for which the clone was last checked, and found not to be the cause. */
  #explainedFailure: string | undefined;
  #tidying: Promise<void> | undefined;
  #tidiedAt = 0;

  constructor(
    private readonly remote: Remote,
    private readonly options: CloneOptions,
  ) {
    this.git = new Git(clonePath(options.cacheDir, remote.url, remote.ref), options.environment, options.signal);
    this.objects = new Objects(this.git);
    this.#fetcher = new Fetcher(remote, options);
  }

  async cachedHead(): Promise<Head | undefined> {
    if (!existsSync(this.git.directory)) return undefined;
    // A cache that cannot be written can still be served.
    await this.#mendFiles().catch(() => undefined);
    return newestHead(this.git.directory);
  }

  /** Fetches the tracked ref and gives its id. `onProgress` hears only of a whole clone. */
  async fetch(onProgress?: Progress): Promise<string> {
    try {
      await this.#lookForDamage();
      return (!this.#isDamaged && (await this.#update(onProgress))) || (await this.#cloneAgain(onProgress));
    } catch (error) {
      return withoutPath(error);
    } finally {
      // After a failure too, since waste may be what filled the disk.
      this.#tidy();
    }
  }

  async close(): Promise<void> {
    await this.#tidying;
    await this.git.ended();
  }

  async #mendFiles(): Promise<void> {
    const { directory } = this.git;
    await ensureLayout(directory);
    await mendRefs(directory);
    await markUsed(directory).catch(() => undefined);
  }

  async #lookForDamage(): Promise<void> {
    if (this.#isDamaged) return;
    try {
      await this.#mendFiles();
    } catch (error) {
      if (!WRONG_KIND.has((error as NodeJS.ErrnoException).code ?? '') || !existsSync(this.git.directory)) throw error;
      return this.#noteDamage();
    }
    if (this.objects.hasLosses) {
      await this.#check(isDamaged);
      // The reads may have failed on a clone that another server has replaced since.
      this.objects.reopen();
    } else if (Date.now() - this.#packsCheckedAt > CHECK_PACKS_EVERY_MS) {
      await this.#check(hasBadPack);
      this.#packsCheckedAt = Date.now();
    }
  }

  async #check(test: (git: Git) => Promise<boolean>): Promise<void> {
    const claim = { signal: this.git.signal, isUrgent: this.options.isAwaited };
    if (await LOCAL_WORK.inTurn(claim, () => test(this.git))) this.#noteDamage();
  }

  #noteDamage(): void {
    this.#isDamaged = true;
    this.options.onDamage();
  }

  /** Undefined if the fetch failed because of the clone. */
  async #update(onProgress?: Progress): Promise<string | undefined> {
    const known = await newestHead(this.git.directory);
    try {
      const id = await this.#fetchInto(this.git, known?.id, known ? undefined : onProgress);
      if (!known) this.objects.reopen();
      this.#explainedFailure = undefined;
      return id;
    } catch (error) {
      // An outage repeats one message, but for its timings, and is worth only one check.
      const failure = messageOf(error).replace(/\d+/g, '');
      if (failure !== this.#explainedFailure) await this.#check(isDamaged);
      this.#explainedFailure = failure;
      if (!this.#isDamaged) throw error;
      return undefined;
    }
  }

  /** Beside the damaged clone, which serves what it can until the new one is whole. */
  async #cloneAgain(onProgress?: Progress): Promise<string> {
    const fresh = scratchPath(this.git.directory);
    const git = this.git.at(fresh);
    try {
      await ensureLayout(fresh);
      const id = await this.#fetchInto(git, undefined, onProgress);
      await replaceClone(this.git.directory, fresh);
      this.#isDamaged = false;
      this.#explainedFailure = undefined;
      this.objects.reopen();
      return id;
    } finally {
      await rm(fresh, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  #fetchInto(git: Git, known: string | undefined, onProgress?: Progress): Promise<string> {
    return fetchTracked(git, this.remote.ref, known, (refspecs) => this.#fetcher.fetch(git, refspecs, onProgress));
  }

  /** Keeps the cache bounded, in the background. A failure costs only space, and the next round tries again. */
  #tidy(): void {
    if (this.#tidying || this.git.signal.aborted || Date.now() - this.#tidiedAt < TIDY_EVERY_MS) return;
    this.#tidiedAt = Date.now();
    this.#tidying = this.#removeWaste()
      .catch(() => undefined)
      .finally(() => (this.#tidying = undefined));
  }

  async #removeWaste(): Promise<void> {
    const { directory, signal } = this.git;
    await sweepCache(directory);
    await removeOldRefs(directory);
    if (this.#isDamaged || (await packFiles(directory, /^pack-\w+\.pack$/)).length <= MAX_PACKS) return;
    await LOCAL_WORK.inTurn({ signal }, () => this.git.run(['gc', '--auto', '--quiet'], { settings: GC_SETTINGS }));
  }
}
