import { totalBytes } from '../../catalog/output/archive.js';
import type { ServedEntry } from '../../catalog/entry.js';
import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import { SKILL_FILE } from '../../contract/names.js';
import { quoted, warning } from '../../skill/finding.js';
import { isSkillFileName } from '../../skill/skill.js';
import { MIB } from '../../skill/limits.js';
import { isInternal } from '../../skill/format/frontmatter-flags.js';
import { baseName } from '../../skill/tree.js';
import { ineligibleForGit, type IneligibleForGit } from './eligibility.js';
import { MAX_REPOSITORY_BYTES } from './limits.js';
import { placeSharedFiles, rootsOf, type SharingSkill } from './shared-files.js';

/** A source that is cut keeps one share of the limit. This many leave it 64 MiB, which is thousands of usual skills. */
const MIN_SHARES = 16;
const TOO_LARGE = `Its source takes a repository over the limit of ${MAX_REPOSITORY_BYTES / MIB} MiB. Move large files elsewhere, or install a collection.`;

/** One version of one skill, as a repository needs it. */
export interface RepositorySkill extends SharingSkill {
  readonly entry: ServedEntry;
  readonly source: string;
  readonly revision: string;
  readonly bytes: number;
  /** It has a SKILL.md further down. */
  readonly hasInnerSkill: boolean;
  readonly ineligible: IneligibleForGit | undefined;
}

export interface RepositoryContents {
  /** What editors get, sorted by name. */
  skills: RepositorySkill[];
  /** The other skills that the reader lists. */
  leftOut: { name: string; source: string; reason: string }[];
}

async function describe(skill: SkillHandle): Promise<RepositorySkill> {
  const { entry, revision, files } = skill;
  const shared = [...files.values()].filter(({ isShared }) => isShared);
  const roots = shared.length > 0 ? rootsOf(entry) : [];
  return {
    entry,
    name: entry.name,
    source: entry.source,
    revision,
    bytes: totalBytes(skill),
    hasInnerSkill: [...files.keys()].some((path) => path !== SKILL_FILE && isSkillFileName(baseName(path))),
    ineligible: await ineligibleForGit(skill),
    roots,
    sharedFiles: shared.filter(({ path }) => roots.some((root) => path.startsWith(root))),
  };
}

/** Of the skills that editors know by one name, the one that is listed under it is kept, or else the first. */
function* ineligibleAmong(skills: readonly RepositorySkill[]): Generator<RepositorySkill> {
  const taken = new Set(skills.flatMap(({ name, ineligible }) => (ineligible ? [] : name)));
  for (const skill of skills) {
    const name = skill.ineligible?.nameInEditors;
    if (name !== undefined && !taken.has(name)) taken.add(name);
    else if (skill.ineligible) yield skill;
  }
}

export const bytesOfSkills = (skills: readonly RepositorySkill[]): number =>
  skills.reduce((sum, { bytes }) => sum + bytes, 0);

/**
 * What has to go for the skills to fit. The largest source keeps only its smallest skills, and if need be the next.
 * Cutting it just to fit would leave every other source's users with clones of the largest size.
 */
export function* overLimit(skills: readonly RepositorySkill[], maxBytes: number): Generator<RepositorySkill> {
  let total = bytesOfSkills(skills);
  if (total <= maxBytes) return;
  const sources = [...new Set(skills.map(({ source }) => source))]
    .map((id) => skills.filter(({ source }) => source === id))
    .sort((a, b) => bytesOfSkills(b) - bytesOfSkills(a));
  for (const own of sources) {
    let room = maxBytes / Math.max(sources.length, MIN_SHARES);
    for (const skill of own.sort((a, b) => a.bytes - b.bytes)) {
      room -= skill.bytes;
      if (room >= 0) continue;
      total -= skill.bytes;
      yield skill;
    }
    if (total <= maxBytes) return;
  }
}

async function select(listed: readonly ServedEntry[], reader: Reader): Promise<RepositoryContents> {
  const reasons = new Map<string, string>();
  const leaveOut = ({ entry, name }: RepositorySkill, reason: string) => {
    reasons.set(name, reason);
    reader.report(entry, warning('protocol-ineligible', `Git repositories leave this skill out. ${reason}`));
  };
  const isKept = ({ name }: RepositorySkill) => !reasons.has(name);

  const offered = listed.filter((skill) => !isInternal(skill.version));
  const all = await reader.deriveAll(offered, 'git', describe);
  for (const skill of ineligibleAmong(all)) leaveOut(skill, skill.ineligible!.reason);
  for (const skill of overLimit(all.filter(isKept), MAX_REPOSITORY_BYTES)) leaveOut(skill, TOO_LARGE);
  const skills = all.filter(isKept);

  for (const { skill, path, rival } of placeSharedFiles(skills).conflicts) {
    const message = `Skills of one git repository want different files at ${quoted(path)}, so editors find none there. Install a collection for each plugin.`;
    reader.report(skill.entry, warning('protocol-ineligible', message), rival.entry);
  }

  const kept = new Set(skills.map(({ name }) => name));
  const reasonOf = (skill: ServedEntry) =>
    reasons.get(skill.name) ??
    (isInternal(skill.version)
      ? 'Its metadata marks it as internal.'
      : 'It cannot be activated. The diagnostics say why.');
  const leftOut = listed.filter(({ name }) => !kept.has(name));
  return {
    skills,
    leftOut: leftOut.map((skill) => ({ name: skill.name, source: skill.source, reason: reasonOf(skill) })),
  };
}

/** Which skills the git repository of the reader's scope holds, and why not the others. It reads each once, and starts no git. */
export function repositoryContents(reader: Reader): Promise<RepositoryContents> {
  const view = reader.view();
  return view.memo('git contents', () => select(view.listed, reader));
}
