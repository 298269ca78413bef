import type { Readable } from 'node:stream';
import type { Activation, SkillSummary } from './api.js';
import type { Scope } from './scope.js';

export interface DiscoverOptions extends Scope {
  /** Any of `frontmatter`, `revision`, `links` and `examples`, with commas between them. */
  include?: string;
}

export interface SearchOptions extends Scope {
  limit?: number;
  /** Keep only the leading entries whose prompt block fits in this many estimated tokens. */
  budget?: number;
  /** Leave out skills that are kept from models. */
  invocableOnly?: boolean;
  /** Leave out results whose `confidence` is lower. From 0, the default, to 1. */
  minConfidence?: number;
  /** Earlier turns, oldest first. They decide when the query says little. */
  context?: string | readonly string[];
  /** Called if sources in scope have not loaded, so that their skills are lacking. */
  onMissingSources?: (ids: string[]) => void;
}

export interface Pin extends Scope {
  revision?: string;
}

export interface ResourceContent {
  stream: Readable;
  size: number;
  mediaType: string;
  /** `sha256:<hex>` */
  digest: string;
  revision: string;
}

/** The three levels and search, as both the catalog and the HTTP client offer them. */
export interface SkillReader {
  discover(options?: DiscoverOptions): Promise<SkillSummary[]>;
  search(query: string, options?: SearchOptions): Promise<SkillSummary[]>;
  activate(name: string, pin?: Pin): Promise<Activation>;
  readResource(name: string, path: string, pin?: Pin): Promise<ResourceContent>;
}
