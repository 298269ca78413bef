import { CONFIDENT } from '../contract/api.js';
import { chanceOf, featuresOf, JUDGED, type Features } from './confidence.js';
import type { Corpus } from './corpus.js';
import { leadersOf, type Leaders } from './leaders.js';
import { matchesOf } from './matches.js';
import { readQuery, type Query } from './query.js';
import { favourNames, scoreAll } from './scores.js';
import type { Steps } from './slices.js';
import { rarity } from './weights.js';

const MOST_TURNS = 16;
const MOST_CHARACTERS = 32_000;
/** At this many words a turn is as likely to be a subject of its own as to refer back. */
const BRIEF_WORDS = 5;
/** What the earlier turns can add at most, in rare words: far more than a stray word of a follow-up earns. */
const MOST_SAY = 30;
const LEAST_SAY = 0.02;

interface Setting {
  corpus: Corpus;
  /** How many leaders are wanted. */
  limit: number;
  /** By position. */
  accept?: (position: number) => boolean;
  isExact: boolean;
}

/** What a turn, and those before it, make of each document. */
export interface Verdict {
  query: Query;
  scores: Float64Array;
  /** The part of `scores` that the turn earned by itself. */
  ownScores: Float64Array;
  leaders: Leaders;
  best: number;
  /** That the best document fits. */
  chance: number;
  features?: Features;
}

/** The turns that are read, oldest first. The oldest of them may have lost its start. */
export function newestTurns(turns: readonly string[]): string[] {
  const kept: string[] = [];
  let room = MOST_CHARACTERS;
  for (let at = turns.length - 1; at >= 0 && room > 0 && kept.length < MOST_TURNS; at--) {
    kept.unshift(turns[at]!.slice(-room));
    room -= kept[0]!.length;
  }
  return kept;
}

export function* judgeTurn(text: string, { corpus, limit, accept, isExact }: Setting): Steps<Verdict> {
  const query = yield* readQuery(text, corpus, isExact);
  const scores = yield* scoreAll(query, corpus);
  if (accept)
    for (let at = 0; at < scores.length; at++) if (scores[at] && !accept(corpus.positions[at]!)) scores[at] = 0;
  let leaders = leadersOf(scores, corpus.positions, Math.max(limit, JUDGED));
  const judged = leaders.documents.slice(0, JUDGED);
  if (judged.length === 0) return { query, scores, ownScores: scores, leaders, best: 0, chance: 0 };
  const features = yield* featuresOf(query, corpus, yield* matchesOf(judged, query, corpus), scores[judged[0]!]!);
  // Only now, since a word in some name says which skill is meant, and little of whether one is meant at all.
  if (query.nameParts.length > 0) {
    favourNames(scores, query, corpus);
    leaders = leadersOf(scores, corpus.positions, limit);
  }
  const best = scores[leaders.documents[0]!]!;
  return { query, scores, ownScores: scores, leaders, best, chance: chanceOf(features), features };
}

/** The earlier turns have a say so far as the last one is short and finds nothing that fits. */
export function* judgeTurns(turns: readonly string[], setting: Setting): Steps<Verdict> {
  const own = yield* judgeTurn(turns.at(-1)!, setting);
  const brevity = 1 / (1 + (own.query.length / BRIEF_WORDS) ** 4);
  const say = brevity * (1 - own.chance / CONFIDENT);
  if (turns.length === 1 || say < LEAST_SAY) return own;
  const earlier = yield* judgeTurns(turns.slice(0, -1), setting);
  if (earlier.best === 0) return own;

  const { corpus, limit } = setting;
  const scale = (say * earlier.chance * MOST_SAY * rarity(1, corpus.size)) / earlier.best;
  const scores = own.scores.map((score, document) => score + scale * earlier.scores[document]!);
  const leaders = leadersOf(scores, corpus.positions, limit);
  const leader = leaders.documents[0]!;
  const best = scores[leader]!;
  const ownShare = own.scores[leader]! / best;
  const chance = Math.max(own.chance, ownShare * own.chance + (1 - ownShare) * brevity * earlier.chance);
  return { query: own.query, scores, ownScores: own.scores, leaders, best, chance };
}
