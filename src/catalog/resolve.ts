import type { Version } from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import { isRefusal } from '../skill/finding.js';
import { isServed, type FoundSkill } from '../skill/inspect.js';
import type { LoadedSkill } from '../skill/load.js';
import type { DenyList } from './deny-list.js';
import type { SkillStore } from './store.js';
import { nearestNames } from './suggestions.js';
import type { Owner, View } from './view.js';

const denied = (name: string) =>
  new CatalogError(
    'skill_denied',
    `The skill "${name}", or this revision of it, has been withdrawn by the catalog's operators.`,
  );

function refused({ name }: FoundSkill, diagnostics: FoundSkill['diagnostics']): CatalogError {
  const reason = diagnostics.find(isRefusal)?.message ?? '';
  return new CatalogError('skill_invalid', `The skill "${name}" is refused. ${reason}`, {
    diagnostics: [...diagnostics],
  });
}

export function skillNotFound(name: string, view: View): CatalogError {
  return new CatalogError('skill_not_found', `There is no skill named "${name}".`, {
    suggestions: nearestNames(name, view.listed),
  });
}

/** Given the owner of a name, picks the version to serve and applies the deny list. */
export class VersionResolver {
  constructor(
    private readonly store: SkillStore,
    private readonly deny: DenyList,
  ) {}

  /** Undefined when a pinned revision is not known. */
  async load(owner: Owner, revision?: string): Promise<LoadedSkill | undefined> {
    const { source, name } = owner.skill;
    if (this.deny.denies(source, name, revision)) throw denied(name);
    const found = revision === undefined ? owner.skill : await this.#pinned(owner, revision);
    if (!found) return undefined;
    if (!isServed(found)) throw refused(found, found.diagnostics);
    const skill = await this.store.load(found);
    if ('refusals' in skill) throw refused(found, skill.refusals);
    if (this.deny.denies(source, name, skill.revision)) throw denied(name);
    return skill;
  }

  async versions(owner: Owner): Promise<Version[]> {
    const { source, name } = owner.skill;
    if (this.deny.denies(source, name)) throw denied(name);
    const history = (await owner.index.content.history?.(owner.skill)) ?? [];
    if (history.length === 0)
      return [{ revision: (await this.load(owner))!.revision, commit: null, date: null, subject: null }];

    const versions: Version[] = [];
    let newer: string | undefined;
    for (const version of history) {
      const revision = await this.#revisionOf(await version.inspect(), name);
      // A commit that changed only withheld files or modes brought no new version.
      if (revision !== undefined && revision === newer) versions.pop();
      newer = revision;
      const { id: commit, date, subject } = version.commit;
      if (revision !== undefined) versions.push({ revision, commit, date, subject });
    }
    return versions.filter(({ revision }) => !this.deny.denies(source, name, revision));
  }

  async #pinned({ skill, index }: Owner, revision: string): Promise<FoundSkill | undefined> {
    if ((await this.#revisionOf(skill, skill.name)) === revision) return skill;
    for (const version of (await index.content.history?.(skill)) ?? []) {
      const found = await version.inspect();
      if ((await this.#revisionOf(found, skill.name)) === revision) return found;
    }
    return undefined;
  }

  #revisionOf(found: FoundSkill, name: string): Promise<string | undefined> | undefined {
    return isServed(found) && found.name === name ? this.store.revisionOf(found) : undefined;
  }
}
