import type { Collection, SkillSummary } from '../../contract/api.js';
import type { Menu } from '../../contract/menu.js';
import type { Heading, Paging, ScopeChoice } from './frame.js';
import type { SourceRow, FolderProblem } from './problems.js';

/** In estimated tokens. */
export interface Cost {
  menu: number;
  everything: number;
  /** How many skills were measured. */
  measured: number;
}

/** Its `url` leads to its page. */
export type SkillCard = SkillSummary;

/** Its `url` leads to its page. */
export interface CollectionCard extends Collection {
  connectUrl: string;
}

export interface CatalogModel extends Heading {
  query: string | undefined;
  choice: ScopeChoice;
  collection: CollectionCard | undefined;
  /** On a collection's page: what the recommended budget buys. */
  menu: Omit<Menu, 'block'> | undefined;
  connectUrl: string;
  problemsUrl: string;
  cost: Cost | undefined;
  total: number;
  /** In a search: how many of `total` fit. The others are weak. */
  fitting: number;
  skills: SkillCard[];
  weak: SkillCard[];
  /** Why a name in the query leads to no skill, or to another than its author expects. */
  absences: FolderProblem[];
  failing: SourceRow[];
  errors: number;
  paging: Paging;
}

export interface CollectionsModel extends Heading {
  collections: CollectionCard[];
  catalogUrl: string;
}
