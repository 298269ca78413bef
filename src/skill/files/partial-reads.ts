import { ownFile } from './file-within.js';
import { openSkillFile, skillFileEntry, type SkillVersion, type ServedVersion } from '../skill.js';
import { listFiles } from './list-files.js';
import { readBody } from '../format/skill-file.js';
import { ChangedError, type Tree, type TreeEntry, type TreeFile } from '../tree.js';

export const QUERIES_FILE = 'evals/eval_queries.json';

async function skillFileAmong(tree: Tree, entries: TreeEntry[]): Promise<TreeFile> {
  const entry = skillFileEntry(entries);
  const file = entry && (await openSkillFile(tree, '', entry));
  if (!file || !('stamp' in file)) throw new ChangedError();
  return file;
}

async function queriesFileAmong(tree: Tree, folder: string, entries: TreeEntry[]): Promise<TreeFile | undefined> {
  const file = entries.some(({ name }) => name === 'evals') ? await ownFile(tree, folder, QUERIES_FILE) : 'absent';
  return typeof file === 'string' ? undefined : file;
}

/** A skill's SKILL.md, unread, with no other file listed. */
export async function locateSkillFile(version: SkillVersion): Promise<TreeFile> {
  const tree = version.openTree();
  return skillFileAmong(tree, await tree.list(''));
}

/** The instructions, empty if they are not UTF-8, and the unread queries file. No other file is listed or hashed. */
export async function readForSearch(
  version: ServedVersion,
): Promise<{ instructions: string; queriesFile: TreeFile | undefined }> {
  const tree = version.openTree();
  const entries = await tree.list('');
  const queriesFile = await queriesFileAmong(tree, '', entries);
  version.observed.queriesFile ??= queriesFile?.stamp ?? '';
  const skillFile = await skillFileAmong(tree, entries);
  return { instructions: readBody(await skillFile.read())?.instructions ?? '', queriesFile };
}

/** Whether all that has been seen of a skill since discovery still holds. It now has these `entries` in `folder`. */
export async function isAsSeen(
  skill: SkillVersion,
  tree: Tree,
  folder: string,
  entries: TreeEntry[],
): Promise<boolean> {
  const { listing, queriesFile } = skill.observed;
  try {
    if (queriesFile !== undefined && queriesFile !== ((await queriesFileAmong(tree, folder, entries))?.stamp ?? ''))
      return false;
    return listing === undefined || (await listing) === (await listFiles(skill)).stamp;
  } catch {
    // Whatever went wrong here is met again, and reported, when the skill is read anew.
    return false;
  }
}
