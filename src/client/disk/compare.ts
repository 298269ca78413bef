import { posix } from 'node:path';
import type { Activation } from '../../contract/api.js';
import { revisionOf } from '../../contract/content.js';
import { SKILL_FILE } from '../../contract/names.js';
import { filesOf, isWithin, UNKNOWN_DIGEST, type Copy, type Destination } from './copy.js';
import type { Disk } from './disk.js';

// Left by running a Python script and by looking in the Finder. They are nobody's work, so they go with their skill.
const LITTER = /\/(?:__pycache__\/[^/]+\.pyc|\.DS_Store)$/;
const MAX_DOT_NAMES = 8;
const MAX_FILES_UNDER_DOT_NAME = 1000;

/** `unproven`: it is as a lock says, but nothing shows that it came from the catalog. */
export interface Edit {
  path: string;
  kind: 'added' | 'changed' | 'line-ends' | 'deleted' | 'unproven';
}

/** What it takes to get from what is on disk to the next copy of one skill, or to none. */
export interface Difference {
  next: Copy | undefined;
  /** The folders that it is leaving. */
  oldFolders: string[];
  /** The files of the next copy that are lacking, or are not as it has them. */
  missing: string[];
  /** The files that can go without loss. */
  outdated: string[];
  /** Somebody's work that stands in the way. */
  edits: Edit[];
  /** Programs that have only lost their executable bit. */
  lostModes: string[];
  /** What the service never serves, and so stays behind in the old folders. */
  leftBehind: string[];
}

/** What is known of a whole folder of skills, in which skills may share files and lie inside each other. */
export class FolderState {
  readonly #wanted = new Map<string, string>();
  readonly #replaceable = new Set<string>();

