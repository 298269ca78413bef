import MiniSearch from 'minisearch';
import type { SearchDocument } from '../../src/search/index/fields.js';
import { termOf, tokenize } from '../../src/search/tokens.js';
import { CUTOFF, index, TrialCatalog } from './catalogs.js';

/** The names of the best `CUTOFF` skills for a query. */
type Search = (query: string) => string[] | Promise<string[]>;

export interface Ranker {
  name: string;
  build: (skills: SearchDocument[]) => Search;
}

export const skillCatalog: Ranker = {
  name: 'skill-catalog',
  build(skills) {
    const catalog = new TrialCatalog(index(skills));
    return (query) => catalog.find(query);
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
          .map((result) => skills[result.id as number]!.name);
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
