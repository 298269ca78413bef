import { byteOrder } from '../contract/names.js';
import { termOf, tokenize } from '../search/tokens.js';

interface Described {
  name: string;
  description: string;
}

interface Entry<Skill> {
  skill: Skill;
  terms: Set<string>;
  /** Those of the first sentence. Later ones often name a neighbour, to say what the skill is not for. */
  lead: Set<string>;
  /** The terms of the first sentence that are also in the skill's name. */
  subject: string[];
  /** Proper names and numbers. */
  names: string[];
}

/** Shared terms over all terms of the two descriptions. */
const LEAST_OVERLAP = 0.6;
// These two bound the comparisons for each skill, however alike the catalog's descriptions are.
const MOST_KEYS = 12;
const MOST_PER_KEY = 8;

const PROPER_NAME = /(?<=[\p{L},] |[(/\p{sc=Han}])\p{Lu}[\p{Lu}\p{Ll}\p{N}]*|\b\w*\d\w*/gu;

const SENTENCE_END = /[.!?]\s|[。！？]/;

const termsOf = (text: string) => tokenize(text).map(termOf);

function entryOf<Skill extends Described>(skill: Skill): Entry<Skill> {
  const { name, description } = skill;
  const terms = new Set(termsOf(description));
  const lead = new Set(termsOf(description.split(SENTENCE_END, 1)[0]!));
  return {
    skill,
    terms,
    lead,
    subject: termsOf(name).filter((term) => lead.has(term)),
    names: termsOf(description.match(PROPER_NAME)?.join(' ') ?? '').filter((term) => terms.has(term)),
  };
}

function overlap(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared / (a.size + b.size - shared);
}

/** Families of skills share a template and differ in one telling word: "Kotlin", or "import" against "export". */
function differInKind(a: Entry<Described>, b: Entry<Described>): boolean {
  const lacks = (terms: Set<string>, wanted: string[]) => wanted.some((term) => !terms.has(term));
  return lacks(a.terms, b.names) || lacks(b.terms, a.names) || (lacks(a.lead, b.subject) && lacks(b.lead, a.subject));
}

/**
 * Pairs each skill with the earlier one, if any, that an agent could take it for. Two descriptions that overlap enough
 * must share one of their rarest terms, so only those that do are compared.
 */
export function confusablePairs<Skill extends Described>(skills: readonly Skill[]): [Skill, Skill][] {
  const entries = skills.map(entryOf);
  const holders = new Map<string, number>();
  for (const { terms } of entries) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);

  const byKey = new Map<string, Entry<Skill>[]>();
  const pairs: [Skill, Skill][] = [];
  for (const entry of entries) {
    const rarestFirst = [...entry.terms].sort((a, b) => holders.get(a)! - holders.get(b)! || byteOrder(a, b));
    const rarest = rarestFirst.slice(0, rarestFirst.length - Math.ceil(LEAST_OVERLAP * rarestFirst.length) + 1);
    // The first key is the whole description, so that the bounds never hide an exact copy.
    const keys = [`=${rarestFirst.join(' ')}`, ...rarest.filter((term) => holders.get(term)! > 1).slice(0, MOST_KEYS)];

    const twin = [...new Set(keys.flatMap((key) => byKey.get(key) ?? []))].find(
      (other) => overlap(entry.terms, other.terms) >= LEAST_OVERLAP && !differInKind(entry, other),
    );
    if (twin) pairs.push([entry.skill, twin.skill]);
    for (const key of keys) {
      const earlier = byKey.get(key) ?? [];
      if (earlier.length < MOST_PER_KEY) byKey.set(key, [...earlier, entry]);
    }
  }
  return pairs;
}
