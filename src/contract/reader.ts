import type { Readable } from 'node:stream';
import type { Activation, SkillSummary } from './api.js';

export interface DiscoverOptions {
  source?: string;
  include?: 'frontmatter';
}

export interface SearchOptions {
  source?: string;
  limit?: number;
  /** Keep only the leading entries whose prompt block fits in this many estimated tokens. */
  budget?: number;
  /** Leave out skills that set `disable-model-invocation`. */
  invocableOnly?: boolean;
}

export interface Pin {
  source?: string;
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
