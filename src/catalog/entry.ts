import type { Diagnostic } from '../contract/api.js';
import type { SkillRef } from '../contract/scope.js';
import { nextSkillId, type FoundSkill, type ServedSkill } from '../skill/inspect.js';

/** How a version is listed. */
export interface Listing extends SkillRef {
  readonly path: string;
  /** What is served. Unset for a skill that is refused. */
  readonly version?: ServedSkill;
  /** What the source has in this place now. Unset for a skill that is gone. */
  readonly current?: FoundSkill;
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

export type Entry = FoundSkill & Listing & { readonly listing: Listing };
export type ServedEntry = Entry & ServedSkill & { readonly version: ServedSkill };

export const isServedEntry = (entry: Entry): entry is ServedEntry => entry.version !== undefined;

const made = new WeakMap<object, Map<string, Entry>>();

export function entryOf(listing: Listing): Entry {
  const { version, current, name, plugin, held, stale, faults, without, path } = listing;
  const base = (version ?? current ?? { diagnostics: [] }) as FoundSkill;
  const entryKey = [
    base.key,
    current?.key,
    name,
    listing.lastPlugin,
    plugin,
    path,
    held,
    stale?.message,
    faults?.length,
    !version,
    without,
  ].join(' ');
  const known = made.get(base) ?? new Map<string, Entry>();
  if (!known.has(entryKey)) {
    const refused = { ...current!, header: undefined, diagnostics: faults ?? [] };
    const entry = {
      ...base,
      ...listing,
      listing,
      key: entryKey,
      isPluginUnknown: listing.isPluginUnknown,
      id: nextSkillId(),
      origin: current ?? version,
      header: version?.header,
      diagnostics: version?.diagnostics ?? faults ?? [],
      standsIn: stale && { refused, warning: stale },
    };
    made.set(base, known.set(entryKey, entry));
  }
  return known.get(entryKey)!;
}

export const relisted = <Kind extends Entry>(entry: Kind, changes: Partial<Listing>): Kind =>
  entryOf({ ...entry.listing, ...changes }) as Kind;

/** What rules and collections know a skill as. */
export function refOf<Skill extends SkillRef & Pick<Listing, 'nameInSource'>>(skill: Skill): Skill {
  return skill.nameInSource === undefined ? skill : { ...skill, name: skill.nameInSource, nameInSource: undefined };
}
