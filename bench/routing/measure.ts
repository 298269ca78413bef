import type { SearchDocument } from '../../src/search/index/fields.js';
import type { Request } from './dataset.js';
import { judge } from './metrics.js';
import type { Ranker } from './rankers.js';

export type Measurement = Awaited<ReturnType<typeof measure>>;

export async function measure(ranker: Ranker, skills: SearchDocument[], requests: Request[]) {
  const { value: search, ...build } = cost(() => ranker.build(skills));
  // The first pass warms up the compiler and the caches.
  for (const { query } of requests) await search(query);
  const answers = [];
  for (const request of requests) {
    const start = performance.now();
    const found = await search(request.query);
    answers.push({ ...request, milliseconds: performance.now() - start, ...judge(found, request.relevant) });
  }
  return { ranker: ranker.name, skills: skills.length, build, answers };
}

/** The time that it takes to make a value, and the memory that the value keeps. */
function cost<T>(make: () => T): { value: T; seconds: number; megabytes: number } {
  const before = retainedBytes();
  const start = performance.now();
  const value = make();
  const seconds = (performance.now() - start) / 1000;
  return { value, seconds, megabytes: (retainedBytes() - before) / 1e6 };
}

function retainedBytes(): number {
  if (!globalThis.gc) throw new Error('Measuring memory needs node --expose-gc');
  // V8 keeps the subject of the last match, which may be a whole file.
  /./.test('.');
  // Twice, because the buffers that one collection frees are only sure to be subtracted by the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
