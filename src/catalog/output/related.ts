import { posix } from 'node:path';
import { ownNameOf } from '../../contract/scope.js';
import { isInvocable } from '../../skill/format/frontmatter-flags.js';
import { ancestorsOf } from '../../skill/tree.js';
import { isServedEntry, type ServedEntry } from '../entry.js';
import { skillsCalled } from '../names/naming.js';
import type { Owner, View } from '../view.js';

/** The other skills in a view that an activation names. */
export interface Related {
  linkedSkills: string[];
  sameName: string[] | undefined;
}

/** The skill that a path of a source leads into: the innermost around it, or else the one that `../<name>/` names. */
function skillAt(path: string, from: ServedEntry, view: View, anySource: () => View): Owner | undefined {
  const index = view.sources.find(({ id }) => id === from.source);
  const folders = [...ancestorsOf(path).slice(1), path];
  const skill = folders.map((folder) => index?.entryAt(folder)).findLast((each) => each && each.path !== from.path);
  if (index && skill)
    return view.admits(skill) && index.isNamed(skill) ? { skill: view.entryOf({ skill, index }), index } : undefined;
  const [, name] = /^\.\.\/([a-z0-9-]+)(?:\/|$)/.exec(posix.relative(`/${from.path}`, `/${path}`)) ?? [];
  if (name === undefined) return undefined;
  // As the agent tools look it up: in the skill's own source first, and never in another plugin.
  const written = from.plugin === undefined ? name : `${from.plugin}:${name}`;
  const owner = index?.owners.get(name);
  const own =
    owner && owner.plugin === from.plugin && view.admits(owner)
      ? { skill: view.entryOf({ skill: owner, index: index! }), index: index! }
      : undefined;
  const found = own ?? anySource().find(written);
  return from.plugin === undefined || found?.skill.plugin === from.plugin ? found : undefined;
}

function linkedSkillsOf(paths: readonly string[], from: ServedEntry, view: View, anySource: () => View): string[] {
  const owners = paths.flatMap((path) => skillAt(path, from, view, anySource) ?? []);
  const served = owners.filter(
    ({ skill, index }) => isServedEntry(skill) && !index.isDenied(skill) && skill.name !== from.name,
  );
  return [...new Set(served.map(({ skill }) => skill.name))].sort();
}

/** Other plugins' listed skills that have this one's name, each as `<plugin>:<name>`. */
function sameNamed(from: ServedEntry, view: View): string[] {
  const name = ownNameOf(from);
  const others: string[] = [];
  for (const index of view.sources) {
    for (const skill of skillsCalled(index, name)) {
      if (skill.plugin === undefined || skill.plugin === from.plugin || !view.admits(skill)) continue;
      const listed = view.listedAs(view.entryOf({ skill, index }).name);
      if (listed && listed.version === skill.version && listed.name !== from.name && isInvocable(listed.version))
        others.push(`${skill.plugin}:${name}`);
    }
  }
  return others.sort();
}

/** `outsidePaths` are those that the skill's Markdown writes, from its source's root. `anySource` is the view without its `source`. */
export function relatedTo(
  skill: ServedEntry,
  outsidePaths: readonly string[],
  view: View,
  anySource: () => View,
): Related {
  const sameName = sameNamed(skill, view);
  return {
    linkedSkills: linkedSkillsOf(outsidePaths, skill, view, anySource),
    sameName: sameName.length > 0 ? sameName : undefined,
  };
}
