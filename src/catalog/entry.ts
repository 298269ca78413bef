import type { Diagnostic } from '../contract/api.js';
import type { SkillRef } from '../contract/scope.js';
import { isServed, type SkillVersion, type ServedVersion } from '../skill/skill.js';
import type { PastVersion } from '../sources/source.js';

/** How a skill is listed, and which of its versions is served there. */
export interface Entry extends SkillRef {
  /** Entries with equal keys give equal answers. */
  readonly key: string;
  readonly path: string;
  /** What is served. Unset for a skill that is refused. */
  readonly version?: ServedVersion;
  /** Where in its history a held or last good version is from. */
  readonly past?: PastVersion;
  /** What the source has in this place now. Unset for a skill that is gone. */
  readonly current?: SkillVersion;
  /** The plugin that a skill which is gone was last in. */
  readonly lastPlugin?: string;
  /** Why nothing is served, or why an earlier version is. */
  readonly faults?: readonly Diagnostic[];
  readonly held?: true;
  /** On a last good version, the warning that says so. */
  readonly stale?: Diagnostic;
  /** What a version from elsewhere was known as there. A caller who may see none of these does not get it. */
  readonly formerRefs?: readonly SkillRef[];
  /** Folders of skills inside it, whose files are left out. */
  readonly without?: readonly string[];
  /** Its name in its source, if a view lists it under another. */
  readonly nameInSource?: string;
}

export type ServedEntry = Entry & { readonly version: ServedVersion };

export const isServedEntry = (entry: Entry): entry is ServedEntry => entry.version !== undefined;

/** The entry of a version as its source gives it. */
export function plainEntryOf(current: SkillVersion): Entry {
  const { key, source, name, plugin, isPluginUnknown, path, diagnostics } = current;
  return isServed(current)
    ? { key, source, name, plugin, isPluginUnknown, path, current, version: current }
    : { key, source, name, plugin, isPluginUnknown, path, current, faults: diagnostics };
}

export function entryOf<Fields extends Omit<Entry, 'key'>>(fields: Fields): Fields & { key: string } {
  const { source, version, name, plugin, path, held, stale, without } = fields;
  return { ...fields, key: JSON.stringify([version?.key, source, name, plugin, path, held, stale?.message, without]) };
}

export const relisted = (entry: Entry, changes: Partial<Entry>): Entry => entryOf({ ...entry, ...changes });

/** What rules and collections know a skill as. */
export function refOf<Skill extends SkillRef & Pick<Entry, 'nameInSource'>>(skill: Skill): Skill {
  return skill.nameInSource === undefined ? skill : { ...skill, name: skill.nameInSource, nameInSource: undefined };
}
