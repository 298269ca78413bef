import { nameTerm } from './query.js';
import { tokenize } from './tokens.js';
import { Vocabulary, type VocabularyData } from './vocabulary.js';

export interface SearchDocument {
  name: string;
  description: string;
  body: string;
}

/** A whole index as typed arrays, which move between threads without being copied. */
export interface IndexData {
  documentCount: number;
  vocabulary: VocabularyData;
  /** The postings of term `n` run from `starts[n]` to `starts[n + 1]` in `documents` and `weights`. */
  starts: Uint32Array<ArrayBuffer>;
  documents: Uint32Array<ArrayBuffer>;
  weights: Float32Array<ArrayBuffer>;
}

interface Hit {
  document: number;
  score: number;
}

interface RankOptions {
  limit: number;
  /** Documents that this rejects are neither returned nor counted. */
  accept?: (document: number) => boolean;
}

export class SearchIndex {
  private readonly vocabulary: Vocabulary;

  constructor(private readonly data: IndexData) {
    this.vocabulary = new Vocabulary(data.vocabulary);
  }

  /** The best `limit` documents, and how many match at all. Ties go to the lower document number. */
  rank(query: string, { limit, accept }: RankOptions): { hits: Hit[]; total: number } {
    const scores = new Float64Array(this.data.documentCount);
    const repeats = new Map<string, number>();
    for (const term of tokenize(query)) repeats.set(term, (repeats.get(term) ?? 0) + 1);
    for (const [term, count] of repeats) this.addTerm(scores, term, (9 * count) / (count + 8));
    this.addTerm(scores, nameTerm(query), 1 + scores.reduce((a, b) => Math.max(a, b), 0));

    const hits: Hit[] = [];
    scores.forEach((score, document) => {
      if (score > 0 && (accept?.(document) ?? true)) hits.push({ document, score });
    });
    return { hits: hits.sort((a, b) => b.score - a.score).slice(0, limit), total: hits.length };
  }

  private addTerm(scores: Float64Array, term: string, factor: number): void {
    const { starts, documents, weights } = this.data;
    const number = this.vocabulary.find(term);
    if (number < 0) return;
    for (let at = starts[number]!; at < starts[number + 1]!; at++) scores[documents[at]!]! += factor * weights[at]!;
  }
}
