import { stem } from 'porter2';
import { CHINESE_FILLERS, STOP_WORDS } from './stop-words.js';

const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
const CJK_CHARACTER = new RegExp(`[${CJK}]`, 'u');
const FIRST_CJK_CODE = 0x1100;
const RUN = new RegExp(String.raw`[${CJK}]+|[[\p{L}\p{N}]--[${CJK}]][[\p{L}\p{N}\p{M}]--[${CJK}]]*`, 'gv');
const FILLER = new RegExp(CHINESE_FILLERS.join('|'));

// Normalising sorts a run of combining marks in quadratic time. UAX #15 holds that real text never has more than 30.
const EXCESS_MARKS = /([\p{M}\p{Grapheme_Extend}]{30})[\p{M}\p{Grapheme_Extend}]+/gu;

/** Anything longer is encoded data rather than a word. A skill's name may be this long. */
const LONGEST_WORD = 64;

export function normalize(text: string): string {
  return text.replace(EXCESS_MARKS, '$1').normalize('NFKC').toLowerCase();
}

/** A token is CJK throughout or not at all, so its first character rules out most of them cheaply. */
export function isCjk(token: string): boolean {
  return token.charCodeAt(0) >= FIRST_CJK_CODE && CJK_CHARACTER.test(token);
}

/** The words of a text in order, less stop words. CJK text has no spaces, so it gives each pair of neighbours. */
export function tokenize(text: string): string[] {
  const tokens: string[] = [];
  for (const run of normalize(text).match(RUN) ?? []) {
    if (isCjk(run)) for (const phrase of run.split(FILLER)) pushBigrams(phrase, tokens);
    else if (run.length <= LONGEST_WORD && !STOP_WORDS.has(run)) tokens.push(run);
  }
  return tokens;
}

function pushBigrams(phrase: string, tokens: string[]): void {
  let previous = '';
  for (const character of phrase) {
    if (previous || character === phrase) tokens.push(previous + character);
    previous = character;
  }
}

/** The term under which a token is indexed: "tests" and "testing" are both `test`. */
export function termOf(token: string): string {
  return /^[a-z]+$/.test(token) ? stem(token) : token;
}

/** A term for each two words that follow one another. CJK terms are pairs already. */
export function wordPairs(terms: string[]): string[] {
  return terms.flatMap((term, at) => {
    const previous = terms[at - 1];
    return previous === undefined || isCjk(previous) || isCjk(term) ? [] : `${previous} ${term}`;
  });
}

/** The stretches of Chinese characters in a text, less filler words. */
export function chinesePhrases(text: string): string[] {
  return (normalize(text).match(/\p{sc=Han}+/gu) ?? []).flatMap((run) => run.split(FILLER));
}
