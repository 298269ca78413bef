import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../contract/errors.js';
import { Git } from '../../../git/process.js';
import { URGENT, workInTurn } from '../../../git/queues.js';
import { GitTree } from '../git-tree.js';
import { LfsStore } from '../lfs/store.js';
import { Objects } from '../objects.js';
import { Fetcher, type FetcherOptions, type OnProgress } from '../remote/fetcher.js';
import type { Remote } from '../remote/remote.js';
import {
  ensureLayout,
  locateClone,
  markUsed,
  packFiles,
  replaceClone,
  scratchPath,
  unfinishedPacks,
  withoutPath,
} from './cache-folder.js';
import { isDamaged } from './damage.js';
import { baseIn, isPartial, missingInFolder } from './partial.js';
import { confirmedAt, headOf, mendRefs, newIncomingRef, readRef, setHead } from './refs.js';
import { fetchTracked } from './tracked-ref.js';
import { removeWaste } from './waste.js';

const TIDY_EVERY_MS = 10_000;
// A file stands where a folder should, or the reverse.
const WRONG_KIND = new Set(['ENOTDIR', 'EEXIST', 'EISDIR']);
// Some hosts leave blobs out when asked to, and then will not send them by their ids.
const REFUSES_BLOBS = /unadvertised object|not our ref/;

export interface CloneOptions extends FetcherOptions {
  cacheDir: string;
  /** The source's folder in the repository; '' for all of it. */
  path: string;
  onDamage: () => void;
}

/** A commit up to which a partial clone has all the files of a folder. */
interface Complete {
  commit: string;
  base: string;
}

/** A bare clone in the cache folder. When git finds it damaged, a new one is made beside it and takes its place. */
export class Clone {
  readonly git: Git;
  readonly objects: Objects;
  readonly lfs: LfsStore;
  readonly #fetcher: Fetcher;
  #mayBePartial: boolean;
  #complete: Complete | undefined;
  /** The ref that the last fetch wrote. It spares the next one a commit that was not served. */
  #incoming: string | undefined;
  #needsNewClone = false;
  /** The failure for which the clone was last checked, and found not to be the cause. */
  #explainedFailure: string | undefined;
  #tidying: Promise<void> | undefined;
  #tidiedAt = 0;

