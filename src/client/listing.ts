import { skillListSchema, type SkillSummary } from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import { availableSkillsBlock } from '../contract/prompts.js';
import type { DiscoverOptions, SearchOptions } from '../contract/reader.js';
import { scopeOf } from '../contract/scope.js';
import { withQuery } from '../contract/urls.js';
import type { Call } from './call.js';
import { notFromCatalog, parsed } from './failures.js';
import type { Transport } from './transport.js';

export interface MenuOptions extends Omit<SearchOptions, 'invocableOnly' | 'onMissingSources'> {
  /** The task. Without one the menu has every skill, in the richest form that fits any `budget`. */
  query?: string;
}

const NEEDING_A_QUERY = ['limit', 'minConfidence', 'context'] as const;

export function checkMenuOptions(options: MenuOptions): void {
  const misplaced = options.query === undefined && NEEDING_A_QUERY.find((option) => options[option] !== undefined);
  if (misplaced) throw new CatalogError('invalid_request', `${misplaced}: needs query`);
}

export interface Listing {
  skills: SkillSummary[];
  /** The sources that had not loaded, whose skills are therefore lacking. */
  missingSources: Set<string>;
}

export async function listSkills(transport: Transport, options: DiscoverOptions, call: Call): Promise<Listing> {
  const skills: SkillSummary[] = [];
  const missingSources = new Set<string>();
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  do {
    // A cache that ignores the query would give the first page for ever.
    if (cursors.has(cursor)) throw notFromCatalog();
    cursors.add(cursor);
    const path = withQuery('/skills', { ...scopeOf(options), include: options.include, cursor });
    const page = parsed(skillListSchema, await transport.get(path, call));
    skills.push(...page.skills);
    for (const id of page.missingSources ?? []) missingSources.add(id);
    // Only the cursor is taken: `next` starts with the server's public address, which may not be this client's.
    cursor = new URLSearchParams(page.next?.split('?')[1]).get('cursor') ?? undefined;
  } while (cursor !== undefined);
  return { skills, missingSources };
}

function searchBody(q: string, options: SearchOptions) {
  const { source, collection, limit, budget, invocableOnly, minConfidence, context } = options;
  return { q, source, collection, limit, budget, invocableOnly, minConfidence, context };
}

export async function searchSkills(
  transport: Transport,
  query: string,
  options: SearchOptions,
  call: Call,
): Promise<SkillSummary[]> {
  const { skills, missingSources } = parsed(
    skillListSchema,
    await transport.post('/search', searchBody(query, options), call),
  );
  if (missingSources?.length) options.onMissingSources?.(missingSources);
  return skills;
}

export async function fetchMenu(transport: Transport, options: MenuOptions, call: Call): Promise<string> {
  checkMenuOptions(options);
  const { query, budget } = options;
  // Without a budget, the server's own block holds one page.
  if (query === undefined && budget === undefined)
    return availableSkillsBlock((await listSkills(transport, scopeOf(options), call)).skills);
  const answer =
    query === undefined
      ? transport.get(withQuery('/skills', { ...scopeOf(options), format: 'prompt', budget }), call)
      : transport.post('/search', { ...searchBody(query, options), format: 'prompt' }, call);
  const block = String(await answer);
  // This goes into a prompt unread, so a proxy's page must not pass for it.
  if (block !== '' && !block.startsWith('<available_skills>')) throw notFromCatalog();
  return block;
}
