import { rm } from 'node:fs/promises';
import { CatalogError, messageOf } from '../../contract/errors.js';
import { FETCHES, SLOW_FETCHES, takeTurn, URGENT, whenInTheWay } from '../../git/queues.js';
import { partialPacks } from './cache-folder.js';
import { GitFailure } from './git-errors.js';
import type { Git } from './git-process.js';
import type { Remote } from './remote.js';
import { userConfigOf } from './user-config.js';

const FLAGS = ['--progress', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--update-shallow'];

export interface FetcherOptions {
  timeoutSeconds: number;
  environment: NodeJS.ProcessEnv;
  /** Whether somebody is waiting for this source, so that it goes before the polls. */
  isAwaited: () => boolean;
}

export type Progress = (line: string) => void;

const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Git hands none of its settings to the process that reads a repository on this host, which may belong to another user. */
function trusting(url: string, safeDirectories: string[]): string[] {
  if (safeDirectories.length === 0 || !/^(file:|[^:]*$)/.test(url)) return [];
  const settings = safeDirectories.map((path) => `-c ${shellWord(`safe.directory=${path}`)}`);
  return [`--upload-pack=git ${settings.join(' ')} upload-pack`];
}

/** Runs one remote's fetches, within the bounds that all sources share. */
export class Fetcher {
  #isSlow = false;

  constructor(
    private readonly remote: Remote,
    private readonly options: FetcherOptions,
  ) {}

  async fetch(git: Git, refspecs: string[], onProgress?: Progress): Promise<void> {
    try {
      await this.#inTurn(git, (signal, hear) => this.#run(git, refspecs, signal, hear), onProgress);
    } catch (error) {
      const message = this.remote.redact(messageOf(error));
      throw new CatalogError(
        'unavailable',
        /could not read (Username|Password)|unable to get password/.test(message)
          ? 'git fetch failed: the remote asks for a credential, or refused the one given. Check tokenEnv.'
          : message,
      );
    }
  }

  async #inTurn(
    git: Git,
    run: (signal: AbortSignal, hear: Progress) => Promise<void>,
    onProgress?: Progress,
  ): Promise<void> {
    const wasSlow = this.#isSlow;
    const [queue, patience] = wasSlow ? [SLOW_FETCHES, 10_000] : [FETCHES, 2000];
    const turn = { signal: git.signal, priority: this.options.isAwaited() ? URGENT : 0 };
    const endTurn = await takeTurn(queue, turn);
    const lost = new AbortController();
    const silence = whenInTheWay(queue, patience, () => lost.abort());
    try {
      await run(lost.signal, (line) => (silence.refresh(), onProgress?.(line)));
      this.#isSlow = false;
      return;
    } catch (error) {
      this.#isSlow = lost.signal.aborted || (error instanceof GitFailure && error.kind === 'timed-out');
      if (!lost.signal.aborted || wasSlow) throw error;
    } finally {
      clearInterval(silence);
      endTurn();
    }
    return this.#inTurn(git, run, onProgress);
  }

  async #run(git: Git, refspecs: string[], signal: AbortSignal, onProgress: Progress): Promise<void> {
    const { url } = this.remote;
    const config = await userConfigOf(this.options.environment);
    const earlier = await partialPacks(git.directory);
    try {
      await git.run(['fetch', ...FLAGS, '--prune', ...trusting(url, config.safeDirectories), '--', url, ...refspecs], {
        settings: this.remote.settings(config),
        silenceMs: this.options.timeoutSeconds * 1000,
        signal,
        onProgress,
      });
    } catch (error) {
      // Git leaves what it had received, so each retry would fill the disk further.
      for (const pack of await partialPacks(git.directory))
        if (!earlier.includes(pack)) await rm(pack).catch(() => undefined);
      throw error;
    }
  }
}
