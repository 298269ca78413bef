import { stem } from 'porter2';
import { CHINESE_FILLERS, COURTESY, STOP_WORDS } from './stop-words.js';

const CJK = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
const CJK_CHARACTER = new RegExp(`[${CJK}]`, 'u');
const FIRST_CJK_CODE = 0x1100;
const RUN = new RegExp(String.raw`[${CJK}]+|[[\p{L}\p{N}]--[${CJK}]][[\p{L}\p{N}\p{M}]--[${CJK}]]*`, 'gv');
// Finds the same runs in lower-case text that has no other letters or digits, several times as fast.
const ASCII_RUN = /[a-z0-9]+/g;
const BEYOND_ASCII = /[^\0-\x7f]/;
const BEYOND_ASCII_AND_SYMBOLS = /[^\0-\x7f\u2010-\u206f\u2190-\u245f\u2500-\u2775]/;
const FILLER = new RegExp(CHINESE_FILLERS.join('|'));

// Normalising sorts a run of combining marks in quadratic time. UAX #15 holds that real text never has more than 30.
const EXCESS_MARKS = /([\p{M}\p{Grapheme_Extend}]{30})[\p{M}\p{Grapheme_Extend}]+/gu;

/** Anything longer is encoded data rather than a word. A skill's name may be this long. */
const MAX_WORD_LENGTH = 64;

export function normalize(text: string): string {
  return (BEYOND_ASCII.test(text) ? text.replace(EXCESS_MARKS, '$1').normalize('NFKC') : text).toLowerCase();
}

/** A text, normalised, less its greetings, thanks and other courtesy. */
export function withoutCourtesy(text: string): string {
  return normalize(text).replace(/\s+/g, ' ').trim().replace(COURTESY, ' ');
}

/** A token is CJK throughout or not at all, so its first character rules out most of them cheaply. */
export function isCjk(token: string): boolean {
  return token.charCodeAt(0) >= FIRST_CJK_CODE && CJK_CHARACTER.test(token);
}

/** The stretches of letters and digits in a text, normalised. */
export function runsOf(text: string): string[] {
  return normalize(text).match(BEYOND_ASCII_AND_SYMBOLS.test(text) ? RUN : ASCII_RUN) ?? [];
}

/** The words of a text in order, less stop words. CJK text has no spaces, so it gives each pair of neighbours. */
export function tokenize(text: string): string[] {
  const tokens: string[] = [];
  for (const run of runsOf(text)) {
    if (isCjk(run)) for (const phrase of run.split(FILLER)) pushBigrams(phrase, tokens);
    else if (run.length <= MAX_WORD_LENGTH && !STOP_WORDS.has(run)) tokens.push(run);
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

/** The term that holds a word as it is written, where `termOf` would not tell it from its other forms. */
export function spelledTerm(token: string): string {
  return isCjk(token) ? token : `=${token}`;
}

/** The skill name that the query would be: "Release Check" is `release-check`. */
export function queryAsName(query: string): string {
  return normalize(query).trim().replace(/\s+/g, '-');
}

/** The term under which a whole name is indexed. No other term starts with a space. */
export function nameTerm(name: string): string {
  // Upper case also joins the letters that have two lower-case forms, such as ß and ss.
  return ` ${queryAsName(name).toUpperCase()}`;
}

/** A term for each two words that follow one another. CJK terms are pairs already. */
export function wordPairs(terms: string[]): string[] {
  const pairs: string[] = [];
  for (let at = 1; at < terms.length; at++)
    if (!isCjk(terms[at - 1]!) && !isCjk(terms[at]!)) pairs.push(`${terms[at - 1]} ${terms[at]}`);
  return pairs;
}

/** A term for each Chinese character, which often carries much of a word's meaning by itself. */
export function characterTerms(text: string): string[] {
  return Array.from(chinesePhrases(text).join(''), (character) => `${character}*`);
}

/** The stretches of Chinese characters in a text, less filler words. */
export function chinesePhrases(text: string): string[] {
  return (normalize(text).match(/\p{sc=Han}+/gu) ?? []).flatMap((run) => run.split(FILLER));
}

/** The term under which a phrase that an author gives as a trigger is indexed. Courtesy around it makes no difference. */
export function phraseTerm(phrase: string): string {
  return `"${runsOf(withoutCourtesy(phrase)).join(' ')}`;
}

/** The term that finds the skills which a menu folds into one word. */
export function groupTerm(word: string): string {
  return `#${word}`;
}
