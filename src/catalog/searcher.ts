import type { z } from 'zod';
import type { SkillSummary } from '../contract/api.js';
import { DEFAULT_SEARCH_LIMIT, type searchBodySchema } from '../contract/requests.js';
import type { Log } from '../runtime/log.js';
import { Search, type SearchSource } from '../search/search.js';
import { isInvocable } from '../skill/format/frontmatter-flags.js';
import { blockOf, withinBudget } from './output/budget.js';
import { isServedEntry, type ServedEntry } from './entry.js';
import type { Snapshot } from './snapshot.js';
import type { View } from './view.js';

export interface SearchResult {
  skills: SkillSummary[];
  total: number;
  /** No skill fits, whatever weak results there are. */
  isMiss: boolean;
  tokens?: number;
  omitted?: number;
  /** The prompt block for `skills`. It is made on request, since most callers want JSON. */
  toBlock(): string;
}

function sourcesOf({ sources }: Snapshot): SearchSource[] {
  return sources.map((index) => {
    const { id, settings, content, owners, copies } = index;
    const named = () => content && [...owners.values(), ...[...copies.values()].flat()];
    const skills = () =>
      named()
        ?.filter(isServedEntry)
        .filter((entry) => !index.isDenied(entry));
    return { id, hintsFile: settings.hints, skills, named };
  });
}

/** Joins the catalog to search: it hands over each snapshot's skills, and makes list entries of the results. */
export class Searcher {
  readonly #search: Search;

  constructor(
    private readonly current: () => Snapshot,
    log: Log,
    signal: AbortSignal,
  ) {
    this.#search = new Search(log);
    signal.addEventListener('abort', () => void this.#search.close());
  }

  noteChange(): void {
    this.#search.follow(sourcesOf(this.current()));
  }

  ready(): Promise<void> {
    return this.#search.ready();
  }

  /** What is amiss in the sources' hints files. */
  warnings(): Promise<string[]> {
    return this.#search.warnings();
  }

  /** Call `ready` first. `summarize` makes the entries, to which this adds what the search knows of each. */
  async search(
    view: View,
    {
      q,
      limit = DEFAULT_SEARCH_LIMIT,
      minConfidence,
      context,
      invocableOnly,
      budget,
    }: z.output<typeof searchBodySchema>,
    summarize: (skills: ServedEntry[]) => SkillSummary[],
  ): Promise<SearchResult> {
    const options = { limit, minConfidence, invocableOnly, context: typeof context === 'string' ? [context] : context };
    const { found, total, isMiss } = await this.#search.find(view, q, options);
    const skills = summarize(found.map(({ skill }) => skill));
    found.forEach(({ matched, confidence, reason }, at) => {
      const entry = skills[at]!;
      entry.matched = matched;
      entry.confidence = confidence;
      if (reason !== undefined) entry.reason = reason;
    });
    const offered = total - found.filter(({ skill }) => !isInvocable(skill.version)).length;
    if (budget === undefined) return { skills, total, isMiss, toBlock: () => blockOf(skills, offered) };
    const kept = withinBudget(budget, skills, offered);
    const omitted = skills.length - kept.skills.length;
    return { skills: kept.skills, total, isMiss, tokens: kept.tokens, omitted, toBlock: () => kept.block };
  }
}