  /** Notes a copy that the folder is to hold. Of two digests for one path, the first stands. */
  want({ files }: Copy): void {
    for (const [path, digest] of files) if (!this.#wanted.get(path)) this.#wanted.set(path, digest);
  }

  wantedAt(path: string): string | undefined {
    return this.#wanted.get(path);
  }

  /** Notes a copy that came from the catalog, so that files which still match it are nobody's work. */
  allowToReplace({ files }: Copy): void {
    for (const [path, digest] of files) this.#replaceable.add(`${digest} ${path}`);
  }

  mayReplace(path: string, digest: string): boolean {
    return this.#replaceable.has(`${digest} ${path}`);
  }
}

async function hashed(disk: Disk, paths: Iterable<[inSkill: string, onDisk: string]>) {
  const files = [];
  for (const [path, onDisk] of paths) files.push({ path, digest: (await disk.file(onDisk))?.digest ?? UNKNOWN_DIGEST });
  return files;
}

/** The lists of files that a folder can be taken for. A source can open a dot name, so each may be the skill's or not. */
async function* readingsOf(disk: Disk, place: Destination) {
  const inSkill = (path: string): [string, string] => [path.slice(place.folder.length + 1), path];
  if (!(await disk.file(place.locate(SKILL_FILE)))) return;
  const { visible, withheld } = await disk.entriesAt(place.folder);
  const plain = await hashed(disk, [...visible.map(inSkill), ...place.shared]);
  yield plain;

  const readings = [plain];
  for (const dotName of withheld.filter((path) => posix.basename(path).startsWith('.')).slice(0, MAX_DOT_NAMES)) {
    const paths = (await disk.entriesAt(dotName)).visible;
    if (paths.length > MAX_FILES_UNDER_DOT_NAME) continue;
    const files = await hashed(disk, paths.map(inSkill));
    const longer = readings.map((reading) => [...reading, ...files]);
    readings.push(...longer);
    yield* longer;
  }
}

/** The copy that is on disk at this place, if it has a revision that `isMeant` accepts. It needs no list of files. */
export async function recognize(
  disk: Disk,
  place: Destination,
  isMeant: (revision: string) => boolean,
): Promise<(Copy & { revision: string }) | undefined> {
  for await (const files of readingsOf(disk, place)) {
    const revision = revisionOf(files);
    if (isMeant(revision)) return { ...place.copyOf(files), revision };
  }
  return undefined;
}

/** The copy that an activation describes. The digest of its SKILL.md is known if the file on disk gives it away. */
export async function describe(disk: Disk, place: Destination, manifest: Activation): Promise<Copy> {
  const path = place.locate(SKILL_FILE);
  const local = await disk.file(path);
  const digests = local ? [local.digest, ...(await disk.withOtherLineEnds(path))] : [];
  const digest = digests.find((each) => revisionOf(filesOf(manifest, each)) === manifest.revision);
  return place.copyOf(filesOf(manifest, digest ?? UNKNOWN_DIGEST));
}

async function editAt(disk: Disk, path: string, copies: readonly Copy[]): Promise<Edit> {
  const expected = copies.flatMap(({ files }) => files.get(path) ?? []);
  const digest = (await disk.file(path))?.digest;
  if (expected.length === 0) return { path, kind: 'added' };
  if (digest !== undefined && expected.includes(digest)) return { path, kind: 'unproven' };
  const isLineEnds = (await disk.withOtherLineEnds(path)).some((other) => expected.includes(other));
  return { path, kind: isLineEnds ? 'line-ends' : 'changed' };
}

/** Without its SKILL.md a folder is no skill, or one whose update was cut short, so nothing counts as deleted from it. */
async function deletedFrom(disk: Disk, earlier: readonly Copy[], next: Copy | undefined): Promise<Edit[]> {
  const described = earlier.filter(({ files }) => files.size > 0);
  const { folder, files } = next ?? described[0] ?? {};
  if (!files || described.length === 0 || !(await disk.file(`${folder}/${SKILL_FILE}`))) return [];
  const deleted: Edit[] = [];
  for (const path of files.keys()) {
    const wasThere = isWithin(folder!, path) && described.every((copy) => copy.files.has(path));
    if (wasThere && (await disk.entriesAt(path)).visible.length === 0) deleted.push({ path, kind: 'deleted' });
  }
  return deleted;
}

/** The entries that a change of this skill is about: those in its folders, and whatever stands where its files go. */
async function entriesConcerned(disk: Disk, folders: readonly string[], next: Copy | undefined): Promise<Set<string>> {
  const concerned = new Set<string>();
  for (const folder of folders) for (const path of (await disk.entriesAt(folder)).visible) concerned.add(path);
  for (const file of next?.files.keys() ?? []) {
    const { visible, withheld } = await disk.entriesAt(file);
    for (const path of [...visible, ...withheld]) concerned.add(path);
  }
  return concerned;
}

/** Compares one skill on disk with its next copy. `earlier` are the copies of it that may be there. */
export async function compare(
  disk: Disk,
  inventory: FolderState,
  earlier: readonly Copy[],
  next: Copy | undefined,
): Promise<Difference> {
  const copies = next ? [...earlier, next] : earlier;
  const folders = [...new Set(copies.map(({ folder }) => folder))];
  const concerned = await entriesConcerned(disk, folders, next);
  const earlierPaths = new Set(earlier.flatMap(({ files }) => [...files.keys()]));
  const difference: Difference = {
    next,
    oldFolders: folders.filter((folder) => folder !== next?.folder),
    missing: [],
    outdated: [],
    edits: await deletedFrom(disk, earlier, next),
    lostModes: [],
    leftBehind: [],
  };

  for (const path of new Set([...concerned, ...earlierPaths, ...(next?.files.keys() ?? [])])) {
    const [file, wanted, isNext] = [await disk.file(path), inventory.wantedAt(path), next?.files.has(path)];
    if (file && file.digest === wanted) {
      if (isNext && file.hasLostMode) difference.lostModes.push(path);
      continue;
    }
    if (isNext) difference.missing.push(path);
    if (file && inventory.mayReplace(path, file.digest)) {
      if (isNext || (wanted === undefined && earlierPaths.has(path))) difference.outdated.push(path);
    } else if (concerned.has(path)) {
      difference.edits.push(await editAt(disk, path, copies));
    }
  }

  const outdated = new Set(difference.outdated);
  for (const folder of difference.oldFolders.filter((old) => outdated.has(`${old}/${SKILL_FILE}`))) {
    for (const path of (await disk.entriesAt(folder)).withheld) {
      const isCache = path.endsWith('/__pycache__');
      const inside = isCache ? (await disk.entriesAt(path)).visible : [path];
      if (inside.every((each) => LITTER.test(each))) difference.outdated.push(path);
      else if (!outdated.has(path)) difference.leftBehind.push(path);
    }
  }
  return difference;
}
