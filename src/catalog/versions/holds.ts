import type { Hold } from '../../config/schema.js';
import type { Diagnostic } from '../../contract/api.js';
import { readSkillName } from '../../contract/names.js';
import { ownNameOf } from '../../contract/scope.js';
import { placed, refusal } from '../../skill/finding.js';
import type { SourceContent } from '../../sources/source.js';
import type { VersionCache } from '../cache.js';
import { entryOf, relisted, type Entry } from '../entry.js';
import { ownerAndCopies, readingsOf, skillsCalled, type Names } from '../names/naming.js';
import { firstOf, formerRefsOf, isInSamePlugin, RevisionSearch, type Candidate } from './past.js';

export interface Held {
  /** By the author's name again, so that they can be named anew: a hold may bring a skill back. */
  entries: Entry[];
  unresolved: Diagnostic[];
  /** False if a read failed, so that a revision may yet be found. */
  isComplete: boolean;
}

function notFound({ name, source, revision }: Hold, path = name): Diagnostic {
  const message = `The config holds "${name}" at the revision ${revision.slice(0, 12)}, which this source does not have, so no version is served. Choose one from /skills/${name}/versions, or remove the hold.`;
  return placed([refusal('hold-unresolved', message)], { source, path })[0]!;
}

/** A plain name means every plugin's skill of that name, and a prefix one plugin's. */
function skillsMeant({ name }: Hold, names: Names): Entry[] {
  const aliased = names.aliases.get(name);
  if (aliased) return [aliased];
  const called = readingsOf(name).flatMap((reading) =>
    // A broken manifest must not lift a hold.
    skillsCalled(names, reading.name).filter(({ current }) => reading.plugin === undefined || current?.isPluginUnknown),
  );
  return [...new Set([...ownerAndCopies(names, name), ...called])];
}

async function heldEntry(found: Candidate, { current }: Partial<Entry>, cache: VersionCache): Promise<Entry> {
  const { version, past, lastPlugin } = found;
  const { source, name, path } = version;
  const formerRefs = isInSamePlugin(version, current) ? undefined : await formerRefsOf(found, cache);
  const { plugin, isPluginUnknown } = current ?? version;
  return entryOf({
    source,
    name,
    plugin,
    isPluginUnknown,
    path,
    version,
    past,
    current,
    lastPlugin,
    held: true,
    formerRefs,
  });
}

/** An entry for each skill that the hold names and that has had its revision, or else for a deleted one that had. */
async function findHeld(hold: Hold, names: Names, content: SourceContent, cache: VersionCache): Promise<Entry[]> {
  const search = new RevisionSearch(hold.revision, content, cache);
  const held: Entry[] = [];
  for (const entry of skillsMeant(hold, names)) {
    const found = await firstOf(search.ofSkill(entry));
    if (found) held.push(await heldEntry(found, entry, cache));
  }
  if (held.length > 0) return held;
  for (const { plugin, name } of readingsOf(hold.name)) {
    const living = skillsCalled(names, name);
    for (const { versions } of (await content.history?.formerSkills(name)) ?? []) {
      const found = await firstOf(search.among(versions, name));
      if (!found || (plugin ?? found.version.plugin) !== found.version.plugin) continue;
      const successor = living.find((entry) => entry.plugin === found.version.plugin);
      return [await heldEntry(found, successor ?? {}, cache)];
    }
  }
  return [];
}

/** With no version to serve, the skill is refused, since the newest is what the hold is against. Its name stays taken. */
function refusedEntries(hold: Hold, names: Names): Entry[] {
  const meant = skillsMeant(hold, names);
  const refuse = (entry: Entry) =>
    relisted(entry, {
      name: ownNameOf(entry),
      ownName: undefined,
      version: undefined,
      stale: undefined,
      faults: [notFound(hold, entry.path)],
    });
  if (meant.length > 0) return meant.map(refuse);
  const { plugin, name } = readSkillName(hold.name)!;
  return [entryOf({ source: hold.source, plugin, name, path: name, faults: [notFound(hold)] })];
}

/** Puts each held version in the place of the skill that its hold names. */
export async function applyHolds(
  entries: readonly Entry[],
  holds: readonly Hold[],
  { names, content, cache }: { names: Names; content: SourceContent | undefined; cache: VersionCache },
): Promise<Held> {
  const replacements = new Map<unknown, Entry>();
  const unresolved = new Array<Diagnostic>();
  let isComplete = true;
  const onFailure = () => void (isComplete = false);
  for (const hold of holds) {
    const held = (content && (await findHeld(hold, names, content, cache).catch(onFailure))) ?? [];
    if (held.length === 0) unresolved.push(notFound(hold));
    for (const entry of held.length > 0 ? held : refusedEntries(hold, names))
      replacements.set(entry.current ?? entry, entry);
  }
  const added = [...replacements.values()].filter(({ current }) => !current);
  return {
    entries: [...entries.map((entry) => replacements.get(entry.current) ?? entry), ...added],
    unresolved,
    isComplete,
  };
}
