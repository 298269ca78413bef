import type { Diagnostic, Problem, SourceStatus } from '../../contract/api.js';
import type { Heading, Link, Paging, ScopeChoice } from './frame.js';

/** In the order that they are listed. */
export const STATES = [
  'refused',
  'stale',
  'withdrawn',
  'not listed',
  'with warnings',
  'renamed',
  'with notes',
] as const;
export type State = (typeof STATES)[number];

/** The lines of SKILL.md around a fault. */
export interface Excerpt {
  firstLine: number;
  faultLine: number;
  lines: string[];
}

/** All that is amiss with one folder of a source. */
export interface FolderProblem {
  source: string;
  path: string;
  state: State;
  diagnostics: Diagnostic[];
  /** The page of the skill in this folder, if it has one. */
  url: string | undefined;
  /** The skill that is served in its place. */
  winner: (Link & { source: string; path: string }) | undefined;
  excerpt: Excerpt | undefined;
}

export interface SourceRow {
  id: string;
  state: SourceStatus['state'] | 'loading';
  /** For operators alone, since an error can hold the remote's address and git's own words. */
  details?: SourceStatus & { catalogUrl: string; problemsUrl: string };
}

export interface ProblemsModel extends Heading {
  choice: ScopeChoice;
  sources: SourceRow[];
  counts: { state: State; count: number }[];
  problems: FolderProblem[];
  paging: Paging;
}

export interface ErrorModel extends Heading, Pick<Problem, 'status' | 'code' | 'detail' | 'requestId'> {
  /** Set if the skill that was asked for is gone. It takes the place of `detail`. */
  removal: { name: string; source: string; commit: string; date: string; renamedTo?: string } | undefined;
  suggestions: Link[];
  absences: FolderProblem[];
  /** Those that `absences` does not already give. */
  diagnostics: Diagnostic[];
  sources: SourceRow[];
  waysOn: Link[];
  signIn: Link | undefined;
  searchUrl: string | undefined;
}
