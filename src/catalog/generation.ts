export type { Snapshot as Generation } from './snapshot.js';
