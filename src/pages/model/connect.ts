import type { CollectionCard } from './catalog.js';
import type { Heading, Link, ScopeChoice } from './frame.js';

export interface Command {
  label: string;
  line: string;
  note?: string;
}

export interface ConnectModel extends Heading {
  choice: ScopeChoice;
  skills: number;
  /** What the git repository carries. Undefined while the skills are still being read. */
  inEditors: { skills: number; leftOut: (Link & { reason: string })[] } | undefined;
  /** Set if a source is chosen as well as a collection: editors and MCP then get the whole collection. */
  isNarrowerThanEndpoints: boolean;
  collection: CollectionCard | undefined;
  /** Set if there is a smaller choice to make than the one shown. */
  collectionsUrl: string | undefined;
  /** Absent if the service takes no keys. */
  key: { isUsed: boolean; commands: Command[] } | undefined;
  editors: Command[];
  mcp: Command[];
  pull: Command[];
  curl: Command[];
}
