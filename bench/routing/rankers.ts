import MiniSearch from 'minisearch';
import { buildIndex } from '../../src/search/build.js';
import type { SearchDocument } from '../../src/search/ranking.js';
import { termOf, tokenize } from '../../src/search/tokens.js';

export const CUTOFF = 10;

/** The numbers of the best `CUTOFF` skills for a query. */
export type Search = (query: string) => number[];

export interface Ranker {
  name: string;
  build: (skills: SearchDocument[]) => Search;
}

export const skillCatalog: Ranker = {
  name: 'skill-catalog',
  build(skills) {
    const index = buildIndex(skills);
    return (query) => index.rank(query, { limit: CUTOFF }).hits.map((hit) => hit.document);
  },
};

function miniSearch(name: string, options: Partial<ConstructorParameters<typeof MiniSearch>[0]>): Ranker {
  return {
    name,
    build(skills) {
      const index = new MiniSearch({ fields: ['name', 'description', 'body'], ...options });
      skills.forEach((skill, id) => index.add({ id, ...skill }));
      return (query) =>
        index
          .search(query)
          .slice(0, CUTOFF)
          .map((result) => result.id as number);
    },
  };
}

export const baselines = [
  // With the same tokens and stems as skill-catalog, so that the comparison is of ranking.
  miniSearch('MiniSearch, same terms', {
    tokenize,
    processTerm: termOf,
    searchOptions: { boost: { name: 2, description: 2 } },
  }),
  miniSearch('MiniSearch, default', {}),
];
