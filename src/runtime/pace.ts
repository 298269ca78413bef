import { setImmediate } from 'node:timers/promises';

// A request waits for up to one slice at each of its turns, so slices are short while little else goes on. They grow
// with the time that other work takes, or a busy server would never finish a scan.
const SLICE_MS = { least: 2, most: 10 };
const SHARE_OF_OTHER_WORK = 0.5;
/** A lasting load lengthens the slices. A collection of garbage must not, since requests are late enough after it. */
const WEIGHT_OF_LAST_PAUSE = 0.05;

let sliceMs = SLICE_MS.least;
let sliceEnd = 0;
let pause: Promise<void> | undefined;

async function letOthersRun(): Promise<void> {
  const pausedAt = performance.now();
  await setImmediate();
  const now = performance.now();
  const earned = Math.min(Math.max(SLICE_MS.least, (now - pausedAt) * SHARE_OF_OTHER_WORK), SLICE_MS.most);
  sliceMs += WEIGHT_OF_LAST_PAUSE * (earned - sliceMs);
  sliceEnd = now + sliceMs;
  pause = undefined;
}

/** Await this inside long work whose steps never leave the event loop, so that requests get their turn. */
export function pace(): Promise<void> | undefined {
  return performance.now() < sliceEnd ? undefined : (pause ??= letOthersRun());
}

export async function forEachPaced<Item>(items: Iterable<Item>, visit: (item: Item) => unknown): Promise<void> {
  for (const item of items) {
    const paused = pace();
    if (paused) await paused;
    visit(item);
  }
}

/** Visits a list, which may grow meanwhile, with at most `width` visits under way. */
export async function visitPaced<Item>(
  items: readonly Item[],
  width: number,
  visit: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  for (let start = 0; start < items.length;) {
    await pace();
    const first = start;
    const batch = items.slice(first, first + width);
    start += batch.length;
    await (batch.length === 1
      ? visit(batch[0]!, first)
      : Promise.all(batch.map((item, at) => visit(item, first + at))));
  }
}
