import { serveJobs } from '../../runtime/worker.js';
import { highlightLines } from './highlight.js';
import { diffFiles } from './line-diff.js';
import { renderMarkdown } from './markdown.js';
import { findEditedRenames } from './renames.js';

const jobs = { renderMarkdown, highlightLines, diffFiles, findEditedRenames };
export type PageJobs = typeof jobs;

serveJobs(jobs);
