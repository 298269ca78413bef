import { parentPort, workerData } from 'node:worker_threads';
import { readGlossary, type GlossaryData } from './glossary.js';
import type { IndexData, SearchDocument } from './ranking.js';
import { TermCounts } from './term-counts.js';
import { weighPostings } from './weights.js';

export interface WorkerOptions {
  withGlossary: boolean;
}

export interface WorkerResult {
  index: IndexData;
  glossary?: GlossaryData;
}

const port = parentPort!;
const { withGlossary } = workerData as WorkerOptions;
// Read first, so that what it leaves behind is gone before the index is at its largest.
const glossary = withGlossary ? readGlossary() : undefined;
const counts = new TermCounts();

// Each batch is acknowledged once it is counted. `null` ends the input and is answered with the result.
port.on('message', (batch: SearchDocument[] | null) => {
  if (batch) {
    for (const document of batch) counts.add(document);
    port.postMessage(null);
  } else {
    const result: WorkerResult = { index: weighPostings(counts), glossary };
    port.postMessage(result, buffersIn(result));
  }
});

function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  return value instanceof Object ? Object.values(value).flatMap(buffersIn) : [];
}
