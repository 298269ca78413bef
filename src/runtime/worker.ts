import { once } from 'node:events';
import { parentPort, Worker, type ResourceLimits } from 'node:worker_threads';
import PQueue from 'p-queue';

type Jobs = Record<string, (...input: never[]) => unknown>;

export interface ThreadOptions {
  resourceLimits?: ResourceLimits;
  /** The thread ends after this long without a job, and the next job starts another. */
  idleMs: number;
  /** A job that takes longer ends the thread, and rejects with the code `ABORT_ERR`. */
  timeLimitMs?: number;
}

/** A thread cannot load TypeScript, so where tests run the source, it runs the build. */
function compiled(file: URL): URL {
  return import.meta.url.endsWith('.ts') ? new URL(file.href.replace(/^(.*)\/src\//, '$1/dist/')) : file;
}

/** Runs the jobs that `file` offers through `serveJobs`, one at a time, in a thread that starts at the first. */
export class JobThread<Offered extends Jobs> {
  readonly #oneAtATime = new PQueue({ concurrency: 1 });
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(
    private readonly file: URL,
    private readonly options: ThreadOptions,
  ) {}

  /** Rejects with what the job threw, which also ends the thread. */
  run<Job extends keyof Offered>(
    job: Job,
    ...input: Parameters<Offered[Job]>
  ): Promise<Awaited<ReturnType<Offered[Job]>>> {
    const { idleMs, timeLimitMs } = this.options;
    return this.#oneAtATime.add<never>(async () => {
      if (this.#isClosed) throw new Error('The thread is closed.');
      clearTimeout(this.#idleTimer);
      const worker = (this.#worker ??= this.#start());
      worker.ref();
      worker.postMessage({ job, input });
      try {
        const signal = timeLimitMs === undefined ? undefined : AbortSignal.timeout(timeLimitMs);
        return (await once(worker, 'message', { signal }))[0] as never;
      } catch (error) {
        void this.#stop();
        throw error;
      } finally {
        worker.unref();
        this.#idleTimer = setTimeout(() => void this.#stop(), idleMs).unref();
      }
    });
  }

  /** Ends the thread for good. Jobs that are under way or waiting reject. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#stop();
  }

  #start(): Worker {
    // The parent's flags are not inherited: some, such as --input-type, stop a worker from loading a file.
    const worker = new Worker(compiled(this.file), { execArgv: [], resourceLimits: this.options.resourceLimits });
    // An error that comes after its job was given up would otherwise end the process.
    worker.on('error', () => undefined);
    return worker.on('exit', (code) => {
      if (this.#worker === worker) this.#worker = undefined;
      worker.emit('error', new Error(`The thread exited with code ${code}.`));
    });
  }

  async #stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}

/**
 * The other end of a `JobThread`. Results are copied and not moved, because a buffer that outlives the thread keeps
 * the allocator from giving the thread's memory back.
 */
export function serveJobs(jobs: Jobs): void {
  parentPort!.on('message', ({ job, input }: { job: string; input: never[] }) => {
    // Left unhandled, a rejection ends the thread with that error, as a throw does.
    void Promise.resolve(jobs[job]!(...input)).then((result) => parentPort!.postMessage(result));
  });
}
