import { serveJobs } from '../../runtime/worker.js';
import { parseHints } from '../hints/parse.js';
import { buildSegment } from './build.js';
import { mergeSegments } from './merge.js';

const jobs = { buildSegment, mergeSegments, parseHints };
export type IndexJobs = typeof jobs;

serveJobs(jobs);
