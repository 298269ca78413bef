import { offsetIn } from '../index/postings.js';
import type { Query, QueryTerm } from './query.js';

/** A term of the query that a document holds, with what it earns there. */
export interface Match {
  term: QueryTerm;
  fields: number;
  score: number;
}

export const scoreOf = (matches: Match[]): number => matches.reduce((sum, { score }) => sum + score, 0);

function matchesAmong(terms: QueryTerm[], document: number): Match[] {
  const matches: Match[] = [];
  for (const term of terms) {
    const { way, factor, postings } = term;
    // Pairs and characters only add to the matches of words.
    const at = way === 'pair' || way === 'character' ? -1 : offsetIn(postings, document);
    if (at >= 0) matches.push({ term, fields: postings.fields[at]!, score: factor * postings.weights[at]! });
  }
  return matches;
}

/** The matches of the query's words in one document. */
export function matchesOf(document: number, { terms, guesses }: Query): Match[] {
  const matches = matchesAmong(terms, document);
  for (const alternatives of guesses) {
    const [best] = matchesAmong(alternatives, document).sort((a, b) => b.score - a.score);
    if (best) matches.push(best);
  }
  // Chinese and its translation are the same words, which must not be counted twice.
  const scoreBy = (way: QueryTerm['way']) => scoreOf(matches.filter(({ term }) => term.way === way));
  if (!matches.some(({ term }) => term.way === 'translation')) return matches;
  const weaker = scoreBy('translation') > scoreBy('cjk') ? 'cjk' : 'translation';
  return matches.filter(({ term }) => term.way !== weaker);
}
