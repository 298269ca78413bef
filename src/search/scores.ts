import type { Corpus } from './corpus.js';
import { IN, IN_ANY } from './fields.js';
import { forEachPosting } from './postings.js';
import type { Probe, Query } from './query.js';
import { forEachInSteps, type Steps } from './slices.js';
import { Tally } from './tally.js';

/** Chinese and its translation are the same words, and their full sum would favour bilingual documents. */
const WEAKER_READING = 0.5;

/** A score for every document: positive if it matches, and otherwise zero. */
export function* scoreAll({ probes, guesses }: Query, corpus: Corpus): Steps<Float64Array> {
  const words = new Tally(corpus.size);
  const readings: Partial<Record<Probe['way'], Tally>> = {};
  yield* forEachInSteps(probes, ({ way, term, factor }) => {
    const into = way === 'word' || way === 'pair' ? words : (readings[way] ??= new Tally(corpus.size));
    into.add(corpus.postings(term), factor);
  });
  const scores = words.scores();
  const [characters, translations] = [readings.character?.scores(), readings.translation?.scores()];
  readings.cjk?.scores().forEach((byTerms, at) => {
    // Shared characters alone are no match.
    const original = byTerms && byTerms + (characters?.[at] ?? 0);
    const translated = translations?.[at] ?? 0;
    scores[at]! += Math.max(original, translated) + WEAKER_READING * Math.min(original, translated);
  });

  for (const alternatives of guesses) addBest(scores, alternatives, IN_ANY, corpus);
  return scores;
}

/** Raises the documents that have a score and whose names hold the query's words as they are spelled. */
export function favourNames(scores: Float64Array, { nameParts }: Query, corpus: Corpus): void {
  const gains = new Float64Array(scores.length);
  for (const alternatives of nameParts) addBest(gains, alternatives, IN.name, corpus);
  for (let at = 0; at < scores.length; at++) if (scores[at]) scores[at]! += gains[at]!;
}

function addBest(scores: Float64Array, alternatives: Probe[], inFields: number, corpus: Corpus): void {
  const best = new Float64Array(scores.length);
  for (const { term, factor } of alternatives) {
    forEachPosting(corpus.postings(term), (document, fields, weight) => {
      if (fields & inFields) best[document] = Math.max(best[document]!, factor * weight);
    });
  }
  for (let at = 0; at < scores.length; at++) scores[at]! += best[at]!;
}
