import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';

// Starting a process holds the main thread, the longer the more memory this one has. So starts are spaced out.

/** Time for a request to take several steps, each of which would otherwise wait for one more start. */
const GAP_MS = 3;
/** Time for a read that had to start its own processes to end. */
const LULL_MS = 100;
/** So that reads of ever more sources cannot stop the polls. */
const LULL_EVERY_MS = 500;

type Start = () => ChildProcessWithoutNullStreams;

function lineOfStarts(beforeEach?: () => Promise<void>) {
  let nextTurn: Promise<void> = Promise.resolve();
  return (start: Start) => {
    const started = nextTurn.then(beforeEach).then(start);
    nextTurn = started.then(
      () => delay(GAP_MS),
      () => undefined,
    );
    return started;
  };
}

let lull: { since: number; end?: Promise<void> } = { since: -Infinity };
let lastBackgroundStart = -Infinity;

const amongCallers = lineOfStarts();

export const startInBackground = lineOfStarts(async () => {
  await lull.end;
  lastBackgroundStart = performance.now();
});

/** A caller who waits for an object does not stand behind the fetches and scans of every other source. */
export function startForCaller(start: Start): Promise<ChildProcessWithoutNullStreams> {
  const now = performance.now();
  const isBackgroundBusy = now - lastBackgroundStart < LULL_MS;
  if (isBackgroundBusy && now - lull.since > LULL_EVERY_MS) lull = { since: now, end: delay(LULL_MS) };
  return amongCallers(start);
}
