import { isCjk, normalize, termOf, tokenize } from '../search/tokens.js';
import { GENERIC_CHINESE, GENERIC_TERMS } from './word-lists.js';

const OTHER_SCRIPT = /[^\P{L}\p{sc=Latin}\p{sc=Han}]/gu;
const CHINESE_WORD = /\p{sc=Han}{1,2}/gu;
const STRAY_LETTERS = 3;

export const SENTENCE_END = /[.!?]\s|[。！？]/;

/** The word lists are English and Chinese, and a rule that rests on them has nothing to say about other scripts. */
export function isJudgeable(text: string): boolean {
  return (text.match(OTHER_SCRIPT)?.length ?? 0) <= STRAY_LETTERS;
}

/** The distinct words that say what a text is about. Two Chinese characters count as one word. */
export function specificWords(text: string): Set<string> {
  const words = tokenize(text)
    .filter((token) => !isCjk(token))
    .map(termOf)
    .filter((term) => !GENERIC_TERMS.has(term));
  return new Set([...words, ...(normalize(text).replace(GENERIC_CHINESE, '').match(CHINESE_WORD) ?? [])]);
}
