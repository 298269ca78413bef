import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { CatalogError, messageOf } from '../../contract/errors.js';
import { clonePath, discardClone, partialPacks, scratchPath, sweepCache } from './cache-folder.js';
import { Git, type RunOptions } from './git-process.js';
import { Objects } from './objects.js';
import type { Remote } from './remote.js';

const FETCHED = 'refs/fetched/';
const ABBREVIATED_COMMIT = /^[0-9a-f]{7,39}$/;
// Another server may still be about to read the ref that it fetched a moment ago.
const REF_GRACE_MS = 60_000;
const TIDY_EVERY_MS = 10_000;

export interface CloneOptions {
  cacheDir: string;
  timeoutSeconds: number;
  environment: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

export interface Head {
  commit: string;
  fetchedAt: Date;
}

/**
 * A bare clone in the cache folder. Each fetch writes a ref of its own, named by its time, and the newest
 * is the cached head. So servers that share the folder never want the same lock, and a lock that a crash
 * left behind is never wanted again.
 */
export class Clone {
  readonly git: Git;
  readonly objects: Objects;
  #tidying: Promise<void> | undefined;
  #tidiedAt = 0;

  constructor(
    private readonly remote: Remote,
    private readonly options: CloneOptions,
  ) {
    this.git = new Git(clonePath(options.cacheDir, remote.url, remote.ref), options.environment, options.signal);
    this.objects = new Objects(this.git);
  }

  async cachedHead(): Promise<Head | undefined> {
    const newest = existsSync(this.git.directory) ? (await this.#fetchedRefs().catch(() => []))[0] : undefined;
    return newest && { commit: await this.#commitOf(newest.ref), fetchedAt: new Date(newest.time) };
  }

  /** Fetches the tracked ref and gives its commit. `onProgress` hears only of a first clone. */
  async fetch(onProgress?: (line: string) => void): Promise<string> {
    const settings = this.remote.signIn();
    const isNew = await this.#ensureSound();
    const ref = `${FETCHED}${String(Date.now()).padStart(15, '0')}-${randomBytes(4).toString('hex')}`;
    const options = {
      settings,
      silenceMs: this.options.timeoutSeconds * 1000,
      onProgress: isNew ? onProgress : undefined,
    };
    try {
      await this.#fetchSpec(`+${this.remote.ref}:${ref}`, options);
    } catch (error) {
      if (!ABBREVIATED_COMMIT.test(this.remote.ref) || !messageOf(error).includes("couldn't find remote ref"))
        throw error;
      // A remote takes only whole commit ids, so a short one is looked for among its branches.
      await this.#fetchSpec('+refs/heads/*:refs/branches/*', options);
      await this.git.run(['update-ref', ref, await this.#commitOf(this.remote.ref)]);
    }
    if (isNew) this.objects.reopen();
    return this.#commitOf(ref);
  }

  /** Keeps the cache bounded, in the background. A failure costs only space, and the next round tries again. */
  tidy(): void {
    if (this.#tidying || Date.now() - this.#tidiedAt < TIDY_EVERY_MS) return;
    this.#tidiedAt = Date.now();
    this.#tidying = this.#removeWaste()
      .catch(() => undefined)
      .finally(() => (this.#tidying = undefined));
  }

  async close(): Promise<void> {
    await this.#tidying;
  }

  async #removeWaste(): Promise<void> {
    const now = new Date();
    await utimes(this.git.directory, now, now);
    await sweepCache(this.git.directory);
    const old = (await this.#fetchedRefs()).slice(1).filter(({ time }) => now.getTime() - time > REF_GRACE_MS);
    if (old.length > 0)
      await this.git.run(['update-ref', '--stdin'], { input: old.map(({ ref }) => `delete ${ref}\n`).join('') });
    const settings = {
      'gc.auto': '2000',
      'gc.autoPackLimit': '20',
      'gc.pruneExpire': '1.day.ago',
      'gc.packRefs': 'false',
    };
    await this.git.run(['gc', '--auto', '--quiet'], { settings });
  }

  async #fetchSpec(refspec: string, options: RunOptions): Promise<void> {
    const flags = ['--progress', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--update-shallow'];
    const earlier = await partialPacks(this.git.directory);
    try {
      await this.git.run(['fetch', ...flags, '--', this.remote.url, refspec], options);
    } catch (error) {
      // Git leaves what it had received, so each retry would fill the disk further.
      for (const pack of await partialPacks(this.git.directory))
        if (!earlier.includes(pack)) await rm(pack).catch(() => undefined);
      throw new CatalogError('unavailable', this.remote.redact(messageOf(error)));
    }
  }

  async #commitOf(name: string): Promise<string> {
    const commit = await this.git.run(['rev-parse', '--verify', '--quiet', `${name}^{commit}`]).catch(() => undefined);
    if (!commit) throw new CatalogError('unavailable', `The ref "${this.remote.ref}" does not lead to a commit.`);
    return commit.trim();
  }

  /** Newest first. Fails if the clone is gone, or the objects that its refs name are. */
  async #fetchedRefs(): Promise<{ ref: string; time: number }[]> {
    const lines = await this.git.run(['for-each-ref', '--sort=-refname', '--format=%(refname) %(objecttype)', FETCHED]);
    return [...lines.matchAll(/^(refs\/fetched\/(\d+)-\w+) /gm)].map(([, ref = '', time]) => ({
      ref,
      time: Number(time),
    }));
  }

  /** Makes the clone anew if it is missing or damaged. True if nothing has been fetched into it yet. */
  async #ensureSound(): Promise<boolean> {
    const refs = await this.#fetchedRefs().catch(rethrowUnlessDamage);
    const isWhole = refs && (!this.objects.hasLosses || (await this.#isConnected()));
    this.objects.hasLosses = false;
    if (isWhole) return refs.length === 0;
    await this.#create().catch((error: NodeJS.ErrnoException) => {
      if (error instanceof CatalogError) throw error;
      throw new CatalogError('unavailable', `The cache folder cannot be written (${error.code}). Check cacheDir.`, {
        cause: error,
      });
    });
    return true;
  }

  async #isConnected(): Promise<boolean> {
    return (await this.git.run(['rev-list', '--objects', '--all', '--quiet']).catch(rethrowUnlessDamage)) !== undefined;
  }

  async #create(): Promise<void> {
    const { directory } = this.git;
    const scratch = scratchPath(directory);
    await mkdir(dirname(directory), { recursive: true, mode: 0o700 });
    try {
      await this.git.at(scratch).run(['init', '--bare', '--quiet', '--template=']);
      await mkdir(join(scratch, 'objects', 'pack'), { recursive: true });
      // Another server may have made the clone since it was found missing, and then that one stays.
      const isSound = existsSync(directory) && (await this.#isConnected());
      if (isSound) return;
      if (existsSync(directory)) await discardClone(directory);
      await rename(scratch, directory).catch((error: unknown) => {
        if (!existsSync(directory)) throw error;
      });
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
}

/** Only git's own verdict condemns a clone; a git that could not run says nothing about it. */
function rethrowUnlessDamage(error: unknown): undefined {
  if (
    /not a git repository|missing|bad object|bad tree|corrupt|invalid|unable to read|could not read|Failed to traverse/i.test(
      messageOf(error),
    )
  )
    return undefined;
  throw error;
}
