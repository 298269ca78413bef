export type { Finder } from './history/history-reader.js';
