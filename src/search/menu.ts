import { estimateTokenCount } from 'tokenx';
import { clipped } from '../contract/text.js';
import { CatalogError } from '../contract/errors.js';
import { groupWordsOf, type Menu, type MenuForm, type MenuLimits } from '../contract/menu.js';
import { pace } from '../runtime/pace.js';

export interface MenuSkill {
  name: string;
  description: string;
  plugin?: string;
  deprecated?: string;
}

/** A menu before it is wrapped and measured. */
interface Draft {
  form: MenuForm;
  named: number;
  lines: string[];
}

type Fit = (draft: Draft) => Promise<Menu | undefined>;

/** A shorter description says little more than the name does. */
const MIN_DESCRIPTION = 60;
const MAX_DEPRECATION = 300;
const MAX_SOURCE_LIST = 200;
/** No text has more by the estimator, so a longer block need not be counted. */
const MAX_CHARACTERS_PER_TOKEN = 10;
const LINES_BETWEEN_PAUSES = 100;

/** The texts that the estimator would count over a fifth too low, as measured against the o200k tokenizer. */
const languageConfigs = [
  { pattern: /\p{sc=Han}/u, averageCharsPerToken: 1.1 },
  // Hebrew and Arabic to Thai and Georgian, and Vietnamese.
  { pattern: /[\u0530-\u10ff\u1780-\u17ff\u1ea0-\u1eff]/, averageCharsPerToken: 2.5 },
  { pattern: /[a-z]\d|\d[a-z]/i, averageCharsPerToken: 1.5 },
  // Pinyin, in which the names of Chinese skills are often written.
  { pattern: /^(?=[a-z]{4}).*(?:zh|xi[aenu]|xu|qi|ao|[aeo]ng(?![elu]))/, averageCharsPerToken: 3 },
];

const CONTENTS: Record<MenuForm, string> = {
  descriptions: 'each with its description',
  shortened: 'with long descriptions shortened',
  names: 'by name only',
  groups: 'by name or as groups with a count (search for a group’s word to see its skills)',
};

/** Without a line break or a tag, an author's text cannot pass for another entry or end the block. */
const asOneLine = (text: string) =>
  text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replaceAll('<', '&lt;');

const markedName = ({ name, deprecated }: MenuSkill) => (deprecated === undefined ? name : `${name} (deprecated)`);

function describedDraft(skills: readonly MenuSkill[], maxLength = Infinity): Draft {
  const lines = skills.map(({ name, description, deprecated }) => {
    const mark =
      deprecated === undefined ? '' : ` (deprecated: ${clipped(deprecated, Math.min(maxLength, MAX_DEPRECATION))})`;
    return `${name}${mark}: ${clipped(description, maxLength)}`;
  });
  return { form: maxLength === Infinity ? 'descriptions' : 'shortened', named: skills.length, lines };
}

type Group = [word: string, members: MenuSkill[]];

/** Largest first. A skill with both a plugin and a common first word goes to the larger of the two. */
function groupsOf(skills: readonly MenuSkill[]): Group[] {
  const sizes = new Map<string, number>();
  for (const word of skills.flatMap(groupWordsOf)) sizes.set(word, (sizes.get(word) ?? 0) + 1);
  const groups = new Map<string, MenuSkill[]>();
  for (const skill of skills) {
    const word = groupWordsOf(skill).reduce((a, b) => (sizes.get(b)! > sizes.get(a)! ? b : a));
    if (!groups.get(word)?.push(skill)) groups.set(word, [skill]);
  }
  return [...groups].filter(([, members]) => members.length > 1).sort(([, a], [, b]) => b.length - a.length);
}

