import { readdirSync, realpathSync, statSync } from 'node:fs';
import parcel, { type AsyncSubscription, type Event } from '@parcel/watcher';
import { messageOf } from '../../contract/errors.js';
import { treePathOf } from './disk-tree.js';
import { onDisk } from './disk-errors.js';

const ROOT_CHECK_MS = 400;
const RENEW_DELAY_MS = 200;

const OPTIONS: parcel.Options = {
  ignore: ['**/.git', '**/.git/**', '**/node_modules', '**/node_modules/**'],
  // Left to choose, the library first tries to start Watchman.
  ...(process.platform === 'linux' && { backend: 'inotify' }),
};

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
  #subscription: AsyncSubscription | undefined;
  #renewing: Promise<void> = Promise.resolve();
  #renewTimer: NodeJS.Timeout | undefined;
  #isClosed = false;
  // A link anywhere above the folder can be swapped, and no watch on the folder hears of it.
  readonly #rootTimer = setInterval(() => this.#checkRoot(), ROOT_CHECK_MS).unref();

  constructor(
    readonly dir: string,
    readonly listener: Listener,
  ) {
    this.#checkRoot();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#rootTimer);
    clearTimeout(this.#renewTimer);
    await this.#renew();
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
    void this.#renew();
  }

  #renew(): Promise<void> {
    return (this.#renewing = this.#renewing.then(async () => {
      // Ending a watch on a folder that is gone fails, and leaves nothing to end.
      await this.#subscription?.unsubscribe().catch(() => undefined);
      this.#subscription = undefined;
      const root = this.#root?.path;
      if (root === undefined || this.#isClosed) return;
      try {
        this.#subscription = await parcel.subscribe(root, (error, events) => this.#hear(root, error, events), OPTIONS);
      } catch (error) {
        this.listener.failed(messageOf(error));
      }
      this.listener.missed();
    }));
  }

  #hear(root: string, error: Error | null, events: Event[]): void {
    if (this.#isClosed) return;
    const paths = error ? [] : events.flatMap(({ path }) => treePathOf(root, path) ?? []);
    if (paths.length > 0) this.listener.changed(paths);
    // With inotify, the folders inside a folder that was moved in stay unwatched, as does a root made anew.
    const isDeaf =
      error !== null || events.some(({ type, path }) => (type === 'delete' ? path === root : holdsFolders(path)));
    if (!isDeaf || this.#renewTimer) return;
    this.#renewTimer = setTimeout(() => {
      this.#renewTimer = undefined;
      void this.#renew();
    }, RENEW_DELAY_MS).unref();
  }
}
