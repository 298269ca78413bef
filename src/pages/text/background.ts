import { JobThread } from '../../runtime/worker.js';
import type { PageJobs } from './worker.js';

const OVER_A_LIMIT = ['ABORT_ERR', 'ERR_WORKER_OUT_OF_MEMORY'];

const thread = new JobThread<PageJobs>(new URL('./worker.js', import.meta.url), {
  resourceLimits: { maxOldGenerationSizeMb: 192 },
  idleMs: 30_000,
  timeLimitMs: 5000,
});

/**
 * Runs a job in a thread of its own, since parsing or comparing awkward text can take seconds. Gives
 * undefined if it takes too much time or memory, or throws a `RangeError` at a limit of its own.
 */
export function inBackground<Job extends keyof PageJobs>(
  job: Job,
  ...input: Parameters<PageJobs[Job]>
): Promise<ReturnType<PageJobs[Job]> | undefined> {
  return thread.run(job, ...input).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof RangeError || OVER_A_LIMIT.includes(error.code ?? '')) return undefined;
    throw error;
  });
}
