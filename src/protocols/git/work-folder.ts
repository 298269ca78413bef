import { readdir, rm, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isAbandoned, newProcessFolderName } from '../../runtime/process-folder.js';

const TOUCH_MS = 60_000;
const ABANDONED_MS = 10 * 60_000;

/** Never rejects: what stays goes with the work folder. */
export const removeFolder = (path: string): Promise<void> =>
  rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);

/** A folder of the cache that one server has to itself while it runs. Whoever first writes there makes it. */
export class WorkFolder {
  readonly #parent: string;
  readonly #path: string;
  readonly #timer = setInterval(() => void this.#sweep(), TOUCH_MS).unref();
  #count = 0;

  constructor(cacheDir: string) {
    this.#parent = resolve(cacheDir, 'served');
    this.#path = join(this.#parent, newProcessFolderName());
    void this.#sweep();
  }

  /** A path inside it that has never been used. */
  newPath(): string {
    return join(this.#path, String(++this.#count));
  }

  remove(): Promise<void> {
    clearInterval(this.#timer);
    return removeFolder(this.#path);
  }

  /** Marks this folder as in use, and removes those of servers that were killed. */
  async #sweep(): Promise<void> {
    const now = new Date();
    await utimes(this.#path, now, now).catch(() => undefined);
    for (const name of await readdir(this.#parent).catch(() => [])) {
      const path = join(this.#parent, name);
      if (path !== this.#path && isAbandoned(path, ABANDONED_MS)) await removeFolder(path);
    }
  }
}
