import type { Diagnostic, SkillSummary, Version } from '../../contract/api.js';
import type { Scope } from '../../contract/scope.js';
import type { Command } from './connect.js';
import type { Heading, Link, Paging } from './frame.js';
import type { FolderProblem } from './problems.js';
import type { Formatted, Hunk } from './text.js';

export interface VersionRow extends Version {
  url: string;
  changesUrl: string | undefined;
  isShown: boolean;
  /** A later commit brought this content back. */
  isRestored: boolean;
  /** In a comparison, for a merge: who changed the skill on the branch. */
  branchAuthors?: string[];
}

export interface CompareChoice {
  action: string;
  scope: Scope;
  /** Each revision once. */
  versions: Version[];
  from: string;
  to: string;
}

export interface VersionTable {
  /** Newest first. Undefined while a long history is still being hashed. */
  versions: VersionRow[] | undefined;
  choice: CompareChoice | undefined;
}

/** Set on a page that shows another version than the one that agents get. */
export interface Superseded {
  isByHold: boolean;
  /** Undefined if the skill is gone. */
  currentUrl: string | undefined;
}

/** What a version holds that can act, reach out or hide. Each link leads to the line. */
export interface InventoryModel {
  scripts: Link[];
  tools: string[];
  hooks: string[];
  hosts: Link[];
  hiddenText: Link[];
}

/** The files directly in one folder, where '' is the skill's own. */
export interface FileGroup {
  path: string;
  files: (Link & { size: number; isScript: boolean })[];
}

export interface SkillModel extends Heading {
  skill: SkillSummary;
  revision: string;
  tokens: number;
  superseded: Superseded | undefined;
  diagnostics: Diagnostic[];
  sameNamed: FolderProblem[];
  instructions: { text: string; formatted: Formatted | undefined; sourceUrl: string };
  commands: Command[];
  needsKey: boolean;
  /** Undefined while the files are still being read. */
  inventory: InventoryModel | undefined;
  frontmatter: Record<string, unknown>;
  files: { total: number; folders: FileGroup[]; paging: Paging };
  history: VersionTable;
}

export interface SourceText {
  lines: string[];
  /** The same lines as HTML, for code in a known language. */
  highlighted: string[] | undefined;
  isUtf8: boolean;
}

export interface FileModel extends Heading {
  skill: Link;
  filesUrl: string;
  path: string;
  revision: string;
  size: number;
  mediaType: string;
  isScript: boolean;
  superseded: Superseded | undefined;
  rawUrl: string;
  /** The other way to see a Markdown file or a binary one. */
  otherView: Link | undefined;
  isImage: boolean;
  /** At most one of these two, and neither for a binary file. */
  formatted?: Formatted;
  source?: SourceText;
  /** Only the start of the file is shown. */
  isCut: boolean;
}

export interface FileChange {
  path: string;
  /** Set if the file was renamed. */
  formerPath?: string;
  kind: 'added' | 'removed' | 'changed' | 'renamed';
  diff: Hunk[] | 'binary' | 'too-large' | 'identical';
  isUtf8: boolean;
}

export interface ComparisonModel extends Heading {
  skill: Link;
  from: { revision: string; url: string };
  to: { revision: string; url: string };
  choice: CompareChoice | undefined;
  /** The commits between the two, newest first. */
  commits: VersionRow[];
  /** Undefined while the files are still being read. */
  additions: (Link & { kind: string })[] | undefined;
  total: number;
  /** Set on the page of one file. */
  allFilesUrl: string | undefined;
  files: (FileChange & { links: Link[]; aloneUrl: string })[];
  paging: Paging;
}
