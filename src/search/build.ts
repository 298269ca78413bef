import { SearchIndex, type SearchDocument } from './ranking.js';
import { TermCounts } from './term-counts.js';
import { weighPostings } from './weights.js';

/** Builds on the calling thread. A server should use `buildIndexInWorker`. */
export function buildIndex(documents: Iterable<SearchDocument>): SearchIndex {
  const counts = new TermCounts();
  for (const document of documents) counts.add(document);
  return new SearchIndex(weighPostings(counts));
}
