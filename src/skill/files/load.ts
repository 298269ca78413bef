import type { Diagnostic } from '../../contract/api.js';
import { revisionOf } from '../../contract/content.js';
import { byteOrder, SKILL_FILE } from '../../contract/names.js';
import { SHARED_FOLDER } from '../../contract/prompts.js';
import { isDownloadMark } from '../../contract/withheld.js';
import { factsOf, type Digests } from './digest.js';
import { hashFiles, lfsWarning, type HashedFiles, type SkillFile } from './hash-files.js';
import type { SharedFiles } from './shared-files.js';
import { isRefusal, placed, refusal, warning, type Finding } from '../finding.js';
import { type SkillVersion, type ServedVersion } from '../skill.js';
import { leftOutOf } from './omitted-files.js';
import { LIMITS } from '../limits.js';
import { listFiles, type FileListing } from './list-files.js';
import { BAD_ENCODING, readBody, type Body } from '../format/skill-file.js';
import { ancestorsOf, ChangedError, pathWithin, type ListedFile } from '../tree.js';

export type { SkillFile };

/** A skill's body and the digests of its files, all of one version. */
export interface LoadedSkill extends Body {
  version: ServedVersion;
  revision: string;
  /** By path, in byte order, SKILL.md and shared files among them. */
  files: ReadonlyMap<string, SkillFile>;
  diagnostics: Diagnostic[];
  /** Set if placeholders were left out: the variant that keeps them, whose revision stored pins and denials may name. */
  withPlaceholders?: ServedVersion;
  isLiteral?: FileListing['isLiteral'];
}

/** Why a skill that discovery accepted cannot be served after all. */
export interface Refused {
  refusals: Diagnostic[];
}

const IS_POINTER =
  'is a Git LFS pointer, and not the file. Run "git lfs pull" in the folder, or commit the file itself';

const byPath = (files: SkillFile[]) => new Map(files.map((file) => [file.path, file]));
const isPlaceholder = ({ path, isLfsPointer }: SkillFile) => isLfsPointer || isDownloadMark(path);
const skillFileIn = ({ files }: FileListing) => files.find(({ path }) => path === SKILL_FILE)!.content;

/** Lists a version's files. Throws `ChangedError` if they differ from what was first seen of it. */
async function listUnchanged(version: SkillVersion): Promise<FileListing> {
  const underWay = listFiles(version);
  const [listing, firstStamp] = await Promise.all([underWay, version.observed.firstListing(underWay)]);
  if (listing.stamp !== firstStamp || skillFileIn(listing).stamp !== version.stamp) throw new ChangedError();
  return listing;
}

function pastLimit({ files }: FileListing, sets: readonly SharedFiles[]): Finding | undefined {
  const count = sets.reduce((sum, set) => sum + set.files.length, files.length);
  const bytes = [...files.map(({ content }) => content.size), ...sets.map((set) => set.bytes)].reduce((a, b) => a + b);
  if (count <= LIMITS.filesInSkill && bytes <= LIMITS.bytesInSkill) return undefined;
  const message = "With its shared files the skill has over 10,000 files or 1 GiB. Narrow the source's share setting.";
  return refusal('limit-exceeded', message);
}

/** The shared files that a skill's own `_shared` folder leaves room for. */
function besideOwn(shared: HashedFiles, own: readonly ListedFile[]): HashedFiles {
  const rivals = new Set(own.map(({ path }) => path).filter((path) => pathWithin(SHARED_FOLDER, path) !== undefined));
  if (rivals.size === 0) return shared;
  const folders = new Set([...rivals].flatMap(ancestorsOf));
  const isFree = (path: string) => !folders.has(path) && ![path, ...ancestorsOf(path)].some((each) => rivals.has(each));
  const files = shared.files.filter(({ path }) => isFree(path));
  const message = `The skill's own "${SHARED_FOLDER}" hides shared files of the same paths. Rename it.`;
  const hiding = files.length < shared.files.length ? [warning('file-withheld', message, { file: SHARED_FOLDER })] : [];
  return { files, findings: [...shared.findings, ...hiding] };
}

