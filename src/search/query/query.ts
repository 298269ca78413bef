import { pace } from '../../runtime/pace.js';
import type { Corpus } from '../index/corpus.js';
import { IN, IN_ENTRY } from '../index/fields.js';
import type { Postings } from '../index/postings.js';
import {
  characterTerms,
  chinesePhrases,
  groupTerm,
  isCjk,
  phraseTerm,
  queryAsName,
  spelledTerm,
  termOf,
  tokenize,
  withoutCourtesy,
  wordPairs,
} from '../tokens.js';
import { headwordAt, loadDictionary, translationsOf } from './dictionary.js';
import { loadCommonness, type Commonness } from './everyday-words.js';
import { guessesFor } from './spelling.js';
import { wordingOf, type Wording } from './wording.js';

/** One term of a query, and how the query came by it. */
export interface QueryTerm {
  term: string;
  /** How much its postings count. */
  factor: number;
  way: 'word' | 'pair' | 'cjk' | 'character' | 'translation' | 'typo' | 'prefix';
  /** What the query has. */
  word: string;
  /** What that is taken to mean, for a translation, a typo or a prefix. */
  meaning?: string;
  postings: Postings;
}

export interface Query {
  /** Distinct, in the order of the text. */
  tokens: string[];
  /** About how many words those are, or 0 if they are all courtesy. */
  length: number;
  terms: QueryTerm[];
  /** Its tokens as they are spelled, as far as some name or description holds them. */
  spellings: QueryTerm[];
  /** For each word that may be mistyped or unfinished, what it may be meant for. Only a skill's best one counts. */
  guesses: QueryTerm[][];
  /** For each word of a query so short that it may be part of a name, its spellings. They count only in a name. */
  nameParts: QueryTerm[][];
  /** The documents that give the whole query as a trigger. */
  triggered: Uint32Array;
  /** The documents whose plugin, or first word, is the whole query. */
  grouped: Uint32Array;
  wording: Wording;
  commonness: Commonness;
}

type TermToFind = Omit<QueryTerm, 'postings'>;

/** The words of a pair, and the CJK terms that hold a character, have scored already, so these only add to them. */
const FACTORS = { word: 1, pair: 0.3, cjk: 0.7, character: 0.2 };
/** BM25's k3: the repeats in a long task show what it is about, with diminishing returns. */
const REPEAT_SATURATION = 8;
/** A longer text has enough words that are right, and is full of names that only look like typos. */
const MAX_WORDS_TO_CORRECT = 12;
/** Each gives several English terms, and far fewer than this say what a text is about. */
const MAX_WORDS_TO_TRANSLATE = 1000;
const MAX_WORDS_AT_A_SEARCH_BOX = 3;
/** No name or trigger is near as long, however it is spaced. */
export const MAX_WHOLE_QUERY = 300;
/** For a completion of what is a word of some name already. */
const UNLIKELY_GUESS = 0.5;
const NAME_PART_FACTOR = 2;
const TERMS_BETWEEN_PAUSES = 256;

/** CJK text gives about two tokens for each word. */
const wordsIn = (tokens: string[]) => tokens.reduce((sum, token) => sum + (isCjk(token) ? 0.5 : 1), 0);

function weighRepeats(way: keyof typeof FACTORS, words: string[], terms = words): TermToFind[] {
  const distinct = new Map<string, TermToFind>();
  terms.forEach((term, at) => {
    const known = distinct.get(term);
    if (known) known.factor++;
    else distinct.set(term, { term, factor: 1, way, word: words[at]! });
  });
  for (const each of distinct.values())
    each.factor = (FACTORS[way] * (REPEAT_SATURATION + 1) * each.factor) / (REPEAT_SATURATION + each.factor);
  return [...distinct.values()];
}

async function translate(text: string): Promise<TermToFind[]> {
  const phrases = chinesePhrases(text);
  if (phrases.length === 0) return [];
  const dictionary = await loadDictionary();
  const words: string[] = [];
  for (const phrase of phrases) {
    for (let start = 0; start < phrase.length;) {
      const word = headwordAt(phrase, start, dictionary);
      if (word) words.push(word);
      start += word?.length ?? 1;
    }
  }
  const newest = [...new Set(words.reverse())].slice(0, MAX_WORDS_TO_TRANSLATE).reverse();
  return newest.flatMap((word) => {
    const translations = translationsOf(word, dictionary);
    // A vector of unit length, so that a word with many meanings is no louder than a word with one.
    const factor = 1 / Math.sqrt(translations.size);
    return Array.from(translations, ([term, meaning]): TermToFind => ({
      term,
      factor,
      way: 'translation',
      word,
      meaning,
    }));
  });
}

