import { parentPort } from 'node:worker_threads';
import { diffFiles } from './line-diff.js';
import { renderMarkdown } from './markdown.js';

const jobs = { renderMarkdown, diffFiles };
export type Jobs = typeof jobs;

parentPort!.on('message', ({ job, input }: { job: keyof Jobs; input: unknown[] }) =>
  parentPort!.postMessage(Reflect.apply(jobs[job], undefined, input)),
);
