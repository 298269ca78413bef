import { revisionOf } from '../../contract/content.js';
import { toName } from '../../contract/names.js';
import { SHARED_FOLDER } from '../../contract/prompts.js';
import type { SkillRef } from '../../contract/scope.js';
import type { ServedVersion } from '../../skill/skill.js';
import type { LoadedSkill } from '../../skill/files/load.js';
import { baseName, folderOf, joinPath, pathWithin } from '../../skill/tree.js';
import type { VersionCache } from '../cache.js';
import type { Entry } from '../entry.js';
import type { DenyList } from '../names/deny-list.js';
import type { Names } from '../names/naming.js';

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

/** The skills inside any version, old or new. One that cannot be checked against a denial counts as denied. */
export async function innerSkillsOf(
  outer: ServedVersion,
  index: Index,
  cache: VersionCache,
  onFailure: (error: unknown) => undefined,
): Promise<InnerSkill[]> {
  const { source, plugin, isPluginUnknown } = outer;
  const skills: InnerSkill[] = [];
  for (const folder of outer.innerSkills) {
    const entry = index.entryAt(joinPath(folderOf(outer.path), folder));
    const byFolder = { source, plugin, isPluginUnknown, name: toName(baseName(folder)), version: outer };
    const denials = [entry ?? [], byFolder].flat().flatMap((skill) => index.deny.denialsOf(skill, index));
    const hasDeniedRevision = async () => {
      const loaded = await cache.load(outer);
      if ('refusals' in loaded) return false;
      const isCurrent = entry?.current !== undefined && index.entryAt(outer.path)?.current === outer;
      const current =
        isCurrent && entry.current.header ? await cache.revisionOf(entry.current as ServedVersion) : undefined;
      return denials.some(({ revision }) => revision === current || revision === revisionAt(loaded, folder));
    };
    const isDenied =
      denials.some(({ revision }) => revision === undefined) ||
      (denials.length > 0 && ((await hasDeniedRevision().catch(onFailure)) ?? true));
    skills.push({ folder, isDenied, ref: entry ?? (outer.selection.rules.nested ? byFolder : undefined) });
  }
  return skills;
}
