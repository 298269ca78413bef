import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { CatalogError } from '../../../contract/errors.js';
import type { Git } from '../../../git/process.js';
import { LFS_FOLDER, withoutPath } from '../clone/cache-folder.js';
import type { Fetcher } from '../remote/fetcher.js';
import { download } from './download.js';
import { pointerKeyOf, type Pointer } from './pointer.js';

export const NOT_DOWNLOADED = 'is stored with Git LFS, and has not been downloaded yet';

/** How a tree reads its LFS files. Which of them are withheld never changes, so that a version keeps its files. */
export interface LfsFiles {
  /** The cause, by the pointer's key. */
  readonly withheld: ReadonlyMap<string, string>;
  /** Changes with `withheld`. Empty while nothing is. */
  readonly stamp: string;
  pathOf(pointer: Pointer): string;
  has: (pointer: Pointer) => boolean;
  /** Gives the cause, if it cannot be had. */
  download(pointer: Pointer): Promise<string>;
}

/** The LFS objects of one clone. Clones share none, since knowing an object's id must not be enough to read it. */
export class LfsStore {
  /** For the trees that are opened from now on. It is replaced whenever another set of objects is withheld. */
  files: LfsFiles = {
    withheld: new Map(),
    stamp: '',
    pathOf: ({ oid }) => join(this.#folder, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid),
    has: (pointer) =>
      pointer.size === 0 || statSync(this.files.pathOf(pointer), { throwIfNoEntry: false })?.size === pointer.size,
    download: (pointer) => this.#download([pointer]),
  };
  readonly #folder: string;
  readonly #downloads = new PQueue({ concurrency: 1 });

  constructor(
    private readonly git: Git,
    private readonly fetcher: Fetcher,
  ) {
    this.#folder = join(git.directory, LFS_FOLDER);
  }

  /** Downloads a commit's objects, and withholds those that cannot be had. Throws if that may be only for now. */
  async provide(pointers: readonly Pointer[], mayDownload = true): Promise<void> {
    if (!mayDownload && this.#missing(pointers).length > 0)
      throw new CatalogError('unavailable', `A file ${NOT_DOWNLOADED}.`);
    this.withholdMissing(pointers, await this.#download(pointers));
  }

  /** Withholds those of a commit's objects that are not here, and no others. */
  withholdMissing(pointers: readonly Pointer[], cause: string): void {
    const missing = this.#missing(pointers).map(pointerKeyOf).sort();
    const stamp = missing.length === 0 ? '' : hash('sha256', cause + missing.join(), 'base64url');
    if (stamp !== this.files.stamp)
      this.files = { ...this.files, withheld: new Map(missing.map((key) => [key, cause])), stamp };
  }

  #missing(pointers: readonly Pointer[]): Pointer[] {
    return pointers.filter((pointer) => !this.files.has(pointer));
  }

  /** Gives why those that did not arrive cannot be had. */
  #download(pointers: readonly Pointer[]): Promise<string> {
    const run = async () => {
      const wanted = this.#missing(pointers);
      return wanted.length === 0 ? '' : download(this.git, this.fetcher, this.#folder, wanted, this.files.has);
    };
    return this.#downloads.add(run).catch(withoutPath);
  }
}
