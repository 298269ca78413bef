import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, recognize } from '../client/disk/compare.js';
import { inSourceLayout, Destination, type Layout, type PlacedVersion } from '../client/disk/copy.js';
import type { Disk } from '../client/disk/disk.js';
import { removeTree } from '../client/disk/file-system.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import { isSameVersion } from './lock.js';
import type { PastPulls, RecordedCopy } from './records.js';
import type { RemoteCatalog } from './remote.js';
import type { Offer } from './resolver.js';

/** For `catch`: whatever the catalog cannot tell is only not known. */
function unknown(error: unknown): undefined {
  if (!(error instanceof CatalogError)) throw error;
}

/** A copy of an earlier version, and whether files that match it may be removed or replaced. */
export interface EarlierCopy {
  copy: RecordedCopy;
  isReplaceable: boolean;
}

/** Finds out which files a version has, and where: from a record, else from the disk, else from the catalog. */
export class Copies {
  readonly #recorded = new Map<string, RecordedCopy[]>();
  readonly #downloaded = new Map<string, { copy: RecordedCopy; into: string }>();
  readonly #investigated = new Map<string, Promise<EarlierCopy | undefined>>();

  constructor(
    private readonly remote: RemoteCatalog,
    history: PastPulls,
  ) {
    for (const copy of history.all) this.#recorded.set(copy.name, [...this.recorded(copy.name), copy]);
  }

  recorded(name: string): RecordedCopy[] {
    return this.#recorded.get(name) ?? [];
  }

  /** The version as a lock of this layout has it. */
  async place(name: string, offer: Offer, layout: Layout, locked: PlacedVersion | undefined): Promise<PlacedVersion> {
    const { source, revision, path } = offer;
    if (layout === 'flat') return { source, revision };
    if (locked?.path !== undefined && locked.path === path && isSameVersion(offer, locked)) return locked;
    return inSourceLayout(await this.remote.manifest(name, offer), path);
  }

  /** The copy of a version, if that takes no request. */
  async atHand(disk: Disk, name: string, version: PlacedVersion): Promise<RecordedCopy | undefined> {
    const { revision } = version;
    const place = new Destination(name, version);
    const known =
      this.download(name, version)?.copy ??
      this.recorded(name).find((copy) => copy.revision === revision && copy.folder === place.folder);
    const copy = known ?? (await recognize(disk, place, (each) => each === revision));
    return copy && { name, revision, folder: copy.folder, files: copy.files };
  }

  async of(disk: Disk, name: string, version: PlacedVersion): Promise<RecordedCopy> {
    const known = await this.atHand(disk, name, version);
    if (known) return known;
    const copy = await describe(disk, new Destination(name, version), await this.remote.manifest(name, version));
    return { name, revision: version.revision, ...copy };
  }

  download(name: string, version: PlacedVersion) {
    return this.#downloaded.get(`${name} ${version.revision} ${version.path}`);
  }

  /** Downloads outlast a change of plan, so that a busy catalog is caught up with. */
  async fetch(name: string, version: PlacedVersion, into: string, signal: AbortSignal): Promise<void> {
    const { revision, path } = version;
    const copy = await this.remote.write(name, version, new Destination(name, version), into, signal);
    this.#downloaded.set(`${name} ${revision} ${path}`, { copy: { name, revision, ...copy }, into });
  }

  /**
   * Finds out what lies where a lock has a skill, when no record accounts for it. The lock and the server may both be a
   * stranger's, so it is replaceable only if the server sends those very bytes, or they are the locked ones and denied.
   */
  investigate(disk: Disk, name: string, locked: PlacedVersion): Promise<EarlierCopy | undefined> {
    if (!this.#investigated.has(name)) this.#investigated.set(name, this.#investigate(disk, name, locked));
    return this.#investigated.get(name)!;
  }

  async #investigate(disk: Disk, name: string, locked: PlacedVersion): Promise<EarlierCopy | undefined> {
    const place = new Destination(name, locked);
    const isRecorded = this.recorded(name).some(({ folder }) => folder === place.folder);
    const among = (revisions: string[]) => recognize(disk, place, (each) => revisions.includes(each));

    // A folder from a build cache can be behind its lock. The server is never told a revision that it has not named.
    const found =
      (await among([locked.revision])) ??
      (await among((await this.remote.revisions(name, locked.source).catch(unknown)) ?? []));
    if (!found) {
      const described = await this.of(disk, name, locked).catch(unknown);
      return described && { copy: described, isReplaceable: false };
    }
    const isLocked = found.revision === locked.revision;
    const isReplaceable =
      (isLocked && isRecorded) ||
      (await this.#canSend(name, { ...locked, revision: found.revision }).catch(
        (error: unknown) => unknown(error) ?? (isLocked && hasCode(error, 'skill_denied')),
      ));
    return { copy: { name, ...found }, isReplaceable };
  }

  /** Resolves once the catalog has sent files that hash to this revision. */
  async #canSend(name: string, version: PlacedVersion): Promise<true> {
    const scratch = await mkdtemp(join(tmpdir(), 'skill-catalog-'));
    try {
      await this.remote.write(name, version, new Destination(name, version), join(scratch, 'copy'));
      return true;
    } finally {
      await removeTree(scratch);
    }
  }
}
