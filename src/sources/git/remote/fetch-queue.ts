import { GitFailure } from '../../../git/errors.js';
import { FETCHES, SLOW_FETCHES, takeTurn, URGENT, whenInTheWay, workInTurn } from '../../../git/queues.js';

/** How long a fetch may be silent while others wait for its turn. */
const [PATIENCE_MS, SLOW_PATIENCE_MS] = [2000, 10_000];
/** A fetch keeps a core busy as it begins, and then mostly waits for its remote. */
const BUSY_MS = 150;

// Fair queueing: fetches run in the order of their rounds, and each host has one fetch in a round.
let currentRound = 0;
const lastRoundOfHosts = new Map<string, number>();

/** `signal` stops the work, and `onLife` is to be called whenever the remote is heard from. */
export type RemoteWork<Result> = (signal: AbortSignal, onLife: () => void) => Promise<Result>;

/**
 * Gives one remote its turns among all the sources' fetches. One that hangs while others wait starts again in the
 * queue of slow ones, and stays there until it answers.
 */
export class FetchQueue {
  #isSlow = false;

  constructor(
    private readonly host: string,
    private readonly signal: AbortSignal,
    private readonly isAwaited: () => boolean,
  ) {}

  add<Result>(work: RemoteWork<Result>): Promise<Result> {
    if (this.isAwaited()) return this.#run(work, undefined);
    const round = Math.max(currentRound, lastRoundOfHosts.get(this.host) ?? 0) + 1;
    lastRoundOfHosts.set(this.host, round);
    return this.#run(work, round);
  }

  /** What somebody waits for has no `round`, and goes first. */
  async #run<Result>(work: RemoteWork<Result>, round: number | undefined): Promise<Result> {
    const [signal, wasSlow] = [this.signal, this.#isSlow];
    const queue = wasSlow ? SLOW_FETCHES : FETCHES;
    const endTurn = await takeTurn(queue, { signal, priority: round ? -round : URGENT });
    currentRound = Math.max(currentRound, round ?? 0);
    const gaveWay = new AbortController();
    let silence: NodeJS.Timeout | undefined;
    const begin = () => {
      silence = whenInTheWay(queue, wasSlow ? SLOW_PATIENCE_MS : PATIENCE_MS, () => gaveWay.abort());
      return work(gaveWay.signal, () => silence!.refresh());
    };
    try {
      this.#isSlow = false;
      return await workInTurn({ signal, priority: round ? 0 : URGENT }, begin, BUSY_MS);
    } catch (error) {
      this.#isSlow = gaveWay.signal.aborted || (error instanceof GitFailure && error.kind === 'timed-out');
      if (!gaveWay.signal.aborted) throw error;
    } finally {
      clearInterval(silence);
      endTurn();
    }
    if (wasSlow) throw new GitFailure('fetch', 'timed out: no answer while others waited', 'timed-out');
    return this.#run(work, round);
  }
}
