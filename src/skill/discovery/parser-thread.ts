import { serveJobs } from '../../runtime/worker.js';
import { PARSERS } from './parsers.js';

serveJobs(PARSERS);
