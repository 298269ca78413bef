import { CONFIDENT } from '../../contract/api.js';
import { pace } from '../../runtime/pace.js';
import type { Corpus } from '../index/corpus.js';
import { idf } from '../index/postings.js';
import { chanceOf, evidenceOf, JUDGED, type Evidence } from './confidence.js';
import { matchesOf } from './matches.js';
import { readQuery, type Query } from './query.js';
import { favourNames, scoreAll, topOf, type Top } from './scores.js';

/** At this many words a turn is as likely to be a subject of its own as to refer back. */
const BRIEF_WORDS = 5;
/** What the earlier turns can add at most, in rare words: far more than a stray word of a follow-up earns. */
const MAX_CONTEXT_SCORE = 30;
const MIN_CONTEXT_WEIGHT = 0.02;

export interface TurnOptions {
  corpus: Corpus;
  /** How many top results are wanted. */
  limit: number;
  /** What each score is multiplied by, by position. 0 leaves a document out. */
  priors?: Float32Array;
  isExact: boolean;
}

/** What a turn, and those before it, make of each document. */
export interface Verdict {
  query: Query;
  scores: Float64Array;
  /** The part of `scores` that the turn earned by itself. */
  ownScores: Float64Array;
  top: Top;
  best: number;
  /** That the best document fits. */
  chance: number;
  evidence?: Evidence;
}

export async function judgeTurn(text: string, { corpus, limit, priors, isExact }: TurnOptions): Promise<Verdict> {
  const { positions, size } = corpus;
  const query = await readQuery(text, corpus, isExact);
  const priorOf = (document: number) => priors?.[positions[document]!] ?? 1;
  query.triggered = query.triggered.filter(priorOf);
  query.grouped = query.grouped.filter(priorOf);
  const scores = scoreAll(query, size);
  if (priors) for (let at = 0; at < size; at++) scores[at]! *= priors[positions[at]!]!;
  let top = topOf(scores, positions, Math.max(limit, JUDGED));
  const judged = top.documents.slice(0, JUDGED);
  const whole = new Set([...query.triggered, ...query.grouped]);
  const isJudged = query.length > 0 && judged.length + whole.size > 0;
  const matches = judged.map((document) => matchesOf(document, query));
  const evidence = isJudged ? evidenceOf(query, corpus, matches, scores[judged[0]!] ?? 0) : undefined;

  // Only now, since a word in some name says which skill is meant, and little of whether one is meant at all.
  if (query.nameParts.length > 0 || whole.size > 0) {
    favourNames(scores, query, priorOf);
    const lead = 1 + scores.reduce((a, b) => Math.max(a, b), 0);
    for (const document of whole) scores[document]! += lead * priorOf(document);
    top = topOf(scores, positions, limit);
  }
  const best = scores[top.documents[0]!] ?? 0;
  return { query, scores, ownScores: scores, top, best, chance: evidence ? chanceOf(evidence) : 0, evidence };
}

/** The earlier turns count so far as the last one is short and finds nothing that fits. */
export async function judgeTurns(turns: readonly string[], options: TurnOptions): Promise<Verdict> {
  const own = await judgeTurn(turns.at(-1)!, options);
  const brevity = 1 / (1 + (own.query.length / BRIEF_WORDS) ** 4);
  const weight = brevity * (1 - own.chance / CONFIDENT);
  if (turns.length === 1 || weight < MIN_CONTEXT_WEIGHT) return own;
  await pace();
  const earlier = await judgeTurns(turns.slice(0, -1), options);
  if (earlier.best === 0) return own;

  const { corpus, limit } = options;
  const scale = (weight * earlier.chance * MAX_CONTEXT_SCORE * idf(1, corpus.size)) / earlier.best;
  const scores = own.scores.map((score, document) => score + scale * earlier.scores[document]!);
  const top = topOf(scores, corpus.positions, limit);
  const first = top.documents[0]!;
  const best = scores[first]!;
  const ownShare = own.scores[first]! / best;
  const chance = Math.max(own.chance, ownShare * own.chance + (1 - ownShare) * brevity * earlier.chance);
  return { query: own.query, scores, ownScores: own.scores, top, best, chance };
}
