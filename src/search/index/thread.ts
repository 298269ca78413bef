import { JobThread } from '../../runtime/worker.js';
import type { IndexJobs } from './worker.js';

export type IndexThread = JobThread<IndexJobs>;

export function indexThread(): IndexThread {
  // Under a low ceiling V8 collects early, and the thread stays at a fraction of it.
  const resourceLimits = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 256 };
  return new JobThread(new URL('./worker.js', import.meta.url), { resourceLimits, idleMs: 1000 });
}
