import { ownNameOf } from '../../contract/scope.js';
import { withoutFolders } from '../../skill/files/load.js';
import type { FormerSkill } from '../../sources/source.js';
import type { VersionCache } from '../cache.js';
import { entryOf, isServedEntry, refOf, type Entry, type ServedEntry } from '../entry.js';
import { denied } from '../errors.js';
import { readingsOf, skillsCalled, type NameReading } from '../names/naming.js';
import type { SourceIndex } from '../source-index.js';
import type { Owner, View } from '../view.js';
import { innerSkillsOf } from './nested.js';
import { formerRefsOf, isInSamePlugin, RevisionSearch, type Candidate } from './past.js';

const DAY_MS = 86_400_000;

/** A version, with the skill that it is a version of. That is unset for a skill that is gone. */
interface Found extends Candidate {
  skill?: Entry;
}

const rethrow = (error: unknown): never => {
  throw error;
};

/**
 * A version as one caller gets it, or undefined if that caller may not. A version goes only to those who may see it
 * where it lay, whatever has become of the skill since.
 */
export async function entryFor(
  found: Found,
  index: SourceIndex,
  view: View,
  cache: VersionCache,
): Promise<ServedEntry | undefined> {
  const { version, skill, lastPlugin } = found;
  const { source, plugin, isPluginUnknown, path } = version;
  const now = skill && view.admits(skill) ? skill : undefined;
  const refs = isInSamePlugin(version, now) ? [refOf(now!)] : await formerRefsOf(found, cache);
  const seenAs = refs.find((ref) => view.audience.sees(ref) && (now !== undefined || view.covers(ref)));
  if (!seenAs) return undefined;
  const { name, ownName, nameInSource } = now ?? (seenAs as Entry);
  const without = view.withheldOf(await innerSkillsOf(found, index, cache, rethrow));
  const listing = {
    source,
    plugin,
    isPluginUnknown,
    path,
    name,
    ownName,
    nameInSource,
    version,
    current: skill?.current,
    lastPlugin,
    without,
  };
  return entryOf(listing);
}

/** Of the files that the entry is served with. Undefined for a version that activation refuses. */
export async function servedRevisionOf(
  { version, without }: ServedEntry,
  cache: VersionCache,
): Promise<string | undefined> {
  if (!without) return cache.revisionOf(version);
  const loaded = await cache.load(version);
  return 'refusals' in loaded ? undefined : withoutFolders(loaded, without).revision;
}

/** A deleted skill's pins last for `keepDeletedDays`. Those of one that a newer folder replaced last as long as that does. */
function keepsPins({ isReplaced, removedBy }: FormerSkill, { settings }: SourceIndex): boolean {
  const days = settings.keepDeletedDays;
  return isReplaced || (days > 0 && Date.now() - Date.parse(removedBy.date) <= days * DAY_MS);
}

/** The versions in a source that a pin of this name may have been taken from, the likeliest first. */
async function* candidatesCalled(
  name: string,
  index: SourceIndex,
  search: RevisionSearch,
  first?: Entry,
): AsyncGenerator<Found> {
  const living = skillsCalled(index, name);
  const others = living.filter(({ current }) => current !== first?.current);
  if (!first && others.length === 0 && index.settings.keepDeletedDays === 0) return;
  for (const skill of first ? [first, ...others] : others)
    for await (const candidate of search.ofSkill(skill)) yield { ...candidate, skill };
  const isHeldAfterRemoval = first?.held && !first.current;
  for (const former of (await index.content?.history?.formerSkills(name)) ?? []) {
    if (!keepsPins(former, index) && !isHeldAfterRemoval) continue;
    for await (const candidate of search.among(former.versions, name)) {
      const skill = former.isReplaced ? living.find(({ plugin }) => plugin === candidate.version.plugin) : undefined;
      yield { ...candidate, skill };
    }
  }
}

/** The entry of a candidate, if this caller may have it and gets it with this revision. */
async function pinnedEntry(found: Found, revision: string, index: SourceIndex, view: View, cache: VersionCache) {
  const skill = await entryFor(found, index, view, cache);
  if (!skill || (await servedRevisionOf(skill, cache)) === revision) return skill;
  if ((await cache.revisionOf(skill.version)) !== revision) return undefined;
  // The pin names the files of an inner skill, which is hidden from this caller or denied.
  const inner = await innerSkillsOf(found, index, cache, rethrow);
  if (inner.some(({ ref }) => ref && !view.audience.sees(ref))) return undefined;
  throw denied(skill.name);
}

/** The version with this revision of a skill that has, or had, this name. `owner` is the skill that has it now. */
export async function findPinned(
  written: string,
  revision: string,
  owner: Owner | undefined,
  view: View,
  cache: VersionCache,
): Promise<Owner | undefined> {
  if (owner && isServedEntry(owner.skill) && (await servedRevisionOf(owner.skill, cache)) === revision) return owner;
  const name = owner && ownNameOf(owner.skill);
  const readings: NameReading[] = owner && written !== name ? [{ plugin: owner.skill.plugin, name: name! }] : [];
  readings.push(...readingsOf(written).filter((reading) => reading.name !== readings[0]?.name));
  for (const index of new Set([...(owner ? [owner.index] : []), ...view.sources])) {
    if (!index.content) continue;
    const search = new RevisionSearch(revision, index.content, cache, true);
    for (const reading of readings) {
      const first = index === owner?.index && reading.name === name ? owner.skill : undefined;
      // A pin does not reach past the name's owner to a skill that it shadows.
      const isShadowed = owner !== undefined && index !== owner.index;
      if (isShadowed && index.settings.keepDeletedDays === 0) continue;
      for await (const found of candidatesCalled(reading.name, index, search, first)) {
        const isMeant = [undefined, found.version.plugin, found.skill?.plugin].includes(reading.plugin);
        if (!isMeant || (isShadowed && found.skill)) continue;
        const skill = await pinnedEntry(found, revision, index, view, cache);
        if (skill) return { skill, index };
      }
    }
  }
  return undefined;
}
