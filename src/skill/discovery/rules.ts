import { isDotName, isNeverServed } from '../../contract/withheld.js';
import { Globs } from './globs.js';
import { joinPath } from '../tree.js';

let lastId = 0;

/** What a source's entry in the config says about finding its skills. Patterns are globs from the source's root. */
export interface DiscoverySettings {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly share: readonly string[];
  readonly nested: boolean;
  readonly lenientNames: boolean;
}

const asFolder = (pattern: string) => pattern.replace(/\/SKILL\.md$/, '');

/** Which skills and shared files a source has. Paths are relative to the source, and its root is ''. */
export class DiscoveryRules {
  /** Tells the versions of one open source from those of any other. */
  readonly id = ++lastId;
  readonly nested: boolean;
  readonly lenientNames: boolean;
  readonly #include: Globs;
  readonly #exclude: Globs;
  readonly #share: Globs;

  constructor({ include, exclude, share, nested, lenientNames }: DiscoverySettings) {
    this.nested = nested;
    this.lenientNames = lenientNames;
    this.#include = new Globs(include.map(asFolder));
    this.#exclude = new Globs(exclude.map(asFolder));
    this.#share = new Globs(share);
  }

  get sharesAny(): boolean {
    return !this.#share.isEmpty;
  }

  chooses(folder: string): boolean {
    return (this.#include.isEmpty || this.#include.covers(folder)) && !this.#exclude.covers(folder);
  }

  mayChooseBelow(folder: string): boolean {
    return (this.#include.isEmpty || this.#include.mayCoverBelow(folder)) && !this.#exclude.coversAllOf(folder);
  }

  /** Whether `share` covers the file at `path` in `folder`. Dot names in `folder` itself need no opening. */
  shares(path: string, folder = ''): boolean {
    const names = path.split('/');
    return (
      !names.some(isNeverServed) && this.#share.covers(joinPath(folder, path), { dotNames: names.filter(isDotName) })
    );
  }

  mayShareBelow(path: string, folder = ''): boolean {
    return (
      this.sharesAny &&
      this.#share.mayCoverBelow(joinPath(folder, path), { dotNames: path.split('/').filter(isDotName) })
    );
  }

  /** Whether a pattern of `include` covers a folder and writes out one of these names. */
  includesByName(folder: string, names: readonly string[]): boolean {
    return this.#include.covers(folder, { oneOf: names });
  }

  /** Whether `share` opens what git ignores. A pattern must write out one of the ignored names on its path. */
  opensIgnored(path: string, isFolder: boolean, ignoredNames: readonly string[]): boolean {
    const spelling = { oneOf: ignoredNames };
    return isFolder ? this.#share.mayCoverBelow(path, spelling) : this.#share.covers(path, spelling);
  }
}
