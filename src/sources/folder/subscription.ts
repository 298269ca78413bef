import parcel, { type AsyncSubscription, type SubscribeCallback } from '@parcel/watcher';
import { fileURLToPath } from 'node:url';
import PQueue from 'p-queue';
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
  /** The watch has begun anew, or failed to, and events before that may have been missed. */
  renewed(): void;
  /** The watch has ended or could not begin, and another try may work. */
  lost(): void;
  failed(reason: string): void;
}

const rootsBySubscriber = new Map<Subscriber, string>();
/** Subscribers to one folder share a watch, since the library would not walk it again while any other lasted. */
const watchesByRoot = new Map<string, AsyncSubscription>();
const steps = new PQueue({ concurrency: 1 });

function tell(root: string, act: (subscriber: Subscriber) => void): void {
  for (const [subscriber, watched] of rootsBySubscriber) if (watched === root) act(subscriber);
}

async function end(root: string): Promise<boolean> {
  const watch = watchesByRoot.get(root);
  watchesByRoot.delete(root);
  try {
    await watch?.unsubscribe();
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
  for (const root of [...watchesByRoot.keys()]) {
    await end(root);
    tell(root, (subscriber) => subscriber.lost());
  }
  await parcel
    .subscribe(SMALL_FOLDER, () => undefined, OPTIONS)
    .then((last) => last.unsubscribe())
    .catch(() => undefined);
}

async function begin(root: string): Promise<void> {
  try {
    const hear: SubscribeCallback = (error, events) => tell(root, (subscriber) => subscriber.hear(error, events));
    watchesByRoot.set(root, await parcel.subscribe(root, hear, OPTIONS));
  } catch (error) {
    const isPassing = FOLDER_VANISHED.test(messageOf(error));
    if (isPassing) await resetLibrary();
    tell(root, (subscriber) => (isPassing ? subscriber.lost() : subscriber.failed(messageOf(error))));
  }
  tell(root, (subscriber) => subscriber.renewed());
}

async function replace(subscriber: Subscriber, root: string | undefined): Promise<void> {
  if (root === undefined) rootsBySubscriber.delete(subscriber);
  else rootsBySubscriber.set(subscriber, root);
  const wanted = new Set(rootsBySubscriber.values());
  for (const watched of [...watchesByRoot.keys()])
    if ((watched === root || !wanted.has(watched)) && !(await end(watched))) await resetLibrary();
  if (root !== undefined) await begin(root);
}

/** Ends the subscriber's watch, and begins a new one unless `root` is undefined. It never rejects. */
export function resubscribe(subscriber: Subscriber, root: string | undefined): Promise<void> {
  return steps.add(() => replace(subscriber, root));
}
