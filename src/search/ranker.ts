import { buildSegment } from './index/build.js';
import { Corpus } from './index/corpus.js';
import type { SearchDocument } from './index/fields.js';
import { rank, type Ranking, type RankOptions } from './query/ranking.js';

export type { SearchDocument };

/** The `position` of each hit is its place among the documents. */
export type Ranker = (query: string, options: RankOptions) => Promise<Ranking>;

/** Ranks a fixed list of documents, for commands. It indexes them at once and on this thread, which a server must not. */
export function rankerOf(documents: readonly SearchDocument[]): Ranker {
  const segment = buildSegment(documents);
  const corpus = new Corpus(documents.map((_, document) => ({ segment, document })));
  return (query, options) => rank(corpus, query, options);
}
