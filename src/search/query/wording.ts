import { JOINING_WORDS, QUESTION_WORDS, SECOND_PERSON, STOP_WORDS } from '../stop-words.js';
import { isCjk, runsOf } from '../tokens.js';
import type { Commonness } from './everyday-words.js';

/** How much a text reads like talk, whatever the catalog holds. */
export interface Wording {
  /** Over all its words but those that only join others. CJK text counts as rare words. */
  meanCommonness: number;
  /** Of its rarest word that is no stop word. */
  leastCommonness: number;
  addressesListener: boolean;
  asksQuestion: boolean;
  /** It has no pronoun, auxiliary or question word, so it reads as keywords. */
  isPlain: boolean;
  /** A joining word stands between two others, as in a sentence. */
  isJoined: boolean;
}

/** Takes a text that has lost its courtesy, so that politeness changes nothing. */
export function wordingOf(text: string, commonness: Commonness): Wording {
  let [sum, words, least, stopWords] = [0, 0, Infinity, 0];
  const runs = runsOf(text);
  const isOwn = (run: string) => !JOINING_WORDS.has(run);
  for (const run of runs.filter(isOwn)) {
    const common = commonness.get(run) ?? 0;
    sum += common;
    words += isCjk(run) ? run.length / 2 : 1;
    if (STOP_WORDS.has(run)) stopWords++;
    else least = Math.min(least, common);
  }
  const [addressesListener, asksQuestion] = [SECOND_PERSON.test(text), QUESTION_WORDS.test(text)];
  return {
    meanCommonness: sum / Math.max(1, words),
    leastCommonness: least === Infinity ? 0 : least,
    addressesListener,
    asksQuestion,
    isJoined: !runs.slice(runs.findIndex(isOwn), runs.findLastIndex(isOwn) + 1).every(isOwn),
    isPlain: stopWords === 0 && !addressesListener && !asksQuestion,
  };
}
