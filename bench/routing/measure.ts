import type { SearchDocument } from '../../src/search/ranking.js';
import type { Request } from './dataset.js';
import { judge } from './metrics.js';
import type { Ranker } from './rankers.js';

export type Measurement = ReturnType<typeof measure>;

export function measure(ranker: Ranker, skills: SearchDocument[], requests: Request[]) {
  const { value: search, ...build } = cost(() => ranker.build(skills));
  // The first pass gives the answers and warms up the compiler; the second is timed.
  const judged = requests.map((request) => {
    const found = search(request.query).map((skill) => skills[skill]!.name);
    return { ...request, ...judge(found, request.relevant) };
  });
  const answers = judged.map((answer) => {
    const start = performance.now();
    search(answer.query);
    return { ...answer, milliseconds: performance.now() - start };
  });
  return { ranker: ranker.name, skills: skills.length, build, answers };
}

/** The time that it takes to make a value, and the memory that the value keeps. */
export function cost<T>(make: () => T): { value: T; seconds: number; megabytes: number } {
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
