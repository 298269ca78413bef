import { nameTerm } from './query.js';
import { queryTerms, type WeightedTerms } from './query-terms.js';
import { Vocabulary, type VocabularyData } from './vocabulary.js';

export interface SearchDocument {
  name: string;
  description: string;
  body: string;
}

/** Weights are whole steps in 16 bits. That holds 256 points, and a term among a billion documents earns about 200. */
export const STEPS_IN_A_POINT = 256;

/** A whole index as typed arrays, which move between threads without being copied. */
export interface IndexData {
  documentCount: number;
  vocabulary: VocabularyData;
  /** The postings of term `n` run from `starts[n]` to `starts[n + 1]` in `documents` and `weights`. */
  starts: Uint32Array<ArrayBuffer>;
  documents: Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;
  weights: Uint16Array<ArrayBuffer>;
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
    const scores = this.score(query);
    const hits: Hit[] = [];
    let total = 0;
    let scoreToBeat = 0;
    for (let document = 0; document < scores.length; document++) {
      const score = scores[document]!;
      if (score === 0 || (accept && !accept(document))) continue;
      total++;
      if (score <= scoreToBeat) continue;
      hits.push({ document, score });
      // Cutting back now and then avoids sorting every match for the sake of a few.
      if (hits.length > 2 * limit) scoreToBeat = keepBest(hits, limit).at(-1)?.score ?? Infinity;
    }
    return { hits: keepBest(hits, limit), total };
  }

  /** A score for every document: positive if it matches, and otherwise zero. */
  private score(query: string): Float64Array {
    const { words, cjk, glosses } = queryTerms(query);
    const scores = new Float64Array(this.data.documentCount);
    if (cjk.size > 0) {
      // Both readings are of the same words, so a document gets the better one. Their sum would favour bilingual ones.
      const translated = new Float64Array(scores.length);
      this.addTerms(scores, cjk);
      this.addTerms(translated, glosses);
      for (let at = 0; at < scores.length; at++) if (translated[at]! > scores[at]!) scores[at] = translated[at]!;
    }
    this.addTerms(scores, words);

    const name = nameTerm(query);
    if (this.vocabulary.find(name) >= 0) {
      const best = scores.reduce((a, b) => Math.max(a, b));
      this.addTerms(scores, new Map([[name, best + 1]]));
    }
    return scores;
  }

  private addTerms(scores: Float64Array, terms: WeightedTerms): void {
    const { starts, documents, weights } = this.data;
    for (const [term, factor] of terms) {
      const number = this.vocabulary.find(term);
      if (number < 0) continue;
      const end = starts[number + 1]!;
      const perStep = factor / STEPS_IN_A_POINT;
      for (let at = starts[number]!; at < end; at++) scores[documents[at]!]! += perStep * weights[at]!;
    }
  }
}

function keepBest(hits: Hit[], limit: number): Hit[] {
  hits.sort((a, b) => b.score - a.score || a.document - b.document).splice(limit);
  return hits;
}