  constructor(
    private readonly remote: Remote,
    private readonly options: CloneOptions,
  ) {
    const { directory, mayBePartial } = locateClone(options.cacheDir, remote.url, remote.ref, options.path);
    this.#mayBePartial = mayBePartial;
    this.git = new Git(directory, options.environment, options.signal);
    this.objects = new Objects(this.git);
    this.#fetcher = new Fetcher(remote, options);
    this.lfs = new LfsStore(this.git, this.#fetcher);
  }

  /** The repository's root in a commit, for a source whose folder is `base`. */
  async treeAt(commit: string, base: string): Promise<GitTree> {
    const reader = { ...this.objects.reader(), lfs: this.lfs.files };
    return new GitTree(reader, await this.objects.treeOf(commit), { base });
  }

  /** What was served last, by this process or an earlier one. */
  async cachedHead(): Promise<{ id: string; fetchedAt: Date } | undefined> {
    if (!existsSync(this.git.directory)) return undefined;
    // A cache that cannot be written can still be served.
    await this.#mendFiles().catch(() => undefined);
    const head = await headOf(this.git);
    return head && { id: head.id, fetchedAt: await confirmedAt(this.git.directory, head) };
  }

  /** Makes this the commit that a restart begins with. If that fails, it begins with an earlier one. */
  async markServed(id: string): Promise<void> {
    await setHead(this.git, id).catch(() => undefined);
  }

  /** Fetches the tracked ref and gives its id. `onProgress` hears only of a first clone. */
  async fetch(onProgress?: OnProgress): Promise<string> {
    try {
      if (!this.#needsNewClone) await this.#lookForDamage();
      return (!this.#needsNewClone && (await this.#update(onProgress))) || (await this.#cloneAgain(onProgress));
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
    try {
      await this.#mendFiles();
    } catch (error) {
      if (!WRONG_KIND.has((error as NodeJS.ErrnoException).code ?? '') || !existsSync(this.git.directory)) throw error;
      return this.#noteDamage();
    }
    if (!this.objects.hasLosses) return;
    await this.#check();
    // The reads may have failed on a clone that another server has replaced since.
    this.objects.reopen();
  }

  async #check(): Promise<void> {
    const turn = { signal: this.git.signal, priority: this.options.isAwaited() ? URGENT : 0 };
    if (await workInTurn(turn, () => isDamaged(this.git))) this.#noteDamage();
    this.#complete = undefined;
  }

  #noteDamage(): void {
    this.#needsNewClone = true;
    this.options.onDamage();
  }

  /** Undefined if the fetch failed because of the clone. */
  async #update(onProgress?: OnProgress): Promise<string | undefined> {
    const isNew = !(await headOf(this.git));
    if (isNew) this.#complete = undefined;
    try {
      const id = await this.#fetchInto(this.git, this.objects, isNew ? onProgress : undefined);
      if (isNew) this.objects.reopen();
      this.#explainedFailure = undefined;
      return id;
    } catch (error) {
      // An outage repeats one message, but for its timings, and is worth only one check.
      const failure = messageOf(error).replace(/\d+/g, '');
      if (failure !== this.#explainedFailure && !this.#needsNewClone) await this.#check();
      this.#explainedFailure = failure;
      if (!this.#needsNewClone) throw error;
      return undefined;
    }
  }

  /** Beside the old clone, which serves what it can until the new one is whole. */
  async #cloneAgain(onProgress?: OnProgress): Promise<string> {
    const git = this.git.at(scratchPath(this.git.directory));
    const objects = new Objects(git);
    this.#complete = undefined;
    try {
      await ensureLayout(git.directory);
      const id = await this.#fetchInto(git, objects, onProgress);
      await replaceClone(this.git.directory, git.directory);
      this.#needsNewClone = false;
      this.#explainedFailure = undefined;
      this.objects.reopen();
      return id;
    } finally {
      objects.rest();
      await git.ended();
      await rm(git.directory, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async #fetchInto(git: Git, objects: Objects, onProgress?: OnProgress): Promise<string> {
    const { directory } = git;
    const isEmpty = (await packFiles(directory, /\.pack$/)).length === 0;
    const options = { isPartial: (isEmpty && this.#mayBePartial) || (await isPartial(directory)), onProgress };
    const many = async (wanted: string[]) => {
      const earlier = await unfinishedPacks(directory);
      await this.#fetcher.fetch(git, wanted, options).catch(async (error: unknown) => {
        // Git leaves what it had received, so each retry would fill the disk further.
        for (const pack of await unfinishedPacks(directory))
          if (!earlier.includes(pack)) await rm(pack, { force: true });
        throw error;
      });
    };
    const one = async (name: string) => {
      const ref = newIncomingRef();
      await many([`+${name}:${ref}`]);
      if (this.#incoming) await rm(join(directory, this.#incoming), { force: true });
      return readRef(directory, (this.#incoming = ref));
    };
    const id = await fetchTracked(git, this.remote.ref, { one, many });
    if (options.isPartial) await this.#fetchFolder(git, objects, id, many);
    return id;
  }

  async #fetchFolder(git: Git, objects: Objects, id: string, fetch: (ids: string[]) => Promise<void>): Promise<void> {
    const known = this.#complete;
    const commit = id === known?.commit ? id : await objects.commitOf(id);
    if (!commit || commit === known?.commit) return;
    try {
      const base = await baseIn(objects, commit, this.options.path, fetch);
      const missing = await missingInFolder(git, commit, base, known?.base === base ? known.commit : undefined);
      if (missing.length > 0) await fetch(missing);
      this.#complete = { commit, base };
    } catch (error) {
      if (REFUSES_BLOBS.test(messageOf(error))) [this.#mayBePartial, this.#needsNewClone] = [false, true];
      throw error;
    }
  }

  /** Keeps the cache bounded, in the background. A failure costs only space, and the next round tries again. */
  #tidy(): void {
    if (this.#tidying || this.git.signal.aborted || Date.now() - this.#tidiedAt < TIDY_EVERY_MS) return;
    this.#tidiedAt = Date.now();
    this.#tidying = removeWaste(this.git)
      .catch(() => undefined)
      .finally(() => (this.#tidying = undefined));
  }
}
