import type { Corpus } from '../index/corpus.js';
import { IN, IN_ENTRY, IN_SUBJECT } from '../index/fields.js';
import { idf } from '../index/postings.js';
import { isCjk } from '../tokens.js';
import { WEIGHTS } from './confidence-weights.js';
import type { Match } from './matches.js';
import type { Query, QueryTerm } from './query.js';

/** How many of the top results are looked at for one that holds every keyword. */
export const JUDGED = 3;

const TRIGGER_CHANCE = 0.9;
const KEYWORD_CHANCE = 0.7;
/** By itself, a word as common in speech as "stop" or "agreed" is a reply far more often than a keyword. */
const MAX_KEYWORD_COMMONNESS = 1;
const MAX_NAME_WORD_COMMONNESS = 2;
/** In words. Longer Chinese text says too much in words that the dictionary lacks. */
const MAX_TRANSLATED_KEYWORDS = 1.5;
/** A word of few skills says little about how such words are used. */
const TOPICALITY_PRIOR = 3;
/** Spreads the chances under one half, so that 0.1 parts most talk from vague requests. */
const WEAK_STRETCH = 1.6;

export type Features = typeof WEIGHTS;

/** What tells a request that some skill fits from one that none does. */
export interface Evidence {
  features: Features;
  /** What an author's own trigger or keyword earns, whatever the features say. */
  minChance: number;
}

/** How many of the query's words these matches stand for. A word with many translations counts for less. */
function wordsIn(matches: Match[]): number {
  let words = 0;
  // The translations of a word follow one another.
  let translated: string | undefined;
  for (const { term } of matches) {
    if (term.way !== 'translation') words += term.way === 'cjk' ? 0.5 : 1;
    else if (term.word !== translated) [translated, words] = [term.word, words + term.factor];
  }
  return words;
}

/** The share of the query's words that some name or description holds, as they are or as they are taken to mean. */
function familiarShare({ terms, guesses }: Query, corpus: Corpus): number {
  const words = new Map<string, number>();
  for (const { way, word, postings } of terms.concat(...guesses)) {
    if (way === 'pair' || way === 'cjk' || way === 'character') continue;
    // Most CJK terms straddle two words, so the dictionary's words are counted in their place.
    const known = words.get(word) ?? (way === 'translation' ? corpus.postings(word).heldIn : 0);
    words.set(word, known | postings.heldIn);
  }
  return words.size === 0 ? 0.5 : [...words.values()].filter((fields) => fields & IN_ENTRY).length / words.size;
}

/** Of the skills that hold a word of the query, the mean share that are about it and do not just mention it. */
function topicality({ terms }: Query): number {
  let [sum, factors] = [0, 0];
  for (const { way, factor, postings } of terms) {
    if (way !== 'word' && way !== 'translation') continue;
    sum += (factor * postings.inSubject) / (postings.documents.length + TOPICALITY_PRIOR);
    factors += factor;
  }
  return factors && sum / factors;
}

/** Whether a result is about every word of the query, and one of those is no everyday word. */
function holdsKeywords({ terms, length, commonness }: Query, matches: Match[]): boolean {
  const held = matches.filter(({ term: { way }, fields }) => fields & IN_SUBJECT && way !== 'typo' && way !== 'prefix');
  const isTelling = ({ term: { word, meaning = word }, fields }: Match) =>
    (commonness.get(meaning) ?? 0) < (fields & IN.name ? MAX_NAME_WORD_COMMONNESS : MAX_KEYWORD_COMMONNESS);
  const isHeld = ({ way, word }: QueryTerm) =>
    (way !== 'word' && way !== 'translation') || held.some(({ term }) => term.word === word);
  return (
    held.some(isTelling) && (wordsIn(held) >= length || (length <= MAX_TRANSLATED_KEYWORDS && terms.every(isHeld)))
  );
}

function minChanceOf(query: Query, top: Match[][]): number {
  const { length, wording, triggered, grouped } = query;
  const isTelling = wording.leastCommonness < MAX_KEYWORD_COMMONNESS;
  if (triggered.length > 0 && (isTelling || length > 1)) return TRIGGER_CHANCE;
  const isKeywords = (isTelling && grouped.length > 0) || top.some((matches) => holdsKeywords(query, matches));
  return wording.isPlain && isKeywords ? KEYWORD_CHANCE : 0;
}

/** `top` has the matches of the best few results, and `best` is the score of the first. */
export function evidenceOf(query: Query, corpus: Corpus, top: Match[][], best: number): Evidence {
  const { tokens, length, wording } = query;
  const [first = []] = top;
  const features = {
    constant: 1,
    // Scores grow with the size of the catalog, as the weight of a word that one skill holds does.
    score: Math.log1p(best / idf(1, corpus.size)),
    catalogSize: Math.log(Math.log(corpus.size + 2)),
    matchedShare: Math.min(1, wordsIn(first) / length),
    // Hints raise the scores of right and wrong results alike.
    hasHintMatch: Number(first.some(({ fields }) => fields & IN.hints)),
    familiarShare: familiarShare(query, corpus),
    topicality: topicality(query),
    meanCommonness: wording.meanCommonness,
    leastCommonness: wording.leastCommonness,
    cjkShare: tokens.filter(isCjk).length / tokens.length,
    addressesListener: Number(wording.addressesListener),
    asksQuestion: Number(wording.asksQuestion),
  };
  return { features, minChance: minChanceOf(query, top) };
}

/** How likely it is that the first result fits, by logistic regression. */
export function chanceOf({ features, minChance }: Evidence, weights: Features = WEIGHTS): number {
  let logOdds = 0;
  for (const feature of Object.keys(weights) as (keyof Features)[]) logOdds += weights[feature] * features[feature];
  return Math.max(minChance, 1 / (1 + Math.exp(-logOdds * (logOdds < 0 ? WEAK_STRETCH : 1))));
}

/**
 * The confidence of a result with this share of the first one's score, in whole hundredths. A close second keeps nearly
 * all of the first one's, and one with under a fifth of the score is always weak. 1 is kept for an exact name.
 */
export function confidenceAt(chance: number, shareOfBest: number): number {
  const gap = 1 - shareOfBest;
  return Math.min(99, Math.max(1, Math.floor(100 * chance * (1 - gap * gap * gap)))) / 100;
}
