import { Worker } from 'node:worker_threads';
import { adoptGlossary, hasGlossary } from './glossary.js';
import { SearchIndex, type SearchDocument } from './ranking.js';
import type { WorkerOptions, WorkerResult } from './worker.js';

// The same file from src/ and from dist/: a worker cannot load TypeScript.
const WORKER_FILE = new URL('../../dist/search/worker.js', import.meta.url);

/** Small enough that copying a batch to the worker does not hold up the calling thread. */
const BATCH_CHARACTERS = 256 * 1024;
const BATCH_DOCUMENTS = 256;

/** Builds in a thread of its own, which has ended by the time the promise settles. */
export async function buildIndexInWorker(
  documents: AsyncIterable<SearchDocument>,
  signal?: AbortSignal,
): Promise<SearchIndex> {
  signal?.throwIfAborted();
  const workerData: WorkerOptions = { withGlossary: !hasGlossary() };
  // The parent's flags are not inherited: some, such as --input-type, stop a worker from loading a file.
  const worker = new Worker(WORKER_FILE, { execArgv: [], workerData, resourceLimits: { maxYoungGenerationSizeMb: 8 } });
  const stop = new AbortController();
  const stopped = new Promise<void>((resolve) => stop.signal.addEventListener('abort', () => resolve()));
  const forwardAbort = () => stop.abort(signal?.reason);
  signal?.addEventListener('abort', forwardAbort);
  worker.on('error', (error) => stop.abort(error));
  worker.on('exit', (code) => stop.abort(new Error(`The index worker exited with code ${code}`)));

  try {
    // A race, because the documents may be stuck in a read that never returns.
    const result = await Promise.race([feed(worker, documents, stop.signal), stopped]);
    stop.signal.throwIfAborted();
    const { index, glossary } = result!;
    if (glossary) adoptGlossary(glossary);
    return new SearchIndex(index);
  } finally {
    signal?.removeEventListener('abort', forwardAbort);
    await worker.terminate();
  }
}

/** Reads one batch while the worker indexes the one before, and never gets further ahead than that. */
async function feed(
  worker: Worker,
  documents: AsyncIterable<SearchDocument>,
  stop: AbortSignal,
): Promise<WorkerResult> {
  let answered: (result: WorkerResult | null) => void = () => {};
  worker.on('message', (result: WorkerResult | null) => answered(result));
  stop.addEventListener('abort', () => answered(null));

  let answer = Promise.resolve<WorkerResult | null>(null);
  const send = async (message: SearchDocument[] | null) => {
    await answer;
    stop.throwIfAborted();
    answer = new Promise((resolve) => (answered = resolve));
    worker.postMessage(message);
  };

  let batch: SearchDocument[] = [];
  let characters = 0;
  for await (const { name, description, body } of documents) {
    stop.throwIfAborted();
    batch.push({ name, description, body });
    characters += name.length + description.length + body.length;
    if (characters < BATCH_CHARACTERS && batch.length < BATCH_DOCUMENTS) continue;
    await send(batch);
    batch = [];
    characters = 0;
  }
  await send(batch);
  await send(null);
  return (await answer)!;
}