/** Reads a skill's body and hashes its files. Throws `ChangedError` unless the folder still holds that version. */
export async function loadSkill(version: ServedVersion, digests: Digests): Promise<LoadedSkill | Refused> {
  const refuse = (findings: Finding[]) => ({ refusals: placed(findings, version) });
  const listing = await listUnchanged(version);
  if (listing.findings.some(isRefusal)) return refuse(listing.findings);
  const sets = version.sharing?.sets ?? [];
  const excess = pastLimit(listing, sets);
  if (excess) return refuse([excess]);

  const skillFile = skillFileIn(listing);
  const skillBytes = await skillFile.read();
  const body = readBody(skillBytes);
  if (!body) return refuse([{ ...BAD_ENCODING, file: listing.skillFileName }]);

  const width = version.openTree().parallelism;
  const shared: HashedFiles[] = [];
  for (const set of sets) shared.push(besideOwn(await set.hash(width, digests), listing.files));
  const own = await hashFiles(listing.files, width, (content) =>
    content === skillFile ? factsOf(skillBytes) : digests.of(content),
  );
  const findings = own.findings.concat(...shared.map((part) => part.findings));
  if (findings.some(isRefusal)) return refuse(findings.filter(isRefusal));

  const all = own.files.concat(...shared.map((part) => part.files)).sort((a, b) => byteOrder(a.path, b.path));
  const files = version.keepsPlaceholders ? all : all.filter((file) => !isPlaceholder(file));
  if (files.length < all.length)
    for (const { path, isLfsPointer } of all) if (isLfsPointer) findings.push(lfsWarning(path, IS_POINTER));
  const added = placed([...listing.findings, ...leftOutOf(listing, version), ...findings], version);
  return {
    version,
    instructions: body.instructions,
    firstLine: body.firstLine,
    isLiteral: listing.isLiteral,
    revision: revisionOf(files),
    files: byPath(files),
    diagnostics: [...version.diagnostics, ...added],
    withPlaceholders: files.length < all.length ? keepingPlaceholders(version) : undefined,
  };
}

function keepingPlaceholders(version: ServedVersion): ServedVersion {
  return { ...version, key: `${version.key}+placeholders`, keepsPlaceholders: true };
}

/** The skill without the files in these folders of it, whatever link leads to them, and with the revision of the rest. */
export function withoutFolders(skill: LoadedSkill, folders: readonly string[]): LoadedSkill {
  const isGone = (path?: string) =>
    path !== undefined && folders.some((folder) => pathWithin(folder, path) !== undefined);
  const kept = [...skill.files.values()].filter(({ path, target }) => !isGone(path) && !isGone(target));
  const diagnostics = skill.diagnostics.filter(({ file }) => !isGone(file));
  return { ...skill, files: byPath(kept), revision: revisionOf(kept), diagnostics };
}

function provingStamp(
  { sharing, keepsPlaceholders }: SkillVersion,
  own: Iterable<ListedFile>,
  listingStamp: string,
): string | undefined {
  const isSettled =
    [...own].every(({ content }) => content.settled) && (sharing?.sets ?? []).every((set) => set.isSettled);
  return isSettled ? `${listingStamp}${sharing?.stamp ?? ''}${keepsPlaceholders ? '+' : '-'}` : undefined;
}

/** A stamp that is equal for equal files, in any process. No file is read. Undefined while one is too fresh to tell. */
export async function contentStampOf(version: ServedVersion): Promise<string | undefined> {
  const { files, stamp } = await listUnchanged(version);
  return provingStamp(version, files, stamp);
}

/** What `contentStampOf` would have given when the skill was loaded. */
export async function loadedStampOf({ version, files }: LoadedSkill): Promise<string | undefined> {
  return provingStamp(version, files.values(), (await version.observed.listing)!);
}
