import type { Audit } from '../access/audit.js';
import type { Caller } from '../access/callers.js';
import type { Catalog } from '../catalog/catalog.js';
import type { Reader } from '../catalog/reader.js';
import type { Snapshot } from '../catalog/snapshot.js';
import type { Config } from '../config/schema.js';
import type { Scope } from '../contract/scope.js';
import { PageUrls } from './urls.js';

/** One request for a page, from someone who may have been turned away. */
export interface PageVisit {
  catalog: Pick<Catalog, 'reader'>;
  snapshot: Snapshot<Config>;
  caller: Caller | undefined;
  audit: Audit;
  /** The service's whole address, for commands. */
  publicBase: string;
  /** The path and query of the page to come back to after signing in or out. */
  here: string;
}

export interface AdmittedVisit extends PageVisit {
  caller: Caller;
}

export const readerOf = ({ catalog, snapshot, caller }: AdmittedVisit, scope?: Scope): Reader =>
  catalog.reader(caller.audience, scope, snapshot);

export const urlsOf = ({ snapshot }: PageVisit, scope?: Scope) => new PageUrls(snapshot.settings.baseUrl ?? '', scope);
