import { availableParallelism } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import { within } from '../runtime/deadline.js';
import { closed } from './errors.js';

// Processes and the main thread belong to the whole program, so these queues hold across all sources and catalogs.

/** Starting a process holds the main thread, the longer the more memory this one has. */
const STARTS = new PQueue({ concurrency: 1 });
/** Work that keeps a core busy. On a single core, each such process takes as much of it as the server gets. */
const WORK = new PQueue({ concurrency: availableParallelism() > 1 ? 3 : 2 });
export const FETCHES = new PQueue({ concurrency: 16 });
/** For remotes that kept others waiting in `FETCHES`. */
export const SLOW_FETCHES = new PQueue({ concurrency: 8 });
/** The processes that answer for small objects. A source that is being read has two. */
export const READERS = new PQueue({ concurrency: 128 });
/** The processes that each give one large file. */
export const STREAMS = new PQueue({ concurrency: 48 });

/** The priority of what a caller waits for. Polls and scans have 0 or less. */
export const URGENT = 1_000_000;

/** Time for a request to take several steps, each of which would otherwise wait for one more start. */
const START_GAP_MS = 3;
const WORK_TURN_MS = 1000;

export interface Turn {
  /** Ends the wait. */
  signal: AbortSignal;
  priority?: number;
}

/** Waits for a turn in `queue`, and gives the function that ends it. */
export function takeTurn(queue: PQueue, { signal, priority = 0 }: Turn): Promise<() => void> {
  return new Promise((resolve, reject) => {
    queue.add(() => new Promise<void>((end) => resolve(end)), { signal, priority }).catch(() => reject(closed()));
  });
}

/**
 * Calls `giveWay` when the holder of a turn has been idle for `ms` while others wait, so that what hangs delays
 * them by that long at most. The holder refreshes the timer whenever it gets on, and clears it at its end.
 */
export function whenInTheWay(queue: PQueue, ms: number, giveWay: () => void): NodeJS.Timeout {
  return setInterval(() => queue.size > 0 && giveWay(), ms).unref();
}

/** Starts a process, with a pause after it in which requests are answered. */
export async function startInTurn<Child>(turn: Turn, start: () => Child): Promise<Child> {
  const end = await takeTurn(STARTS, turn);
  try {
    return start();
  } finally {
    void delay(START_GAP_MS).then(end);
  }
}

/** Runs work that keeps a core busy, a few at a time. What outlasts its turn goes on beside the next. */
export async function workInTurn<Result>(
  turn: Turn,
  work: () => Promise<Result>,
  turnMs = WORK_TURN_MS,
): Promise<Result> {
  const end = await takeTurn(WORK, turn);
  const result = Promise.resolve().then(work);
  within(turnMs, result).then(end, end);
  return result;
}
