import { readdirSync, realpathSync, statSync } from 'node:fs';
import type { Event } from '@parcel/watcher';
import { treePathOf } from './disk-tree.js';
import { onDisk } from './disk-errors.js';
import { resubscribe, type Subscriber } from './subscription.js';

const ROOT_CHECK_MS = 400;
const RENEW_DELAY_MS = 200;

export interface Root {
  path: string;
  /** Differs when the folder is replaced by another, even under the same path. */
  identity: string;
}

export function findRoot(dir: string): Root {
  return onDisk(() => {
    const path = realpathSync.native(dir);
    const { ino, birthtimeMs } = statSync(path);
    return { path, identity: `${ino}:${birthtimeMs}:${path}` };
  });
}

function holdsFolders(path: string): boolean {
  try {
    return readdirSync(path, { withFileTypes: true }).some((entry) => entry.isDirectory());
  } catch {
    return false;
  }
}

interface Listener {
  changed(paths: string[]): void;
  /** Events may have been missed, so anything may have changed. */
  missed(): void;
  failed(reason: string): void;
}

/** Reports changes below a folder, and follows that folder when it is swapped, removed or put back. */
export class FolderWatcher {
  #root: Root | undefined;
  #renewTimer: NodeJS.Timeout | undefined;
  #isClosed = false;
  readonly #subscriber: Subscriber = {
    hear: (error, events) => this.#hear(error, events),
    renewed: () => this.#isClosed || this.listener.missed(),
    lost: () => this.renewSoon(),
    failed: (reason) => this.listener.failed(reason),
  };
  // A link anywhere above the folder can be swapped, and no watch on the folder hears of it.
  readonly #rootTimer = setInterval(() => this.#checkRoot(), ROOT_CHECK_MS).unref();

  constructor(
    readonly dir: string,
    readonly listener: Listener,
  ) {
    this.#checkRoot();
  }

  /** Watches anew, for when some folder may have been left unwatched. */
  renewSoon(): void {
    this.#renewTimer ??= setTimeout(() => {
      this.#renewTimer = undefined;
      this.#renew();
    }, RENEW_DELAY_MS).unref();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#rootTimer);
    clearTimeout(this.#renewTimer);
    await resubscribe(this.#subscriber, undefined);
  }

  #checkRoot(): void {
    let root: Root | undefined;
    try {
      root = findRoot(this.dir);
    } catch {
      // The scan that follows reports why.
    }
    if (root?.identity === this.#root?.identity) return;
    if (this.#root) this.listener.missed();
    this.#root = root;
    this.#renew();
  }

  #renew(): void {
    if (!this.#isClosed) void resubscribe(this.#subscriber, this.#root?.path);
  }

  #hear(error: Error | null, events: Event[]): void {
    const root = this.#root?.path;
    if (this.#isClosed || root === undefined) return;
    const paths = error ? [] : events.flatMap(({ path }) => treePathOf(root, path) ?? []);
    if (paths.length > 0) this.listener.changed(paths);
    // With inotify, the folders inside a folder that was moved in stay unwatched, as does a root made anew.
    // A deletion is looked at too, because the library can drop the creation that follows right behind it.
    if (error || events.some(({ type, path }) => holdsFolders(path) || (type === 'delete' && path === root)))
      this.renewSoon();
  }
}
