import { isServed, isSkillFileName, type SkillVersion } from '../../../skill/skill.js';
import { baseName, joinPath, pathWithin } from '../../../skill/tree.js';
import { firstCommitOf, type ChangeLog, type SkillFolder } from './change-log.js';
import { renamesBetween, type LoggedCommit } from './log.js';
import type { OldVersions } from './old-versions.js';

const MAX_MOVED_AT_ONCE = 100;
const MAX_BROKEN_EDITS = 20;
// Unrelated skills of one repository share these.
const BOILERPLATE = /^(\.|licen[cs]e|notice)/i;

/** The log as one head has it. */
interface LogAtHead {
  readonly log: ChangeLog;
  readonly versions: OldVersions;
  endOf(folder: SkillFolder): LoggedCommit | undefined;
  skillAt(folder: SkillFolder, commit: LoggedCommit): Promise<SkillVersion | undefined>;
  before(commit: LoggedCommit): LoggedCommit;
}

/** The folders that were there before this one, and left when it came or, as after a copy, since. */
function candidatesFor(folder: SkillFolder, history: LogAtHead): SkillFolder[] {
  const start = firstCommitOf(folder);
  const sameNamed = history.log
    .foldersNamed(baseName(folder.path))
    .filter((other) => firstCommitOf(other).order < start.order && (history.endOf(other)?.order ?? -1) >= start.order);
  // Under lenient names a skill can keep its name while its folder gets another.
  const others = history.versions.setup.rules.lenientNames
    ? history.log.folders.filter(({ endedBy }) => endedBy === start)
    : [];
  return [...new Set([...sameNamed, ...(others.length <= MAX_MOVED_AT_ONCE ? others : [])])];
}

/** The folder as it last was whole before a commit, since a move may bring the fix. */
async function lastWhole(
  folder: SkillFolder,
  until: LoggedCommit,
  history: LogAtHead,
): Promise<SkillVersion | undefined> {
  const last = await history.skillAt(folder, history.before(until));
  const edits = folder.commits.filter(({ order }) => order < until.order).slice(-MAX_BROKEN_EDITS);
  for (const commit of last && !isServed(last) ? edits.reverse() : []) {
    const skill = await history.skillAt(folder, commit);
    if (skill && isServed(skill)) return skill;
  }
  return last;
}

/** The files of one folder that went or were copied when another came, and whether git finds each in that one. */
async function filesMoved(from: SkillFolder, to: SkillFolder, history: LogAtHead) {
  const start = firstCommitOf(to);
  const [old, current] = [from, to].map(({ path }) => joinPath(history.log.base, path)) as [string, string];
  const changes = await renamesBetween(history.versions.clone.git, history.before(start).id, start.id, [old, current]);
  return changes.flatMap(({ from: was, to: is }) => {
    const path = pathWithin(old, was);
    return path && !BOILERPLATE.test(path)
      ? { path, isMoved: is !== undefined && pathWithin(current, is) !== undefined }
      : [];
  });
}

const isMovedSkillFile = ({ path, isMoved }: { path: string; isMoved: boolean }) => isMoved && isSkillFileName(path);

export async function isCopyOf(from: SkillFolder, to: SkillFolder, history: LogAtHead): Promise<boolean> {
  return (await filesMoved(from, to, history)).some(isMovedSkillFile);
}

async function isMove(from: SkillFolder, left: SkillVersion, to: SkillFolder, came: SkillVersion, history: LogAtHead) {
  if (left.folderName !== came.folderName && left.name !== came.name) return false;
  const start = firstCommitOf(to);
  const isLate = from.endedBy !== start;
  // A broken skill would be served as the one that left, and another plugin is usually another team.
  const isPlausible = isServed(came) && (left.plugin ?? came.plugin) === (came.plugin ?? left.plugin);
  if (isLate && !isPlausible) return false;
  if (!isLate && isPlausible && left.header?.description === came.header.description) return true;

  const files = await filesMoved(from, to, history);
  const others = files.filter(({ path }) => !isSkillFileName(path));
  const hasMostFiles = others.filter(({ isMoved }) => isMoved).length > others.length / 2;
  return files.some(isMovedSkillFile) || (!isLate && isPlausible && hasMostFiles);
}

async function findOrigin(
  folder: SkillFolder,
  candidates: SkillFolder[],
  history: LogAtHead,
): Promise<SkillFolder | undefined> {
  const start = firstCommitOf(folder);
  const came = await history.skillAt(folder, start);
  if (!came) return undefined;
  const left = await Promise.all(
    candidates.map(async (from) => ({ from, skill: await lastWhole(from, start, history) })),
  );
  // Where several went at once, as when two plugins move, each goes on in its own plugin.
  const ofPlugin = left.filter(({ skill }) => skill?.plugin === came.plugin);
  for (const { from, skill } of new Set([...ofPlugin, ...left]))
    if (skill && (await isMove(from, skill, folder, came, history))) return from;
  return undefined;
}

/** The folder from which this one was moved, as git's detection of renames tells. */
export async function originOf(folder: SkillFolder, history: LogAtHead): Promise<SkillFolder | undefined> {
  const candidates = candidatesFor(folder, history);
  if (candidates.length === 0) return undefined;
  // An answer holds for as long as no further folder of that name leaves.
  if (folder.origin?.candidates !== candidates.length)
    folder.origin = { folder: await findOrigin(folder, candidates, history), candidates: candidates.length };
  return folder.origin.folder;
}

/** The skill that a folder's went on as when a commit took its name. */
export async function renamedTo(
  folder: SkillFolder,
  commit: LoggedCommit,
  history: LogAtHead,
): Promise<SkillVersion | undefined> {
  if (folder.endedBy !== commit) return history.skillAt(folder, commit);
  const { base, folders } = history.log;
  const came = folders.filter((other) => firstCommitOf(other) === commit).slice(0, MAX_MOVED_AT_ONCE);
  if (came.length === 0) return undefined;
  const paths = [folder, ...came].map(({ path }) => joinPath(base, path));
  const changes = await renamesBetween(history.versions.clone.git, history.before(commit).id, commit.id, paths);
  const moved = changes.find(({ from, to }) => to && isSkillFileName(pathWithin(paths[0]!, from) ?? ''))?.to;
  const successor = came.find((_, at) => isSkillFileName(pathWithin(paths[at + 1]!, moved ?? '') ?? ''));
  return successor && history.skillAt(successor, commit);
}
