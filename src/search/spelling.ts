import type { Corpus } from './corpus.js';
import { IN, IN_HEAD } from './fields.js';
import { forEachPosting } from './postings.js';
import { spelledTerm, termOf } from './tokens.js';

/** A word of the catalog that a word of the query may have been meant for. */
interface Guess {
  spelling: string;
  way: 'slip' | 'prefix';
}

/** Among shorter words, one slip leads from nearly any to some other. */
const SHORTEST_SLIPPED = 5;
const SHORTEST_PREFIX = 3;
const MOST_GUESSES = 16;
/** A word that no more skills than this hold, and those only in their bodies, may be a slip of their authors too. */
const FEW_HOLDERS = 3;
const ONLY_LETTERS = /^\p{L}+$/u;

/** Whether one letter added, dropped or replaced, or two neighbours swapped, turn one word into the other. */
function isOneSlipApart(a: string, b: string): boolean {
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

function slipsOf(word: string, corpus: Corpus): string[] {
  if (word.length < SHORTEST_SLIPPED) return [];
  // One slip leaves either what comes before the middle letter, or what comes after it, as it was.
  const middle = word.length >>> 1;
  return [...wordsHolding(word.slice(0, middle), corpus), ...wordsHolding(word.slice(middle + 1), corpus)].filter(
    (other) => isOneSlipApart(word, other),
  );
}

function completionsOf(word: string, corpus: Corpus): string[] {
  return word.length < SHORTEST_PREFIX ? [] : wordsHolding(word, corpus).filter((other) => other.startsWith(word));
}

/** Above zero if a skill of this corpus has the word, and higher the more names and then other fields hold it. */
function standingOf(spelling: string, corpus: Corpus): number {
  let standing = 0;
  forEachPosting(corpus.postings(spelledTerm(spelling)), (_, fields) => (standing += fields & IN.name ? 100 : 1));
  return standing;
}

/** `mayBeUnfinished` is for the word that a person at a search box is still typing. */
export function guessesFor(word: string, corpus: Corpus, mayBeUnfinished: boolean): Guess[] {
  const { count, heldIn } = corpus.postings(termOf(word));
  const isLacking = !(heldIn & IN_HEAD) && count <= FEW_HOLDERS;
  if (!(isLacking || mayBeUnfinished) || !ONLY_LETTERS.test(word)) return [];

  const ways = new Map<string, Guess['way']>();
  if (!(heldIn & IN_HEAD)) for (const spelling of slipsOf(word, corpus)) ways.set(spelling, 'slip');
  if (mayBeUnfinished || word.length >= SHORTEST_SLIPPED)
    for (const spelling of completionsOf(word, corpus)) ways.set(spelling, 'prefix');
  ways.delete(word);
  return [...ways]
    .map(([spelling, way]) => ({ spelling, way, standing: standingOf(spelling, corpus) }))
    .filter(({ standing }) => standing > 0)
    .sort((a, b) => b.standing - a.standing || (a.spelling < b.spelling ? -1 : 1))
    .slice(0, MOST_GUESSES);
}
