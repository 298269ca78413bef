import type { Corpus } from './corpus.js';
import { IN } from './fields.js';
import { glossesOf, headwordAt, loadGlossary } from './glossary.js';
import { forEachInSteps, isSliceOver, waitFor, type Steps } from './slices.js';
import { guessesFor } from './spelling.js';
import {
  characterTerms,
  chinesePhrases,
  countStopWords,
  isCjk,
  runsOf,
  spelledTerm,
  termOf,
  tokensIn,
  wordPairs,
} from './tokens.js';

/** One term to look up, and how the query came by it. */
export interface Probe {
  term: string;
  /** How much its postings count. */
  factor: number;
  way: 'word' | 'pair' | 'cjk' | 'character' | 'translation' | 'slip' | 'prefix';
  /** What the query has. */
  word: string;
  /** What that is taken to mean, for a translation, a slip or a prefix. */
  meaning?: string;
}

export interface Query {
  /** Distinct, in the order of the text. */
  tokens: string[];
  /** About how many words those are. */
  length: number;
  probes: Probe[];
  /** For each word that may be mistyped or unfinished, what it may be meant for. Only a skill's best one counts. */
  guesses: Probe[][];
  /** For each word of a query so short that it may be part of a name, its spellings. They count only in a name. */
  nameParts: Probe[][];
  /** The share of its words that are stop words. */
  stopShare: number;
}

/** The words of a pair, and the CJK terms that hold a character, have scored already, so these only add to them. */
const WEIGHTS = { word: 1, pair: 0.3, cjk: 0.7, character: 0.2 };
/** BM25's k3: the repeats in a long task show what it is about, with diminishing returns. */
const REPEAT_SATURATION = 8;
/** A longer text has enough words that are right, and is full of names that only look like slips. */
const MOST_WORDS_TO_CORRECT = 12;
/** Each gives several English terms, and far fewer than this say what a text is about. */
const MOST_WORDS_TO_TRANSLATE = 1000;
const MOST_WORDS_AT_A_SEARCH_BOX = 3;
/** For a completion of what is a word of some name already. */
const UNLIKELY_GUESS = 0.5;
const NAME_PART_WEIGHT = 2;
const CHARACTERS_BETWEEN_PAUSES = 1024;

/** CJK text gives about two tokens for each word. */
const wordsIn = (tokens: string[]) => tokens.reduce((sum, token) => sum + (isCjk(token) ? 0.5 : 1), 0);

function* weighRepeats(way: keyof typeof WEIGHTS, words: string[], terms = words): Steps<Probe[]> {
  const probes = new Map<string, Probe>();
  yield* forEachInSteps(terms, (term, at) => {
    const probe = probes.get(term);
    if (probe) probe.factor++;
    else probes.set(term, { term, factor: 1, way, word: words[at]! });
  });
  for (const probe of probes.values())
    probe.factor = (WEIGHTS[way] * (REPEAT_SATURATION + 1) * probe.factor) / (REPEAT_SATURATION + probe.factor);
  return [...probes.values()];
}

function* translate(text: string): Steps<Probe[]> {
  const phrases = chinesePhrases(text);
  if (phrases.length === 0) return [];
  const glossary = yield* waitFor(loadGlossary());
  const words: string[] = [];
  let steps = 0;
  for (const phrase of phrases) {
    for (let start = 0; start < phrase.length;) {
      if (++steps % CHARACTERS_BETWEEN_PAUSES === 0 && isSliceOver()) yield;
      const word = headwordAt(phrase, start, glossary);
      if (word) words.push(word);
      start += word?.length ?? 1;
    }
  }
  const newest = [...new Set(words.reverse())].slice(0, MOST_WORDS_TO_TRANSLATE).reverse();
  const probes: Probe[] = [];
  yield* forEachInSteps(newest, (word) => {
    const glosses = glossesOf(word, glossary);
    // A vector of unit length, so that a word with many meanings is no louder than a word with one.
    const factor = 1 / Math.sqrt(glosses.size);
    for (const [term, meaning] of glosses) probes.push({ term, factor, way: 'translation', word, meaning });
  });
  return probes;
}

function guess(tokens: string[], corpus: Corpus): Pick<Query, 'guesses' | 'nameParts'> {
  const [guesses, nameParts]: [Probe[][], Probe[][]] = [[], []];
  const words = tokens.filter((token) => !isCjk(token));
  const isAtSearchBox = tokens.length <= MOST_WORDS_AT_A_SEARCH_BOX;
  for (const word of words.length <= MOST_WORDS_TO_CORRECT ? words : []) {
    const meant = guessesFor(word, corpus, isAtSearchBox && word === tokens.at(-1));
    const factor = meant.length > 0 && corpus.postings(spelledTerm(word)).heldIn & IN.name ? UNLIKELY_GUESS : 1;
    const probes = meant.map(({ spelling, way }) => ({ term: termOf(spelling), factor, way, word, meaning: spelling }));
    // One with the word's own stem is found without guessing.
    const others = probes.filter(({ term }) => term !== termOf(word));
    if (others.length > 0) guesses.push(others);
    if (!isAtSearchBox) continue;
    nameParts.push(
      [{ meaning: word, factor: 1 }, ...probes].map(({ meaning, factor }) => ({
        term: spelledTerm(meaning),
        factor: NAME_PART_WEIGHT * factor,
        way: 'word',
        word,
      })),
    );
  }
  return { guesses, nameParts };
}

export function* readQuery(text: string, corpus: Corpus, isExact: boolean): Steps<Query> {
  // Each pass over the longest text takes some milliseconds.
  const runs = runsOf(text);
  if (isSliceOver()) yield;
  const all = tokensIn(runs);
  if (isSliceOver()) yield;
  const tokens = [...new Set(all)];
  const length = wordsIn(tokens);
  if (isSliceOver()) yield;
  const stopWords = countStopWords(runs);
  const stopShare = stopWords / Math.max(1, stopWords + wordsIn(all));
  if (isSliceOver()) yield;
  const terms = all.map(termOf);
  const isSpaced = (token: string) => !isCjk(token);
  const groups = [yield* weighRepeats('word', all.filter(isSpaced), terms.filter(isSpaced))];
  if (isSliceOver()) yield;
  groups.push(yield* weighRepeats('pair', wordPairs(terms)));
  if (tokens.some(isCjk)) {
    groups.push(yield* weighRepeats('cjk', all.filter(isCjk)));
    if (isSliceOver()) yield;
    groups.push(yield* weighRepeats('character', characterTerms(text)));
    groups.push(yield* translate(text));
  }
  if (isSliceOver()) yield;
  const { guesses, nameParts } = guess(isExact ? [] : tokens, corpus);
  return { tokens, length, probes: ([] as Probe[]).concat(...groups), guesses, nameParts, stopShare };
}
