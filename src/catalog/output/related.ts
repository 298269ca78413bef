import { ownNameOf } from '../../contract/scope.js';
import { isInvocable } from '../../skill/format/frontmatter-flags.js';
import { ancestorsOf } from '../../skill/tree.js';
import { isServedEntry, type ServedEntry } from '../entry.js';
import { skillsCalled } from '../names/naming.js';
import type { View } from '../view.js';

/** The other skills in a view that an activation names. */
export interface Related {
  linkedSkills: string[];
  sameName: string[] | undefined;
}

/** The skills that these paths of a source lead into. The innermost skill around a path has it. */
function skillsAt(paths: readonly string[], from: ServedEntry, view: View): string[] {
  const index = view.sources.find(({ id }) => id === from.source);
  if (!index || paths.length === 0) return [];
  const names = new Set<string>();
  for (const path of paths) {
    const folders = [...ancestorsOf(path).slice(1), path];
    const skill = index.entryAt(folders.findLast((folder) => index.entryAt(folder)) ?? '');
    if (!skill || !view.admits(skill) || !index.isNamed(skill) || index.denied.has(skill.name)) continue;
    const entry = view.entryOf({ skill, index });
    if (isServedEntry(entry) && entry.name !== from.name) names.add(entry.name);
  }
  return [...names].sort();
}

/** Other plugins' listed skills that have this one's name, each as `<plugin>:<name>`. */
function sameNamed(from: ServedEntry, view: View): string[] {
  const name = ownNameOf(from);
  const others: string[] = [];
  for (const index of view.sources) {
    for (const skill of skillsCalled(index, name)) {
      if (skill.plugin === undefined || skill.plugin === from.plugin || !view.admits(skill)) continue;
      const listed = view.listedAs(view.entryOf({ skill, index }).name);
      if (listed?.version === skill.version && listed?.name !== from.name && isInvocable(listed!.version))
        others.push(`${skill.plugin}:${name}`);
    }
  }
  return others.sort();
}

/** `outsidePaths` are those that the skill's Markdown writes, from its source's root. */
export function relatedTo(skill: ServedEntry, outsidePaths: readonly string[], view: View): Related {
  const sameName = sameNamed(skill, view);
  return { linkedSkills: skillsAt(outsidePaths, skill, view), sameName: sameName.length > 0 ? sameName : undefined };
}
