import { IN, IN_ANY } from '../index/fields.js';
import type { Query, QueryTerm } from './query.js';

/** Chinese and its translation are the same words, and their full sum would favour bilingual documents. */
const WEAKER_READING = 0.5;

function add(scores: Float64Array, { factor, postings: { documents, weights, isDense } }: QueryTerm): void {
  const { length } = weights;
  if (isDense) for (let at = 0; at < length; at++) scores[at]! += factor * weights[at]!;
  else for (let at = 0; at < length; at++) scores[documents[at]!]! += factor * weights[at]!;
}

/** By document, the best of several terms that it holds in the right fields. */
function bestOf(alternatives: QueryTerm[], inFields: number): Map<number, number> {
  const best = new Map<number, number>();
  for (const { factor, postings } of alternatives) {
    postings.documents.forEach((document, place) => {
      const at = postings.isDense ? document : place;
      if (postings.fields[at]! & inFields)
        best.set(document, Math.max(best.get(document) ?? 0, factor * postings.weights[at]!));
    });
  }
  return best;
}

/** A score for each of `size` documents: positive if it matches, and otherwise zero. */
export function scoreAll({ terms, guesses }: Query, size: number): Float64Array {
  const scores = new Float64Array(size);
  const readings: Partial<Record<QueryTerm['way'], Float64Array>> = {};
  for (const term of terms)
    add(term.way === 'word' || term.way === 'pair' ? scores : (readings[term.way] ??= new Float64Array(size)), term);
  readings.cjk?.forEach((byTerms, at) => {
    // Shared characters alone are no match.
    const original = byTerms && byTerms + (readings.character?.[at] ?? 0);
    const translated = readings.translation?.[at] ?? 0;
    scores[at]! += Math.max(original, translated) + WEAKER_READING * Math.min(original, translated);
  });
  for (const alternatives of guesses)
    for (const [document, score] of bestOf(alternatives, IN_ANY)) scores[document]! += score;
  return scores;
}

/** Raises the documents that have a score and whose names hold the query's words as they are spelled. */
export function favourNames(scores: Float64Array, { nameParts }: Query, priorOf: (document: number) => number): void {
  for (const alternatives of nameParts)
    for (const [document, score] of bestOf(alternatives, IN.name))
      if (scores[document]) scores[document] += score * priorOf(document);
}

export interface Top {
  /** Best first. */
  documents: number[];
  /** How many documents have a score at all. */
  total: number;
}

/** The `limit` documents of the highest scores. Ties go to the lower of `positions`. */
export function topOf(scores: Float64Array, positions: Uint32Array, limit: number): Top {
  const documents: number[] = [];
  let total = 0;
  let scoreToReach = 0;
  for (let document = 0; document < scores.length; document++) {
    const score = scores[document]!;
    if (score === 0) continue;
    total++;
    if (score < scoreToReach) continue;
    let at = documents.length;
    for (; at > 0; at--) {
      const rival = documents[at - 1]!;
      if (scores[rival]! > score || (scores[rival] === score && positions[rival]! < positions[document]!)) break;
      documents[at] = rival;
    }
    documents[at] = document;
    if (documents.length <= limit) continue;
    documents.pop();
    scoreToReach = scores[documents[limit - 1]!]!;
  }
  return { documents, total };
}
