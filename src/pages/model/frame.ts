import type { Scope } from '../../contract/scope.js';

export type Tab = 'Skills' | 'Collections' | 'Connect' | 'Problems' | 'API';

/** What every page's model says of itself. */
export interface Heading {
  title: string;
  tab?: Tab;
  /** What the reader has narrowed the catalog to. */
  scope?: Scope;
}

export interface Link {
  label: string;
  url: string;
}

/** What surrounds every page. */
export interface Frame {
  /** Set behind a proxy, where links lead to this origin. */
  origin: string | undefined;
  homeUrl: string;
  tabs: Record<Tab, string>;
  signedInAs: string | undefined;
  /** Signing in, changing the key and signing out, as far as they apply. */
  accountLinks: Link[];
}

export interface Paging {
  page: number;
  pages: number;
  previousUrl: string | undefined;
  nextUrl: string | undefined;
}

/** The controls that choose a scope. */
export interface ScopeChoice {
  action: string;
  source: { chosen: string | undefined; ids: string[] };
  collection: { chosen: string | undefined; ids: string[] };
}

export interface SignOutModel extends Heading {
  detail: string;
  links: Link[];
}
