import { pace } from '../runtime/pace.js';

const SLICE_MS = 2;
const ITEMS_BETWEEN_LOOKS = 8;

/** Of the steps that are running now. */
let sliceEnd = 0;

/** Work that yields when its slice is over, and yields a promise where it must wait for one. */
export type Steps<Result = void> = Generator<Promise<unknown> | undefined, Result, void>;

export const isSliceOver = (): boolean => performance.now() >= sliceEnd;

/**
 * Lets other requests in whenever the work has taken a while. Short work runs in one go: with `await` at each step,
 * searches that arrive together would take turns, and all their scores would outlive the cheap collections.
 */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    sliceEnd = performance.now() + SLICE_MS;
    const { done, value } = steps.next();
    if (done) return value;
    await (value ?? pace());
  }
}

export function* forEachInSteps<Item>(items: readonly Item[], visit: (item: Item, at: number) => void): Steps {
  for (let at = 0; at < items.length; at++) {
    visit(items[at]!, at);
    if (at % ITEMS_BETWEEN_LOOKS === 0 && isSliceOver()) yield;
  }
}

export function* waitFor<Value>(promise: Promise<Value>): Steps<Value> {
  let value: Value;
  yield promise.then((given) => (value = given));
  return value!;
}
