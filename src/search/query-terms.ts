import { glossesOf } from './glossary.js';
import { isCjk, termOf, tokenize, wordPairs } from './tokens.js';

/** Terms, each with the factor by which its postings count. */
export type WeightedTerms = Map<string, number>;

interface QueryTerms {
  /** Words and word pairs of scripts that have spaces. */
  words: WeightedTerms;
  cjk: WeightedTerms;
  /** The Chinese among `cjk`, put into English. */
  glosses: WeightedTerms;
}

/** A pair's two words have scored already, so it only adds to them. */
const PAIR_WEIGHT = 0.3;
/** BM25's k3: the repeats in a long task show what it is about, with diminishing returns. */
const REPEAT_SATURATION = 8;

export function queryTerms(query: string): QueryTerms {
  const terms = tokenize(query).map(termOf);
  const words = weighRepeats(terms.filter((term) => !isCjk(term)));
  for (const [pair, weight] of weighRepeats(wordPairs(terms))) words.set(pair, PAIR_WEIGHT * weight);
  const cjk = weighRepeats(terms.filter(isCjk));

  const glosses: WeightedTerms = new Map();
  for (const alternatives of cjk.size > 0 ? glossesOf(query) : []) {
    // A vector of unit length, so that a word with many meanings is no louder than a word with one.
    const weight = 1 / Math.sqrt(alternatives.length);
    for (const term of alternatives) glosses.set(term, (glosses.get(term) ?? 0) + weight);
  }
  return { words, cjk, glosses };
}

function weighRepeats(terms: string[]): WeightedTerms {
  const weights: WeightedTerms = new Map();
  for (const term of terms) weights.set(term, (weights.get(term) ?? 0) + 1);
  for (const [term, count] of weights)
    weights.set(term, ((REPEAT_SATURATION + 1) * count) / (REPEAT_SATURATION + count));
  return weights;
}
