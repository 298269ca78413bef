import type { Corpus } from '../index/corpus.js';
import { IN, IN_HEAD } from '../index/fields.js';
import { spelledTerm, termOf } from '../tokens.js';

/** A word of the catalog that a word of the query may have been meant for. */
interface Guess {
  spelling: string;
  way: 'typo' | 'prefix';
}

/** Among shorter words, one typo leads from nearly any to some other. */
const MIN_TYPO_LENGTH = 5;
const MIN_PREFIX_LENGTH = 3;
const MAX_GUESSES = 16;
/** A word that no more skills than this hold, and those only in their bodies, may be a typo of their authors too. */
const FEW_HOLDERS = 3;
const ONLY_LETTERS = /^\p{L}+$/u;

/** Whether one letter added, dropped or replaced, or two neighbours swapped, turn one word into the other. */
function isOneTypoApart(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  if (a.length !== b.length)
    return a.slice(at + Number(a.length > b.length)) === b.slice(at + Number(b.length > a.length));
  return (
    a.slice(at + 1) === b.slice(at + 1) ||
    (a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2))
  );
}

function wordsHolding(piece: string, corpus: Corpus): string[] {
  const words: string[] = [];
  for (const list of corpus.spellings) {
    for (let at = list.indexOf(piece); at !== -1; at = list.indexOf(piece, at + 1)) {
      words.push(list.slice(list.lastIndexOf('\n', at) + 1, list.indexOf('\n', at + 1)));
    }
  }
  return words;
}

function correctionsOf(word: string, corpus: Corpus): string[] {
  if (word.length < MIN_TYPO_LENGTH) return [];
  // One typo leaves either what comes before the middle letter, or what comes after it, as it was.
  const middle = word.length >>> 1;
  return [...wordsHolding(word.slice(0, middle), corpus), ...wordsHolding(word.slice(middle + 1), corpus)].filter(
    (other) => isOneTypoApart(word, other),
  );
}

function completionsOf(word: string, corpus: Corpus): string[] {
  return word.length < MIN_PREFIX_LENGTH ? [] : wordsHolding(word, corpus).filter((other) => other.startsWith(word));
}

/** Above zero if a skill of this corpus has the word, and higher the more names and then other fields hold it. */
function popularityOf(spelling: string, corpus: Corpus): number {
  return corpus
    .postings(spelledTerm(spelling))
    .fields.reduce((sum, fields) => sum + (fields & IN.name ? 100 : Math.sign(fields)), 0);
}

/** `mayBeUnfinished` is for the word that a person at a search box is still typing. */
export function guessesFor(word: string, corpus: Corpus, mayBeUnfinished: boolean): Guess[] {
  const { documents, heldIn } = corpus.postings(termOf(word));
  const isLacking = !(heldIn & IN_HEAD) && documents.length <= FEW_HOLDERS;
  if (!(isLacking || mayBeUnfinished) || !ONLY_LETTERS.test(word)) return [];

  const ways = new Map<string, Guess['way']>();
  if (!(heldIn & IN_HEAD)) for (const spelling of correctionsOf(word, corpus)) ways.set(spelling, 'typo');
  if (mayBeUnfinished || word.length >= MIN_TYPO_LENGTH)
    for (const spelling of completionsOf(word, corpus)) ways.set(spelling, 'prefix');
  ways.delete(word);
  return [...ways]
    .map(([spelling, way]) => ({ spelling, way, popularity: popularityOf(spelling, corpus) }))
    .filter(({ popularity }) => popularity > 0)
    .sort((a, b) => b.popularity - a.popularity || (a.spelling < b.spelling ? -1 : 1))
    .slice(0, MAX_GUESSES);
}
