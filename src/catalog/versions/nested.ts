import { revisionOf } from '../../contract/content.js';
import { toName } from '../../contract/names.js';
import { SHARED_FOLDER } from '../../contract/prompts.js';
import type { SkillRef } from '../../contract/scope.js';
import { isServed } from '../../skill/skill.js';
import type { LoadedSkill } from '../../skill/files/load.js';
import { baseName, folderOf, joinPath, pathWithin } from '../../skill/tree.js';
import type { VersionCache } from '../cache.js';
import { plainEntryOf, type Entry } from '../entry.js';
import type { DenyList } from '../names/deny-list.js';
import type { Names } from '../names/naming.js';
import type { Candidate } from './past.js';

/** A skill whose folder lies inside another's. */
export interface InnerSkill {
  /** Within the outer skill. */
  folder: string;
  /** What rules know it as. Unset for a mere sample, which belongs to the outer skill. */
  ref: SkillRef | undefined;
  isDenied: boolean;
}

interface Index extends Names {
  deny: DenyList;
  entryAt(path: string): Entry | undefined;
}

/** The revision that the files of an inner folder have as a skill of their own. */
function revisionAt({ files }: LoadedSkill, folder: string): string {
  const own = [...files.values()].flatMap(({ path, digest }) => {
    const inner = pathWithin(SHARED_FOLDER, path) === undefined ? pathWithin(folder, path) : path;
    return inner === undefined ? [] : { path: inner, digest };
  });
  return revisionOf(own);
}

/**
 * The skills inside a version, each as it was in that version. A denial of what lies in the same folder today counts
 * too. One that cannot be checked against a denial counts as denied.
 */
export async function innerSkillsOf(
  { version: outer, past }: Candidate,
  index: Index,
  cache: VersionCache,
  onFailure: (error: unknown) => undefined,
): Promise<InnerSkill[]> {
  const { source, plugin, isPluginUnknown } = outer;

  async function innerSkillAt(folder: string): Promise<InnerSkill> {
    const today = index.entryAt(joinPath(folderOf(outer.path), folder));
    const version = past ? await past.open(folder) : today?.current;
    const entry = past ? version && plainEntryOf(version) : today;
    const byFolder = { source, plugin, isPluginUnknown, name: toName(baseName(folder)), version: outer };
    // With a broken manifest there is no telling whether it names this folder as a skill.
    const ref = entry ?? (outer.rules.nested || isPluginUnknown ? byFolder : undefined);
    const subjects = [entry ?? [], today ?? [], byFolder].flat();
    if (subjects.some((skill) => index.deny.denies(skill, index))) return { folder, ref, isDenied: true };

    const denials = subjects.flatMap((skill) => index.deny.denialsOf(skill, index));
    const loaded = denials.length > 0 ? await cache.load(outer) : undefined;
    if (!loaded || 'refusals' in loaded) return { folder, ref, isDenied: false };
    const revisions = [revisionAt(loaded, folder), version && isServed(version) && (await cache.revisionOf(version))];
    return { folder, ref, isDenied: denials.some(({ revision }) => revisions.includes(revision)) };
  }

  const skills: InnerSkill[] = [];
  for (const folder of outer.innerSkills)
    skills.push((await innerSkillAt(folder).catch(onFailure)) ?? { folder, ref: undefined, isDenied: true });
  return skills;
}
