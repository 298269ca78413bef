import { isCjk, tokenize } from '../../src/search/tokens.js';
import type { Request, Skill } from './dataset.js';

const LONG_WORD = 8;

const longestWordOf = (name: string) => name.split('-').reduce((a, b) => (b.length > a.length ? b : a));

/** For each name, a request that is its longest word, if that is long and at most `mostNames` names have it. */
export function longWords(names: string[], mostNames: number): Request[] {
  const holders = new Map<string, number>();
  for (const name of names)
    for (const word of new Set(name.split('-'))) holders.set(word, (holders.get(word) ?? 0) + 1);
  return names
    .map((name) => ({ set: 'name-words', query: longestWordOf(name), relevant: [name] }))
    .filter(({ query }) => query.length >= LONG_WORD && /^[a-z]+$/.test(query) && holders.get(query)! <= mostNames);
}

/** The word with two neighbours swapped, a letter dropped or a letter doubled. */
export function withTypo(word: string, random: () => number): string {
  const at = Math.floor(random() * (word.length - 1));
  const [letter, next] = [word[at]!, word[at + 1]!];
  const mistyped = [next + letter, next, letter + letter + next][Math.floor(random() * 3)]!;
  return mistyped === letter + next ? withTypo(word, random) : word.slice(0, at) + mistyped + word.slice(at + 2);
}

/** What a person might type at a search box to find each skill: a word of its name, its last two, or a typo. */
export function nameWords(names: string[], random: () => number): Request[] {
  return names.map((name) => {
    const word = longestWordOf(name);
    const forms = [
      word,
      word,
      name.split('-').slice(-2).join(' '),
      word.length < LONG_WORD ? word : withTypo(word, random),
    ];
    return { set: 'name-words', query: forms[Math.floor(random() * forms.length)]!, relevant: [name] };
  });
}

/** Makes the keywords that a model might send for a skill: up to three rare words of its description that its body repeats. */
export function topicsAmong(skills: Skill[], random: () => number): (name: string) => Request[] {
  const described = new Map(
    skills.map((skill) => [skill.name, { skill, words: new Set(tokenize(skill.description)) }]),
  );
  const holders = new Map<string, number>();
  for (const { words } of described.values()) for (const word of words) holders.set(word, (holders.get(word) ?? 0) + 1);
  return (name) => {
    const { skill, words } = described.get(name) ?? {};
    const weights = new Map<string, number>();
    for (const word of tokenize(skill?.body ?? ''))
      if (words?.has(word) && !isCjk(word) && !name.includes(word))
        weights.set(word, (weights.get(word) ?? 0) + Math.log(skills.length / holders.get(word)!) ** 2);
    const best = [...weights].sort(([, a], [, b]) => b - a).slice(0, 1 + Math.floor(random() ** 2 * 3));
    return best.length > 0
      ? [{ set: 'description-words', query: best.map(([word]) => word).join(' '), relevant: [name] }]
      : [];
  };
}

/** Each phrase that a description puts in double quotes, as a request for its skill. */
export function quotedTriggers(skills: Skill[]): Request[] {
  return skills.flatMap(({ name, description }) =>
    Array.from(description.matchAll(/["“]([^"“”]{2,80})["”]/g), ([, query]) => ({
      set: 'trigger',
      query: query!,
      relevant: [name],
    })),
  );
}
