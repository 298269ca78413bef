import { rankerOf } from '../search/ranker.js';
import { DESCRIPTION_FRAME } from './word-lists.js';

export interface MenuMatch<Skill> {
  skill: Skill;
  /** The request's words that its name or description holds. */
  matched: string[];
}

/**
 * Ranks requests by names and descriptions alone, which is all that an agent chooses by.
 * The server's index is of no use for this: it holds the example requests themselves, so none could ever miss.
 */
export function menuRanker<Skill extends { name: string; description: string }>(menu: readonly Skill[]) {
  const rank = rankerOf(
    menu.map(({ name, description }) => ({ name, description: description.replace(DESCRIPTION_FRAME, ' '), body: '' })),
  );
  return async (request: string, limit: number): Promise<MenuMatch<Skill>[]> => {
    const { hits } = await rank(request, { limit, isExact: true });
    return hits.map(({ position, matched }) => ({ skill: menu[position]!, matched }));
  };
}
