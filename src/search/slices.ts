import { pace } from '../runtime/pace.js';

const SLICE_MS = 2;
const ITEMS_IN_A_STEP = 8;

/** Work that yields wherever it may be paused, and yields a promise where it must wait for one. */
export type Steps<Result = void> = Generator<Promise<unknown> | undefined, Result, void>;

/**
 * Lets other requests in whenever the work has taken a while. Short work runs in one go: with `await` at each step,
 * searches that arrive together would take turns, and all their scores would outlive the cheap collections.
 */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (let sliceEnd = performance.now() + SLICE_MS; ;) {
    const { done, value } = steps.next();
    if (done) return value;
    if (!value && performance.now() < sliceEnd) continue;
    await (value ?? pace());
    sliceEnd = performance.now() + SLICE_MS;
  }
}

export function* forEachInSteps<Item>(items: readonly Item[], visit: (item: Item, at: number) => void): Steps {
  for (let at = 0; at < items.length; at++) {
    visit(items[at]!, at);
    if (at % ITEMS_IN_A_STEP === ITEMS_IN_A_STEP - 1) yield;
  }
}

export function* waitFor<Value>(promise: Promise<Value>): Steps<Value> {
  let value: Value;
  yield promise.then((given) => (value = given));
  return value!;
}
