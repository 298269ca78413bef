import type { Denial } from '../../config/schema.js';
import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import type { Entry } from '../entry.js';
import { hasSuffix, ownerAndCopies, readingsOf, suffixedNameOf, type Names } from './naming.js';

type Subject = SkillRef & Pick<Entry, 'version' | 'current' | 'lastPlugin'>;

/** The config's denials for one source. */
export class DenyList {
  readonly #byName = new Map<string, { plugin?: string; denial: Denial }[]>();

  /** These may be a name that a clash with another source gave, which tells no plugin. */
  readonly #suffixed: Denial[];

  constructor(readonly denials: readonly Denial[]) {
    for (const denial of denials)
      for (const { plugin, name } of readingsOf(denial.name))
        if (!this.#byName.get(name)?.push({ plugin, denial })) this.#byName.set(name, [{ plugin, denial }]);
    this.#suffixed = denials.filter(({ name }) => hasSuffix(name));
  }

  /**
   * The denials that name this skill, or a revision of it. A plugin's prefix narrows one only while it is certain:
   * not under a broken manifest or behind a link, and not for a revision, whose bytes are the same in any plugin.
   */
  denialsOf(skill: Subject, names: Names): Denial[] {
    const { name, plugin, version = skill.current, current, lastPlugin } = skill;
    const bySuffix =
      plugin === undefined ? [] : this.#suffixed.filter((each) => each.name === suffixedNameOf(skill, names));
    if (!this.#byName.has(name) && !this.#byName.has(ownNameOf(skill))) return bySuffix;
    const twins = names.copies.has(name) ? ownerAndCopies(names, name) : [];
    const plugins = [
      undefined,
      plugin,
      version?.plugin,
      current?.plugin,
      lastPlugin,
      ...twins.map((twin) => twin.plugin),
    ];
    const isAnyPlugin = version?.isPluginUnknown ?? version?.isLinked;
    return [...new Set([name, ownNameOf(skill)])]
      .flatMap((each) => this.#byName.get(each) ?? [])
      .filter((named) => isAnyPlugin || named.denial.revision !== undefined || plugins.includes(named.plugin))
      .map(({ denial }) => denial)
      .concat(bySuffix);
  }

  /** With no revision, whether the skill as a whole is denied. */
  denies(skill: Subject, names: Names, revision?: string): boolean {
    // A broken manifest can take shared files away, and with them the revision that a denial names.
    const isRevisionInDoubt = skill.version?.isPluginUnknown && skill.version.rules.sharesAny;
    return this.denialsOf(skill, names).some(
      (denial) => isRevisionInDoubt || (denial.revision ?? revision) === revision,
    );
  }
}