function lookUp({ term, factor, way, word, meaning }: TermToFind, corpus: Corpus): QueryTerm {
  return { term, factor, way, word, meaning, postings: corpus.postings(term) };
}

async function lookUpAll(wanted: TermToFind[], corpus: Corpus): Promise<QueryTerm[]> {
  const terms: QueryTerm[] = [];
  for (const each of wanted) if (terms.push(lookUp(each, corpus)) % TERMS_BETWEEN_PAUSES === 0) await pace();
  return terms;
}

function guess(tokens: string[], isAtSearchBox: boolean, corpus: Corpus): Pick<Query, 'guesses' | 'nameParts'> {
  const [guesses, nameParts]: [QueryTerm[][], QueryTerm[][]] = [[], []];
  const words = tokens.filter((token) => !isCjk(token));
  for (const word of words.length <= MAX_WORDS_TO_CORRECT ? words : []) {
    const meant = guessesFor(word, corpus, isAtSearchBox && word === tokens.at(-1));
    const factor = meant.length > 0 && corpus.postings(spelledTerm(word)).heldIn & IN.name ? UNLIKELY_GUESS : 1;
    const wanted = meant.map(({ spelling, way }) => ({ term: termOf(spelling), factor, way, word, meaning: spelling }));
    // One with the word's own stem is found without guessing.
    const others = wanted.filter(({ term }) => term !== termOf(word));
    if (others.length > 0) guesses.push(others.map((each) => lookUp(each, corpus)));
    if (!isAtSearchBox) continue;
    nameParts.push(
      [{ meaning: word, factor: 1 }, ...wanted].map(({ meaning, factor }) =>
        lookUp({ term: spelledTerm(meaning), factor: NAME_PART_FACTOR * factor, way: 'word', word }, corpus),
      ),
    );
  }
  return { guesses, nameParts };
}

/** Turns a text into terms, with their postings in one corpus. `isExact` takes no word for a typo or a prefix. */
export async function readQuery(written: string, corpus: Corpus, isExact: boolean): Promise<Query> {
  const subject = withoutCourtesy(written);
  const subjectTokens = tokenize(subject);
  // Courtesy by itself is still looked up, since a person at a search box may mean it.
  const hasSubject = subjectTokens.length > 0;
  const [text, all] = hasSubject ? [subject, subjectTokens] : [written, tokenize(written)];
  const tokens = [...new Set(all)];
  const stems = all.map(termOf);
  const isSpaced = (token: string) => !isCjk(token);
  let wanted = weighRepeats('word', all.filter(isSpaced), stems.filter(isSpaced));
  wanted = wanted.concat(weighRepeats('pair', wordPairs(stems)));
  if (tokens.some(isCjk)) {
    await pace();
    wanted = wanted.concat(weighRepeats('cjk', all.filter(isCjk)), weighRepeats('character', characterTerms(text)));
    await pace();
    wanted = wanted.concat(await translate(text));
  }
  const terms = await lookUpAll(wanted, corpus);
  const spelled = tokens.map((word): TermToFind => ({ term: spelledTerm(word), factor: 1, way: 'word', word }));
  const spellings = (await lookUpAll(spelled, corpus)).filter(({ postings }) => postings.heldIn & IN_ENTRY);

  const commonness = await loadCommonness();
  const wording = wordingOf(text, commonness);
  const isAtSearchBox = tokens.length <= MAX_WORDS_AT_A_SEARCH_BOX && wording.isPlain && !wording.isJoined;
  const holdersOf = (term: string) => corpus.postings(term).documents;
  const whole = written.length <= MAX_WHOLE_QUERY ? written : '';
  return {
    tokens,
    length: hasSubject ? wordsIn(tokens) : 0,
    terms,
    spellings,
    ...guess(isExact ? [] : tokens, isAtSearchBox, corpus),
    triggered: holdersOf(phraseTerm(whole)),
    grouped: holdersOf(groupTerm(queryAsName(whole))),
    wording,
    commonness,
  };
}
