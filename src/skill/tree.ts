import type { Readable } from 'node:stream';

export interface TreeEntry {
  name: string;
  kind: 'file' | 'folder' | 'link' | 'submodule' | 'special';
  /** Equal ids mean equal content. Only git has them. */
  id?: string;
  /** Git ignores it in a working copy, so it is withheld, and a link to it leads to nothing. */
  isIgnored?: boolean;
}

export type LinkTarget =
  | { kind: 'file' | 'folder' | 'submodule' | 'special'; path: string }
  | { kind: 'outside'; isFile: boolean }
  | { kind: 'dangling' };

/** Both ends are included, as in HTTP. */
export interface ByteRange {
  start: number;
  end: number;
}

/** After this long a file counts as `settled`. File times move in ticks of the kernel's clock, of up to 10 ms. */
export const SETTLE_MS = 25;

/** One version of one file. A read gives that version's bytes or fails with `ChangedError`. */
export interface TreeFile {
  readonly size: number;
  /** Differs between versions, and between files of different content. */
  readonly stamp: string;
  /** False if the file was written so recently that another write could leave the stamp as it is. */
  readonly settled: boolean;
  /** Why its content cannot be had, as in "it is …". Such a file is left out of its skill. */
  readonly withheld?: string;
  /** Its SHA-256, while a read would first have to download it. */
  readonly remoteDigest?: string;
  /** For small files. With `isEnough`, reading may stop as soon as that accepts the bytes so far. */
  read(isEnough?: (bytes: Buffer) => boolean): Promise<Buffer>;
  stream(range?: ByteRange): Promise<Readable>;
}

export interface ListedFile {
  /** As callers ask for it. */
  path: string;
  /** Where in the skill it really lies, if a link leads to it. */
  target?: string;
  /** It comes from outside the skill, and its path is `_shared/` and then its path in the source. */
  isShared?: true;
  content: TreeFile;
}

/** What a directory and a git tree both offer. Paths are relative, hold no link, and the root is ''. */
export interface Tree {
  /** How many reads are worth having under way at once. */
  readonly parallelism: number;
  list(folder: string): Promise<TreeEntry[]>;
  resolve(link: string): Promise<LinkTarget>;
  file(path: string): Promise<TreeFile>;
  /** Equal ids mean folders whose files are served alike. Only git has them. */
  idOf?(folder: string): Promise<string>;
  /** A way to open a folder later as a tree of its own, which keeps nothing else of this one in memory. */
  detach(folder: string): Promise<() => Tree>;
}

/** The tree no longer holds what was listed. Listing it again helps. */
export class ChangedError extends Error {}

/** The tree holds something that this process may not read. Trying again does not help. */
export class UnreadableError extends Error {}

export function joinPath(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function depthOf(path: string): number {
  return path === '' ? 0 : path.split('/').length;
}

/** The source's root is '.' in skills and diagnostics, and '' in a tree. */
export function folderOf(path: string): string {
  return path === '.' ? '' : path;
}

/** `path` as seen from `folder`, or undefined when it lies elsewhere. */
export function pathWithin(folder: string, path: string): string | undefined {
  if (folder === '') return path;
  if (path === folder) return '';
  return path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : undefined;
}

/** The folders above a path, from the root down. */
export function ancestorsOf(path: string): string[] {
  if (path === '') return [];
  const ancestors = [''];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) ancestors.push(path.slice(0, end));
  return ancestors;
}
