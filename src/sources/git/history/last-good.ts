import type { Diagnostic } from '../../../contract/api.js';
import { pace } from '../../../runtime/pace.js';
import { Digests } from '../../../skill/files/digest.js';
import { isServed, type SkillVersion } from '../../../skill/skill.js';
import { loadSkill } from '../../../skill/files/load.js';
import type { LastGood } from '../../source.js';
import type { GitHistory } from './history.js';

/** Finds, for each skill that cannot be activated, the newest version that can. */
export class LastGoodVersions {
  /** The blobs that a scan has read and found not to be UTF-8. */
  readonly notUtf8 = new Set<string>();
  /** What activation says of a version that discovery accepts. Empty for a good one. */
  readonly #refusals = new WeakMap<SkillVersion, readonly Diagnostic[]>();

  /** Takes note of what an activation found. True if the skill has a last good version. */
  async noteRefusal(skill: SkillVersion, refusals: readonly Diagnostic[], history: GitHistory): Promise<boolean> {
    const good = await this.#find(skill, history, new Digests());
    this.#refusals.set(skill, refusals);
    return good !== undefined;
  }

  /** By the refused version. */
  async replaceIn(skills: readonly SkillVersion[], history: GitHistory): Promise<Map<SkillVersion, LastGood>> {
    const digests = new Digests();
    const found = new Map<SkillVersion, LastGood>();
    for (const skill of skills) {
      if (!this.#hasBadFile(skill) && !this.#refusals.get(skill)?.length) continue;
      await pace();
      const good = await this.#find(skill, history, digests);
      if (good)
        found.set(skill, { ...good, faults: [...skill.diagnostics, ...(await this.#refusalsOf(skill, digests))] });
    }
    return found;
  }

  #hasBadFile(skill: SkillVersion): boolean {
    return !isServed(skill) || this.notUtf8.has(skill.stamp!);
  }

  async #find(
    skill: SkillVersion,
    history: GitHistory,
    digests: Digests,
  ): Promise<Omit<LastGood, 'faults'> | undefined> {
    const [current, ...earlier] = await history.versionsOf(skill);
    // No change outside its folder mends a SKILL.md.
    let badEdit = this.#hasBadFile(skill) ? current?.edit() : undefined;
    for (const past of earlier) {
      const version = past.edit() === badEdit ? undefined : await past.open();
      if (!version) continue;
      if (!isServed(version)) badEdit = past.edit();
      else if ((await this.#refusalsOf(version, digests)).length === 0) return { version, past };
    }
    return undefined;
  }

  async #refusalsOf(skill: SkillVersion, digests: Digests): Promise<readonly Diagnostic[]> {
    if (isServed(skill) && !this.#refusals.has(skill)) {
      const loaded = await loadSkill(skill, digests);
      this.#refusals.set(skill, 'refusals' in loaded ? loaded.refusals : []);
    }
    return this.#refusals.get(skill) ?? [];
  }
}
