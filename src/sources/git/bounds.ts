import { availableParallelism } from 'node:os';
import { Places } from './places.js';

// Processes and the main thread belong to the whole program, so these hold across all sources and catalogs.

/** On a single core, each busy git process takes as much of it as the server gets. */
const BUSY_AT_ONCE = availableParallelism() > 1 ? 3 : 2;

/** A fetch that stays silent here while others wait starts again among the slow ones. */
export const FETCHES = new Places(16, 2000);
export const SLOW_FETCHES = new Places(8, 10_000);
/** Fetches use the processor as they begin, and then mostly wait for their remote. */
export const STARTING_FETCHES = new Places(BUSY_AT_ONCE, 150);
/** Scans, checks of a clone, and passes over a history. */
export const LOCAL_WORK = new Places(BUSY_AT_ONCE, 1000);
export const COLLECTIONS = new Places(1, 60_000);
/** The processes that answer for small objects. A source that is being read has two. */
export const BATCHES = new Places(128, 20);
/** The processes that each give one large file. */
export const STREAMS = new Places(48, 500);
