import parcel, { type AsyncSubscription, type SubscribeCallback } from '@parcel/watcher';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../contract/errors.js';

const OPTIONS: parcel.Options = {
  ignore: ['**/.git', '**/.git/**', '**/node_modules', '**/node_modules/**'],
  // Left to choose, the library first tries to start Watchman.
  ...(process.platform === 'linux' && { backend: 'inotify' }),
};
const SMALL_FOLDER = fileURLToPath(new URL('.', import.meta.url));
const FOLDER_VANISHED = /No such file or directory|Not a directory/;

export interface Subscriber {
  hear: SubscribeCallback;
  /** The watch has ended or could not begin, and another try may work. */
  lost(): void;
  failed(reason: string): void;
}

const active = new Map<Subscriber, AsyncSubscription>();
let lastStep: Promise<unknown> = Promise.resolve();

async function end(subscriber: Subscriber): Promise<boolean> {
  const subscription = active.get(subscriber);
  active.delete(subscriber);
  try {
    await subscription?.unsubscribe();
    return true;
  } catch {
    return false;
  }
}

/**
 * A watch that meets a vanished folder as it begins or ends leaves its picture of the tree behind, and the
 * library gives that picture to every later watch of the path. It forgets only when the process's last
 * watch ends cleanly.
 */
async function resetLibrary(): Promise<void> {
  for (const other of [...active.keys()]) {
    await end(other);
    other.lost();
  }
  await parcel
    .subscribe(SMALL_FOLDER, () => undefined, OPTIONS)
    .then((last) => last.unsubscribe())
    .catch(() => undefined);
}

async function replace(subscriber: Subscriber, root: string | undefined): Promise<void> {
  if (!(await end(subscriber))) await resetLibrary();
  if (root === undefined) return;
  try {
    active.set(subscriber, await parcel.subscribe(root, subscriber.hear, OPTIONS));
  } catch (error) {
    if (!FOLDER_VANISHED.test(messageOf(error))) return subscriber.failed(messageOf(error));
    await resetLibrary();
    subscriber.lost();
  }
}

/** Ends the subscriber's watch, and begins a new one unless `root` is undefined. It never rejects. */
export function resubscribe(subscriber: Subscriber, root: string | undefined): Promise<void> {
  const step = lastStep.then(() => replace(subscriber, root));
  lastStep = step;
  return step;
}
