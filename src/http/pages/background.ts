import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Jobs } from './worker.js';

// The same file from src/ and from dist/: a worker cannot load TypeScript.
const WORKER_FILE = new URL('../../../dist/http/pages/worker.js', import.meta.url);
const TIME_LIMIT_MS = 5000;
const HEAP_LIMIT_MB = 192;
const IDLE_MS = 30_000;
const OVER_A_LIMIT = ['ABORT_ERR', 'ERR_WORKER_OUT_OF_MEMORY'];

const oneAtATime = pLimit(1);
let worker: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;

function startWorker(): Worker {
  const started = new Worker(WORKER_FILE, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB } });
  // An error that comes after its job was given up would otherwise end the process.
  started.on('error', () => undefined).unref();
  return started;
}

function stopWorker(): void {
  void worker?.terminate();
  worker = undefined;
}

/**
 * Runs a job in a thread of its own, since parsing or comparing awkward text can take seconds. Gives
 * undefined if it takes too much time or memory, or throws a `RangeError` at a limit of its own.
 */
export function inBackground<Job extends keyof Jobs>(
  job: Job,
  ...input: Parameters<Jobs[Job]>
): Promise<ReturnType<Jobs[Job]> | undefined> {
  return oneAtATime(async () => {
    clearTimeout(idleTimer);
    worker ??= startWorker();
    worker.postMessage({ job, input });
    try {
      return (await once(worker, 'message', { signal: AbortSignal.timeout(TIME_LIMIT_MS) }))[0] as never;
    } catch (error) {
      stopWorker();
      if (error instanceof RangeError || OVER_A_LIMIT.includes((error as NodeJS.ErrnoException).code ?? ''))
        return undefined;
      throw error;
    } finally {
      idleTimer = setTimeout(stopWorker, IDLE_MS).unref();
    }
  });
}
