import { parentPort } from 'node:worker_threads';
import { IndexBuilder } from './build.js';
import type { SearchDocument } from './ranking.js';

const port = parentPort!;
const builder = new IndexBuilder();

// Each batch is acknowledged once it is indexed. `null` ends the input and is answered with the index.
port.on('message', (batch: SearchDocument[] | null) => {
  if (batch) {
    for (const document of batch) builder.add(document);
    port.postMessage(null);
    return;
  }
  const data = builder.finish();
  const { units, offsets, slots } = data.vocabulary;
  const arrays = [units, offsets, slots, data.starts, data.documents, data.weights];
  port.postMessage(
    data,
    arrays.map((array) => array.buffer),
  );
});
