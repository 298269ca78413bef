import type { Corpus } from './corpus.js';
import { forEachHolder } from './postings.js';
import type { Probe, Query } from './query.js';
import { forEachInSteps, type Steps } from './slices.js';

/** A probe that a document answers, with what it earns there. */
export interface Match {
  probe: Probe;
  fields: number;
  score: number;
}

export const scoreOf = (matches: Match[]): number => matches.reduce((sum, { score }) => sum + score, 0);

/** For each of a few documents, the matches of the query's words. Pairs and characters only add to those. */
export function* matchesOf(documents: number[], { probes, guesses }: Query, corpus: Corpus): Steps<Match[][]> {
  const lookUp = (probe: Probe, into: Match[][]) =>
    forEachHolder(documents, corpus.postings(probe.term), (number, fields, weight) => {
      into[number]!.push({ probe, fields, score: probe.factor * weight });
    });
  const matches = documents.map((): Match[] => []);
  yield* forEachInSteps(probes, (probe) => {
    if (probe.way !== 'pair' && probe.way !== 'character') lookUp(probe, matches);
  });
  for (const alternatives of guesses) {
    const found = documents.map((): Match[] => []);
    for (const probe of alternatives) lookUp(probe, found);
    found.forEach((rivals, number) => matches[number]!.push(...rivals.sort((a, b) => b.score - a.score).slice(0, 1)));
  }
  return probes.some(({ way }) => way === 'translation') ? matches.map(withOneReading) : matches;
}

/** Chinese and its translation are the same words, which must not be counted twice. */
function withOneReading(matches: Match[]): Match[] {
  const scoreBy = (way: Probe['way']) => scoreOf(matches.filter(({ probe }) => probe.way === way));
  const weaker = scoreBy('translation') > scoreBy('cjk') ? 'cjk' : 'translation';
  return matches.filter(({ probe }) => probe.way !== weaker);
}
