import { serveJobs } from '../runtime/worker.js';
import { buildSegment } from './build.js';
import { mergeSegments } from './merge.js';

const jobs = { buildSegment, mergeSegments };
export type IndexJobs = typeof jobs;

serveJobs(jobs);