/** Shows the first `maxItems` of the groups and then of the names that are in none of them, and counts the rest. */
function groupedDraft(skills: readonly MenuSkill[], groups: Group[], maxItems = Infinity): Draft {
  const folded = new Set(groups.flatMap(([, members]) => members));
  const shown = groups.slice(0, maxItems);
  const named = skills.filter((skill) => !folded.has(skill)).slice(0, maxItems - shown.length);
  const rest = shown.reduce((count, [, members]) => count - members.length, skills.length - named.length);
  const lines = [];
  if (shown.length > 0) lines.push(`Groups: ${shown.map(([word, { length }]) => `${word} (${length})`).join(' ')}`);
  if (named.length > 0) lines.push(named.map(markedName).join(' '));
  if (rest > 0) lines.push(`${rest} more ${rest === 1 ? 'skill is' : 'skills are'} not shown.`);
  return { form: 'groups', named: named.length, lines };
}

/** The menu of the highest `detail` from `least` to `most` that fits, given that more detail takes more room. */
async function richest(least: number, most: number, draftAt: (detail: number) => Draft, fit: Fit) {
  let best = await fit(draftAt(least));
  for (let [low, high] = [least + 1, most]; best && low <= high;) {
    const detail = (low + high) >>> 1;
    const menu = await fit(draftAt(detail));
    if (menu) [best, low] = [menu, detail + 1];
    else high = detail - 1;
  }
  return best;
}

function fitWithin({ budget = Infinity, maxCharacters = Infinity }: MenuLimits, total: number, notes: string[]): Fit {
  return async ({ form, named, lines }) => {
    const heading =
      `You have ${total} ${total === 1 ? 'skill' : 'skills'}, listed ${CONTENTS[form]}. ` +
      'Activate one that fits the task, and use search_skills when this is not enough to choose.';
    const all = ['<available_skills>', heading, ...lines, ...notes, '</available_skills>'];
    const block = all.join('\n');
    await pace();
    if (block.length > Math.min(maxCharacters, budget * MAX_CHARACTERS_PER_TOKEN)) return undefined;
    let tokens = 0;
    for (let start = 0; start < all.length && tokens <= budget; start += LINES_BETWEEN_PAUSES) {
      tokens += estimateTokenCount(`${all.slice(start, start + LINES_BETWEEN_PAUSES).join('\n')}\n`, {
        languageConfigs,
      });
      await pace();
    }
    return tokens <= budget ? { block, form, total, named, tokens } : undefined;
  };
}

/** Gives up detail before it gives up skills. The same skills and limits always give the same bytes. */
export async function buildMenu(
  written: readonly MenuSkill[],
  limits: MenuLimits,
  missingSources: readonly string[] = [],
): Promise<Menu> {
  if (limits.budget !== undefined && !(Number.isInteger(limits.budget) && limits.budget >= 0))
    throw new CatalogError('invalid_request', 'budget: must be a whole number of tokens');
  if (written.length + missingSources.length === 0)
    return { block: '', form: 'descriptions', total: 0, named: 0, tokens: 0 };
  const skills = written.map(({ description, deprecated, ...skill }) => ({
    ...skill,
    description: asOneLine(description),
    deprecated: deprecated && asOneLine(deprecated),
  }));
  const notes =
    missingSources.length > 0
      ? [`Skills are missing from sources that did not load: ${clipped(missingSources.join(', '), MAX_SOURCE_LIST)}`]
      : [];
  const fit = fitWithin(limits, skills.length, notes);
  const longest = skills.reduce((most, { description }) => Math.max(most, description.length), MAX_DEPRECATION);
  const groups = groupsOf(skills);

  const menu =
    (await fit(describedDraft(skills))) ??
    (await richest(MIN_DESCRIPTION, longest, (length) => describedDraft(skills, length), fit)) ??
    (await fit({ form: 'names', named: skills.length, lines: [skills.map(markedName).join(' ')] })) ??
    (await richest(0, groups.length, (open) => groupedDraft(skills, groups.slice(0, groups.length - open)), fit)) ??
    (await richest(0, skills.length, (items) => groupedDraft(skills, groups, items), fit));
  if (!menu) throw new CatalogError('invalid_request', 'budget: is too small for any menu. Give it more tokens');
  return menu;
}
