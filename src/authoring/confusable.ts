import { byteOrder } from '../contract/names.js';
import { isCjk, termOf, tokenize } from '../search/tokens.js';
import { CHINESE_FRAME, GENERIC_CHINESE, GENERIC_TERMS } from './word-lists.js';
import { SENTENCE_END } from './wording.js';

interface DescribedSkill {
  name: string;
  description: string;
}

interface SkillTerms<Skill> {
  skill: Skill;
  terms: Set<string>;
  /** Those of the first sentence. Later ones often name a neighbour, to say what the skill is not for. */
  lead: Set<string>;
  /** The terms of the first sentence that are also in the skill's name, whole or cut short as "prod" is. */
  subject: string[];
  /** Proper names and numbers. */
  names: string[];
  /** The specific terms of the first sentence that come more than once in the description. */
  repeated: string[];
  /** The terms of the first sentence that stand only before its "to", and only after it. */
  from: string[];
  to: string[];
}

/** Shared terms over all terms of the two descriptions. */
const MIN_OVERLAP = 0.6;
// These two bound the comparisons for each skill, however alike the catalog's descriptions are.
const MAX_KEYS = 12;
const MAX_PER_KEY = 8;

const PROPER_NAME = /(?<=[\p{L},] |[(/\p{sc=Han}])\p{Lu}[\p{Lu}\p{Ll}\p{N}]*|\b\w*\d\w*/gu;

const TOWARDS = /\b(?:to|into)\b|[转轉][换換]?[为為成]?|[译譯][为為成]|到/i;
const HAN = /^\p{sc=Han}+$/u;
const MIN_ABBREVIATION_LENGTH = 4;

/** Search drops these signs, and with them all that tells C, C# and C++ apart. */
const spelledOut = (text: string) => text.replace(/(?<=\b[a-z])#/gi, 'sharp').replace(/(?<=[a-z])\+\+/gi, 'pp');

/** Chinese is compared by character: one inserted word breaks too many of the pairs that search uses. */
const split = (token: string) => (HAN.test(token) ? [...token] : [termOf(token)]);
const termsOf = (text: string) => tokenize(text.replace(CHINESE_FRAME, ' ')).flatMap(split);

function repeatedIn(description: string): string[] {
  const seen = new Set<string>();
  const repeated = new Set<string>();
  for (const token of tokenize(description.replace(CHINESE_FRAME, ' ').replace(GENERIC_CHINESE, ' '))) {
    const term = termOf(token);
    if (GENERIC_TERMS.has(term) || (isCjk(token) && token.length === 1)) continue;
    if (seen.has(term)) for (const part of split(token)) repeated.add(part);
    seen.add(term);
  }
  return [...repeated];
}

function directionOf(sentence: string): { from: string[]; to: string[] } {
  const [before = '', ...after] = sentence.split(TOWARDS);
  const [from, to] = [new Set(termsOf(before)), new Set(termsOf(after.join(' ')))];
  return { from: [...from].filter((term) => !to.has(term)), to: [...to].filter((term) => !from.has(term)) };
}

function entryOf<Skill extends DescribedSkill>(skill: Skill): SkillTerms<Skill> {
  const description = spelledOut(skill.description);
  const sentence = description.split(SENTENCE_END, 1)[0]!;
  const inName = termsOf(skill.name);
  const isInName = (term: string) =>
    inName.some((part) => (part.length < MIN_ABBREVIATION_LENGTH ? term === part : term.startsWith(part)));
  const terms = new Set(termsOf(description));
  const lead = new Set(termsOf(sentence));
  return {
    skill,
    terms,
    lead,
    subject: [...lead].filter(isInName),
    names: termsOf(description.match(PROPER_NAME)?.join(' ') ?? '').filter((term) => terms.has(term)),
    repeated: repeatedIn(description).filter((term) => lead.has(term)),
    ...directionOf(sentence),
  };
}

function overlap(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared / (a.size + b.size - shared);
}

/** Families of skills share a template and differ in one telling word: "Kotlin", "import" against "export", or a direction. */
function differInKind(a: SkillTerms<DescribedSkill>, b: SkillTerms<DescribedSkill>): boolean {
  const lacks = (terms: Set<string>, wanted: string[]) => wanted.some((term) => !terms.has(term));
  const meet = (some: string[], others: string[]) => overlap(new Set(some), new Set(others)) > 0;
  return (
    lacks(a.terms, [...b.names, ...b.repeated]) ||
    lacks(b.terms, [...a.names, ...a.repeated]) ||
    (lacks(a.lead, b.subject) && lacks(b.lead, a.subject)) ||
    (meet(a.from, b.to) && meet(a.to, b.from))
  );
}

/**
 * Pairs each skill with the earlier one, if any, that an agent could take it for. Two descriptions that overlap enough
 * must share one of their rarest terms, so only those that do are compared.
 */
export function confusablePairs<Skill extends DescribedSkill>(skills: readonly Skill[]): [Skill, Skill][] {
  const entries = skills.map(entryOf);
  const frequencies = new Map<string, number>();
  for (const { terms } of entries) for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + 1);

  const byKey = new Map<string, SkillTerms<Skill>[]>();
  const pairs: [Skill, Skill][] = [];
  for (const entry of entries) {
    const rarestFirst = [...entry.terms].sort((a, b) => frequencies.get(a)! - frequencies.get(b)! || byteOrder(a, b));
    const rarest = rarestFirst.slice(0, rarestFirst.length - Math.ceil(MIN_OVERLAP * rarestFirst.length) + 1);
    // The first key is the whole description, so that the bounds never hide an exact copy.
    const keys = [
      `=${[...entry.terms].join(' ')}`,
      ...rarest.filter((term) => frequencies.get(term)! > 1).slice(0, MAX_KEYS),
    ];

    const twin = [...new Set(keys.flatMap((key) => byKey.get(key) ?? []))].find(
      (other) => overlap(entry.terms, other.terms) >= MIN_OVERLAP && !differInKind(entry, other),
    );
    if (twin) pairs.push([entry.skill, twin.skill]);
    for (const key of keys) {
      const earlier = byKey.get(key) ?? [];
      if (earlier.length < MAX_PER_KEY) byKey.set(key, [...earlier, entry]);
    }
  }
  return pairs;
}
