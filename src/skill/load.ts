import type { Diagnostic } from '../contract/api.js';
import { revisionOf } from '../contract/content.js';
import { SKILL_FILE } from '../contract/names.js';
import { SHARED_FOLDER } from '../contract/prompts.js';
import { visitPaced } from '../runtime/pace.js';
import { factsOf, type Digests, type FileFacts } from './digest.js';
import { isRefusal, placed, quoted, refusal, warning, type Finding } from './finding.js';
import { unreadable, type FoundSkill, type ServedSkill } from './inspect.js';
import { JoinedFiles } from './joined-files.js';
import { leftOutOf } from './left-out.js';
import { LIMITS } from './limits.js';
import { listFiles, type FileListing } from './list-files.js';
import { mediaTypeOf } from './media-type.js';
import { filesIn, outlineOf, type Outline } from './outline.js';
import type { SharedFiles } from './files/shared-files.js';
import { NOT_UTF8, readBody, type Body } from './skill-file.js';
import { ancestorsOf, ChangedError, pathWithin, UnreadableError, type ListedFile, type TreeFile } from './tree.js';

export interface SkillFile extends ListedFile, FileFacts {
  size: number;
  mediaType: string;
}

/** A skill's body and the digests of its files, all of one version. */
export interface LoadedSkill extends Body {
  found: ServedSkill;
  revision: string;
  /** By path, in byte order, SKILL.md and shared files among them. */
  files: ReadonlyMap<string, SkillFile>;
  diagnostics: Diagnostic[];
}

/** What is worth keeping of a load, however many skills there are. With an outline it is enough for `reloadSkill`. */
export interface Memo extends Pick<LoadedSkill, 'revision' | 'diagnostics'> {
  outline: Outline | undefined;
}

/** Why a skill that discovery accepted cannot be served after all. */
export interface Refused {
  refusals: Diagnostic[];
}

interface Hashed {
  files: ReadonlyMap<string, SkillFile>;
  findings: Finding[];
}

const skillFileIn = ({ files }: FileListing) => files.find(({ path }) => path === SKILL_FILE)!.content;

/** Throws `ChangedError` if the files differ from what was first seen of this version. */
async function listUnchanged(found: FoundSkill): Promise<FileListing> {
  const underWay = listFiles(found);
  const [listing, firstStamp] = await Promise.all([underWay, found.observed.firstListing(underWay)]);
  if (listing.stamp !== firstStamp || skillFileIn(listing).stamp !== found.stamp) throw new ChangedError();
  return listing;
}

function lfsWarning(file: string): Finding {
  const message = `${quoted(file)} is a Git LFS pointer, and the pointer is what is served. Commit the file itself.`;
  return warning('lfs-pointer', message, { file });
}

const describe = ({ path, target, isShared, content }: ListedFile, facts: FileFacts): SkillFile => ({
  path,
  target,
  isShared,
  content,
  size: content.size,
  mediaType: mediaTypeOf(path, facts),
  ...facts,
});

const byPath = (files: SkillFile[]) => new Map(files.map((file) => [file.path, file]));

async function hashFiles(
  listed: readonly ListedFile[],
  width: number,
  factsFor: (content: TreeFile) => FileFacts | Promise<FileFacts>,
): Promise<Hashed> {
  const files = new Array<SkillFile>(listed.length);
  const unreadables: Finding[] = [];
  await visitPaced(listed, width, async (file, index) => {
    try {
      files[index] = describe(file, await factsFor(file.content));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      unreadables.push({ ...unreadable(file.path), file: file.path });
    }
  });
  if (unreadables.length > 0) return { files: new Map(), findings: unreadables };
  return {
    files: byPath(files),
    findings: files.filter(({ isLfsPointer }) => isLfsPointer).map(({ path }) => lfsWarning(path)),
  };
}

const hashedSets = new WeakMap<SharedFiles, Promise<Hashed>>();

/** One reading, and one map in memory, for all the skills that get these files. */
function hashShared(set: SharedFiles, width: number, digests: Digests): Promise<Hashed> {
  let hashed = hashedSets.get(set);
  if (!hashed) {
    hashedSets.set(set, (hashed = hashFiles(set.files, width, (content) => digests.ofShared(content))));
    hashed.catch(() => hashedSets.delete(set));
  }
  return hashed;
}

function pastLimit({ files }: FileListing, sets: readonly SharedFiles[]): Finding | undefined {
  const count = sets.reduce((sum, set) => sum + set.files.length, files.length);
  const bytes = [...files.map(({ content }) => content.size), ...sets.map((set) => set.bytes)].reduce((a, b) => a + b);
  if (count <= LIMITS.filesInSkill && bytes <= LIMITS.bytesInSkill) return undefined;
  const message = "With its shared files the skill has over 10,000 files or 1 GiB. Narrow the source's share setting.";
  return refusal('limit-exceeded', message);
}

