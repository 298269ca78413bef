import type { z } from 'zod';
import { CONFIDENT, type SkillSummary } from '../contract/api.js';
import { clipped, endOf } from '../contract/text.js';
import { CatalogError } from '../contract/errors.js';
import { isName } from '../contract/names.js';
import { availableSkillsBlock } from '../contract/prompts.js';
import { newestTurns } from '../contract/turns.js';
import { addressFor, type Conversation } from './conversation.js';
import { MAX_RESULT } from './excerpt.js';
import type { searchInput } from './inputs.js';

const MAX_QUERY = 32_000;
const MAX_RESULTS = 10;
/** Enough to name every skill of a group that a menu has folded. */
const MAX_NAMED_RESULTS = 200;
const MAX_DESCRIPTION = 3000;
// Most turns need no skill, and should not pay for ten whole descriptions.
const MAX_WEAK_DESCRIPTION = 300;
const MAX_NAMED_SOURCES = 10;
// Menus in English have more, so the first budget that is tried does not leave the result short.
const MIN_CHARACTERS_PER_TOKEN = 3;

const SEARCH_AGAIN = 'Search once more with other keywords for the kind of work, then go on with the task.';
const NO_MATCH = `No skill matches. ${SEARCH_AGAIN}`;
const ONLY_WEAK = `No skill matches well. Activate one below if it clearly fits. If none does: ${SEARCH_AGAIN}\n`;
const NO_SKILLS = 'There are no skills here. Go on with the task.';

function resultsWithin(most: number, skills: SkillSummary[], conversation: Conversation): string {
  if (skills.length === 0) return NO_MATCH;
  const isWeak = skills.every(({ confidence }) => confidence! < CONFIDENT);
  // Escaping can make a description six times as long.
  for (let length = isWeak ? MAX_WEAK_DESCRIPTION : MAX_DESCRIPTION; ; length >>= 1) {
    const entries = skills.map((skill) => ({
      ...skill,
      description: clipped(skill.description, length),
      url: addressFor(conversation, skill.url),
      ofPlugin: skill.plugin,
      isWeak,
    }));
    const results = (isWeak ? ONLY_WEAK : '') + availableSkillsBlock(entries);
    if (results.length <= most || length <= MAX_WEAK_DESCRIPTION) return results;
  }
}

/** The richest menu that fits a result. The service takes a budget in tokens, so a menu that is too long is asked for again. */
async function richestMenu(source: string | undefined, { menu }: Conversation): Promise<string> {
  if (!menu) throw new CatalogError('invalid_request', 'query: must be given');
  for (let budget = MAX_RESULT / MIN_CHARACTERS_PER_TOKEN; ;) {
    const block = await menu({ source, budget: Math.floor(budget) });
    if (block.length <= MAX_RESULT) return block || NO_SKILLS;
    budget *= Math.min(0.95, MAX_RESULT / block.length);
  }
}

function lineOnMissing(sources: string[]): string {
  const names = sources.slice(0, MAX_NAMED_SOURCES).join(', ') + (sources.length > MAX_NAMED_SOURCES ? ', …' : '');
  return `\nThe skills of these sources are missing for now, so a fitting one may exist all the same: ${names}`;
}

/** Names the further results that have the query as their plugin or as the first word of their name. */
function lineOnGroup(query: string, rest: SkillSummary[]): string {
  const word = query.trim().toLowerCase();
  const members = rest.filter(({ name, plugin }) => plugin === word || name.split('-')[0] === word);
  return members.length === 0 ? '' : `\nMore skills of this group: ${members.map(({ name }) => name).join(' ')}`;
}

export async function runSearchTool(
  { query = '', context, source, minConfidence }: z.output<typeof searchInput>,
  conversation: Conversation,
): Promise<string> {
  if (query.trim() === '') return richestMenu(source, conversation);
  let note = '';
  const skills = await conversation.reader.search(endOf(query, MAX_QUERY), {
    source,
    minConfidence,
    context: context && newestTurns(context),
    invocableOnly: true,
    limit: isName(query.trim().toLowerCase()) ? MAX_NAMED_RESULTS : MAX_RESULTS,
    onMissingSources: (sources) => (note = lineOnMissing(sources)),
  });
  note = lineOnGroup(query, skills.slice(MAX_RESULTS)) + note;
  return resultsWithin(MAX_RESULT - note.length, skills.slice(0, MAX_RESULTS), conversation) + note;
}
