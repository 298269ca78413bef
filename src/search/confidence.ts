import { WEIGHTS } from './confidence-weights.js';
import type { Corpus } from './corpus.js';
import { IN, IN_ENTRY } from './fields.js';
import { scoreOf, type Match } from './matches.js';
import type { Query } from './query.js';
import { forEachInSteps, type Steps } from './slices.js';
import { rarity } from './weights.js';

/** How many of the leading results are looked at to judge whether any skill fits. */
export const JUDGED = 3;

/** Where an author says what a skill is about. Examples are requests, and so full of everyday words. */
const IN_SUBJECT = IN_ENTRY | IN.hints;

export type Features = ReturnType<typeof featuresOf> extends Steps<infer Found> ? Found : never;

const isGuess = ({ probe: { way } }: Match) => way === 'slip' || way === 'prefix';

/** How many of the query's words are found in the right fields. A word with many translations counts for less. */
function wordsFound(matches: Match[], isRight: (fields: number) => unknown): number {
  let words = 0;
  // The translations of a word follow one another.
  let translated: string | undefined;
  for (const { probe, fields } of matches) {
    if (!isRight(fields)) continue;
    if (probe.way !== 'translation') words += probe.way === 'cjk' ? 0.5 : 1;
    else if (probe.word !== translated) [translated, words] = [probe.word, words + probe.factor];
  }
  return words;
}

/** The share of the query's words that are in the subject of some skill, as they are or as they are taken to mean. */
function* familiarShare({ probes, guesses }: Query, corpus: Corpus): Steps<number> {
  const isInSubject = (term: string) => (corpus.postings(term).heldIn & IN_SUBJECT) !== 0;
  const words = new Map<string, boolean>();
  yield* forEachInSteps(probes, ({ way, word, term }) => {
    if (way === 'word') words.set(word, isInSubject(term));
    // Most CJK terms straddle two words, so the dictionary's words are counted in their place.
    if (way === 'translation') words.set(word, (words.get(word) ?? isInSubject(word)) || isInSubject(term));
  });
  for (const alternatives of guesses)
    for (const { word, term } of alternatives) words.set(word, words.get(word)! || isInSubject(term));
  return words.size === 0 ? 0.5 : [...words.values()].filter(Boolean).length / words.size;
}

/** What tells a request that some skill fits from one that none does. `leaders` has the matches of the best few. */
export function* featuresOf(query: Query, corpus: Corpus, leaders: Match[][], best: number) {
  const { length, stopShare } = query;
  const first = leaders[0]!;
  const found = (isRight: (fields: number) => unknown) =>
    Math.max(...leaders.map((matches) => wordsFound(matches, isRight)));
  // Scores grow with the size of the catalog, as the rarity of a word that one skill holds does.
  const unit = rarity(1, corpus.size);
  return {
    constant: 1,
    score: Math.log1p(best / unit),
    bestWordScore: Math.log1p(first.reduce((most, { score }) => Math.max(most, score), 0) / unit),
    catalogSize: Math.log(Math.log(corpus.size + 2)),
    length: Math.log1p(length),
    brevity: 1 / Math.sqrt(Math.max(1, length)),
    stopShare,
    familiarShare: yield* familiarShare(query, corpus),
    inSubject: Math.log1p(found((fields) => fields & IN_SUBJECT)),
    inSubjectAndBody: Math.log1p(found((fields) => fields & IN_SUBJECT && fields & IN.body)),
    inExamples: Math.log1p(found((fields) => fields & IN.examples)),
    shareInName: Math.min(1, found((fields) => fields & IN.name) / length),
    guessedShare: scoreOf(first.filter(isGuess)) / scoreOf(first),
  };
}

/** How likely it is that the leading result fits, by logistic regression. */
export function chanceOf(features: Features, weights: Features = WEIGHTS): number {
  let logOdds = 0;
  for (const feature of Object.keys(weights) as (keyof Features)[]) logOdds += weights[feature] * features[feature];
  return 1 / (1 + Math.exp(-logOdds));
}

/**
 * The confidence of a result with this share of the leader's score, in whole hundredths. A close second keeps nearly
 * all of the leader's, and one with under three tenths of the score is always weak. 1 is kept for an exact name.
 */
export function confidenceAt(chance: number, shareOfBest: number): number {
  return Math.min(99, Math.max(1, Math.floor(100 * chance * (1 - (1 - shareOfBest) ** 2)))) / 100;
}