/** A skill with a `_shared` of its own keeps it, and does without the shared files that it stands in the way of. */
function besideOwn(shared: Hashed, own: readonly ListedFile[]): Hashed {
  const rivals = new Set(own.map(({ path }) => path).filter((path) => pathWithin(SHARED_FOLDER, path) !== undefined));
  if (rivals.size === 0) return shared;
  const folders = new Set([...rivals].flatMap(ancestorsOf));
  const isFree = (path: string) => !folders.has(path) && ![path, ...ancestorsOf(path)].some((each) => rivals.has(each));
  const files = new Map([...shared.files].filter(([path]) => isFree(path)));
  const message = `The skill's own "${SHARED_FOLDER}" hides shared files of the same paths. Rename it.`;
  const hiding = files.size < shared.files.size ? [warning('file-withheld', message, { file: SHARED_FOLDER })] : [];
  return { files, findings: [...shared.findings, ...hiding] };
}

async function sharedParts(found: FoundSkill, own: readonly ListedFile[], digests: Digests): Promise<Hashed[]> {
  const parts: Hashed[] = [];
  for (const set of found.sharing?.sets ?? [])
    parts.push(besideOwn(await hashShared(set, found.openTree().parallelism, digests), own));
  return parts;
}

const joined = (own: Hashed['files'], shared: Hashed[]) =>
  shared.length === 0 ? own : new JoinedFiles([own, ...shared.map(({ files }) => files)]);

/** Throws `ChangedError` unless the folder still holds the version that was found. */
export async function loadSkill(found: ServedSkill, digests: Digests): Promise<(LoadedSkill & Memo) | Refused> {
  const refuse = (findings: Finding[]) => ({ refusals: placed(findings, found) });
  const listing = await listUnchanged(found);
  if (listing.findings.some(isRefusal)) return refuse(listing.findings);
  const excess = pastLimit(listing, found.sharing?.sets ?? []);
  if (excess) return refuse([excess]);

  const skillFile = skillFileIn(listing);
  const skillBytes = await skillFile.read();
  const body = readBody(skillBytes);
  if (!body) return refuse([{ ...NOT_UTF8, file: listing.skillFileName }]);

  const parts = await sharedParts(found, listing.files, digests);
  const own = await hashFiles(listing.files, found.openTree().parallelism, (content) =>
    content === skillFile ? factsOf(skillBytes) : digests.of(content),
  );
  const findings = [own, ...parts].flatMap((part) => part.findings);
  if (findings.some(isRefusal)) return refuse(findings.filter(isRefusal));

  const files = joined(own.files, parts);
  const added = placed([...listing.findings, ...leftOutOf(listing, found), ...findings], found);
  if (found.standsIn) added.push(found.standsIn.warning);
  return {
    found,
    ...body,
    revision: revisionOf([...files.values()]),
    files,
    diagnostics: [...found.diagnostics, ...added],
    outline: listing.isLiteral ? outlineOf([...own.files.values()]) : undefined,
  };
}

/** The same for a skill that has been loaded before, at the cost of reading its SKILL.md. */
export async function reloadSkill(found: ServedSkill, memo: Memo, digests: Digests): Promise<LoadedSkill> {
  const listed = await filesIn(memo.outline!, found.openTree());
  const own = byPath(listed.map((file) => describe(file, file.facts)));
  const { instructions, firstLine } = readBody(await own.get(SKILL_FILE)!.content.read())!;
  const files = joined(own, await sharedParts(found, listed, digests));
  return { found, instructions, firstLine, revision: memo.revision, files, diagnostics: memo.diagnostics };
}

/** The skill without the files in these folders of it, whatever link leads to them, and with the revision of the rest. */
export function withoutFolders(skill: LoadedSkill, folders: readonly string[]): LoadedSkill {
  const isGone = (path?: string) =>
    path !== undefined && folders.some((folder) => pathWithin(folder, path) !== undefined);
  const kept = [...skill.files.values()].filter(({ path, target }) => !isGone(path) && !isGone(target));
  const diagnostics = skill.diagnostics.filter(({ file }) => !isGone(file));
  return { ...skill, files: byPath(kept), revision: revisionOf(kept), diagnostics };
}

/** How many of its files a loaded skill holds in memory by itself, and not together with other skills. */
export function ownFileCount({ found, files }: LoadedSkill): number {
  const shared = found.sharing?.sets.reduce((sum, set) => sum + set.files.length, 0) ?? 0;
  return Math.max(1, files.size - shared);
}

function provingStamp({ sharing }: FoundSkill, own: Iterable<ListedFile>, listingStamp: string): string | undefined {
  const isSettled =
    [...own].every(({ content }) => content.settled) && (sharing?.sets ?? []).every((set) => set.isSettled);
  return isSettled ? listingStamp + (sharing?.stamp ?? '') : undefined;
}

/** Equal stamps mean equal files, in any process. No file is read. Undefined while a file is too fresh for its stamp to prove it. */
export async function contentStampOf(found: ServedSkill): Promise<string | undefined> {
  const { files, stamp } = await listUnchanged(found);
  return provingStamp(found, files, stamp);
}

/** What `contentStampOf` would have given when the skill was loaded. */
export async function loadedStampOf({ found, files }: LoadedSkill): Promise<string | undefined> {
  return provingStamp(found, files.values(), (await found.observed.listing)!);
}
