import type { Reader } from '../../catalog/reader.js';
import type { CatalogError } from '../../contract/errors.js';
import type { LoadedSkill } from '../../skill/load.js';

/** The fields of a request's log line that MCP can fill in. */
export interface Trail {
  skill: string | undefined;
  source: string | undefined;
  revision: string | undefined;
  resource: string | undefined;
  tool: string | undefined;
  isActivation: boolean;
  matches: number | undefined;
  served(skill: LoadedSkill): void;
}

/** One MCP message from one caller. */
export interface Exchange {
  reader: Reader;
  audit: Trail;
  /** Callers see different catalogs, so no cache may share a result between them. */
  isPrivate: boolean;
  /** Records a failure, and gives the form of it that the caller may read. */
  fail(thrown: unknown): CatalogError;
}
