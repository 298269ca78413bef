import type { Denial } from '../../config/schema.js';
import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import type { Entry } from '../entry.js';
import { readingsOf, type Names } from './naming.js';

type Subject = SkillRef & Pick<Entry, 'version' | 'current' | 'lastPlugin'>;

/** The config's denials for one source. */
export class DenyList {
  readonly #byName = new Map<string, { plugin?: string; denial: Denial }[]>();

  constructor(readonly denials: readonly Denial[]) {
    for (const denial of denials)
      for (const { plugin, name } of readingsOf(denial.name))
        if (!this.#byName.get(name)?.push({ plugin, denial })) this.#byName.set(name, [{ plugin, denial }]);
  }

  /**
   * The denials that name this skill, or a revision of it. A plugin's prefix narrows one only while it is certain:
   * not under a broken manifest, and not for a revision, whose bytes are the same in any plugin.
   */
  denialsOf(skill: Subject, { copies, owners }: Names): Denial[] {
    const { name, plugin, version, current } = skill;
    if (!this.#byName.has(name) && !this.#byName.has(ownNameOf(skill))) return [];
    const twins = copies.has(name) ? [owners.get(name)!, ...copies.get(name)!] : [];
    const plugins = [
      undefined,
      plugin,
      version?.plugin,
      current?.plugin,
      skill.lastPlugin,
      ...twins.map((twin) => twin.plugin),
    ];
    const isAnyPlugin = version?.isPluginUnknown ?? current?.isPluginUnknown;
    return [...new Set([name, ownNameOf(skill)])]
      .flatMap((each) => this.#byName.get(each) ?? [])
      .filter((named) => isAnyPlugin || named.denial.revision !== undefined || plugins.includes(named.plugin))
      .map(({ denial }) => denial);
  }

  /** With no revision, whether the skill as a whole is denied. */
  denies(skill: Subject, names: Names, revision?: string): boolean {
    return this.denialsOf(skill, names).some((denial) => (denial.revision ?? revision) === revision);
  }
}
