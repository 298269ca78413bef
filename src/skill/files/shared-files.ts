import { hash } from 'node:crypto';
import { byteOrder } from '../../contract/names.js';
import { SHARED_FOLDER } from '../../contract/prompts.js';
import type { Digests } from './digest.js';
import { LIMITS } from '../limits.js';
import { ancestorsOf, type ListedFile, type TreeFile } from '../tree.js';
import { hashFiles, type HashedFiles } from './hash-files.js';

/** A file that `share` covers and that lies in no skill. Its path is relative to the source. */
export interface SharedFile {
  readonly path: string;
  readonly content: TreeFile;
}

/** A symbolic link and where it ends, both relative to the source. */
export interface Symlink {
  readonly path: string;
  readonly target: string;
}

/** The shared files of one plugin, or those that lie in none. Every skill that gets them holds the same object. */
export class SharedFiles {
  /** By their paths in a skill, in byte order. It stops one past the limit on a skill's files. */
  readonly files: readonly ListedFile[];
  readonly bytes: number;
  readonly isSettled: boolean;
  /** Changes whenever a file does. */
  readonly stamp: string;
  #hashed: Promise<HashedFiles> | undefined;
  #byTarget: Map<string, SharedFile[]> | undefined;

  /** `links` are shared themselves, and may lead to files that are `found` here or in `common`. */
  constructor(
    readonly found: readonly SharedFile[],
    readonly links: readonly Symlink[],
    readonly common: SharedFiles | undefined,
  ) {
    const all = found.slice(0, LIMITS.filesInSkill + 1);
    for (const link of links) {
      if (all.length > LIMITS.filesInSkill) break;
      for (const file of [...this.through(link), ...(common?.through(link) ?? [])]) all.push(file);
    }
    this.files = all
      .map(({ path, content }) => ({ path: `${SHARED_FOLDER}/${path}`, content, isShared: true as const }))
      .sort((a, b) => byteOrder(a.path, b.path));
    this.bytes = all.reduce((sum, { content }) => sum + content.size, 0);
    this.isSettled = all.every(({ content }) => content.settled);
    this.stamp = hash('sha256', this.files.map(({ path, content }) => `${content.stamp} ${path}\n`).join(''), 'base64');
  }

  /** The files by their content. They are read once, and held once, for all the skills that get them. */
  hash(width: number, digests: Digests): Promise<HashedFiles> {
    if (!this.#hashed) {
      this.#hashed = hashFiles(this.files, width, (content) => digests.of(content));
      this.#hashed.catch(() => (this.#hashed = undefined));
    }
    return this.#hashed;
  }

  /** Whether a link to this file or folder leads to any of the files. */
  holds(target: string): boolean {
    return this.#at(target).length > 0;
  }

  /** The files that a link leads to, by their paths under the link's. */
  through({ path, target }: Symlink): SharedFile[] {
    const rest = (file: string) => (target === '' ? `/${file}` : file.slice(target.length));
    return this.#at(target).map((file) => ({ path: path + rest(file.path), content: file.content }));
  }

  #at(target: string): SharedFile[] {
    if (!this.#byTarget) {
      this.#byTarget = new Map();
      for (const file of this.found.slice(0, LIMITS.filesInSkill + 1))
        for (const path of [...ancestorsOf(file.path), file.path])
          if (!this.#byTarget.get(path)?.push(file)) this.#byTarget.set(path, [file]);
    }
    return this.#byTarget.get(target) ?? [];
  }
}

/** What one skill gets from outside its folder. */
export interface Sharing {
  /** None is empty. */
  readonly sets: readonly SharedFiles[];
  /** By its path in the skill, the target of each link that leads to shared files. */
  readonly links: ReadonlyMap<string, string>;
  /** Equal stamps mean equal shared files. */
  readonly stamp: string;
}

/** `links` are those of the skill, by their paths in it. */
export function sharingOf(available: readonly SharedFiles[], links: readonly Symlink[]): Sharing | undefined {
  const sets = available.filter(({ files }) => files.length > 0);
  if (sets.length === 0) return undefined;
  const followed = links
    .filter(({ target }) => sets.some((set) => set.holds(target)))
    .sort((a, b) => byteOrder(a.path, b.path));
  return {
    sets,
    links: new Map(followed.map(({ path, target }) => [path, target])),
    stamp: hash('sha256', JSON.stringify([sets.map(({ stamp }) => stamp), followed]), 'base64'),
  };
}

/** The shared files behind the link at `link` in a skill, which callers know as `shown`. */
export function sharedThrough(sharing: Sharing | undefined, link: string, shown: string): ListedFile[] {
  const target = sharing?.links.get(link);
  return target === undefined ? [] : sharing!.sets.flatMap((set) => set.through({ path: shown, target }));
}
