import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import { isServed, type FoundSkill, type ServedSkill } from '../../skill/inspect.js';
import type { PastVersion, SourceContent } from '../../sources/source.js';
import type { VersionCache } from '../cache.js';
import { entryOf, type Entry } from '../entry.js';
import { nameSkills, skillsCalled } from '../names/naming.js';

/** A version that a skill has or had. `past` is unset for the one that it has. */
export interface Candidate {
  version: ServedSkill;
  past?: PastVersion;
  /** The plugin of the newest version. A denial of the skill there covers the older ones. */
  lastPlugin?: string;
}

/** The entry of a version as its source gives it. */
export function plainEntryOf(current: FoundSkill): Entry {
  const { source, name, plugin, isPluginUnknown, path, diagnostics } = current;
  const place = { source, name, plugin, isPluginUnknown, path, current };
  return entryOf(isServed(current) ? { ...place, version: current } : { ...place, faults: diagnostics });
}

/** Those of `versions` that could be served under this name, newest first. */
export async function* servable(versions: readonly PastVersion[], name: string): AsyncGenerator<Candidate> {
  let newest: FoundSkill | undefined;
  for (const past of versions) {
    const version = await past.open();
    newest ??= version;
    if (version && isServed(version) && version.name === name) yield { version, past, lastPlugin: newest!.plugin };
  }
}

/** A skill's current version, and then its history. */
export async function* versionsOf(entry: Entry, content: SourceContent): AsyncGenerator<Candidate> {
  const { current } = entry;
  if (!current) return;
  if (isServed(current)) yield { version: current };
  yield* servable((await content.history?.versionsOf(current)) ?? [], ownNameOf(entry));
}

/** What rules knew an earlier version as, where it lay. A clash may have renamed it, so the skills beside it are named again. */
export async function formerRefsOf({ version, past }: Candidate, cache: VersionCache): Promise<SkillRef[]> {
  if (!past || version.plugin === undefined) return [version];
  const refs: SkillRef[] = [];
  for (const others of await past.sameNamed(version.name)) {
    const names = await nameSkills([version, ...others].map(plainEntryOf), cache);
    const { source, plugin, name, ownName } = skillsCalled(names, version.name).find(
      ({ current }) => current === version,
    )!;
    refs.push({ source, plugin, name, ownName, isPluginUnknown: version.isPluginUnknown });
  }
  return refs;
}

/** A version, and then each form in which it may have been pinned elsewhere: with other placeholders for its large files. */
export async function formsOf(
  version: ServedSkill,
  content: SourceContent | undefined,
  cache: VersionCache,
): Promise<ServedSkill[]> {
  await cache.revisionOf(version);
  const variants = (await content?.lfsVariants?.(version)) ?? [];
  return [version, cache.factsOf(version).withPlaceholders ?? [], variants].flat().filter(isServed);
}

/** The candidate, in the form that has this revision. */
export async function withRevision(
  candidate: Candidate,
  revision: string,
  content: SourceContent,
  cache: VersionCache,
): Promise<Candidate | undefined> {
  for (const version of await formsOf(candidate.version, content, cache))
    if ((await cache.revisionOf(version)) === revision) return { ...candidate, version };
  return undefined;
}

export async function firstWith(
  revision: string,
  candidates: AsyncIterable<Candidate>,
  content: SourceContent,
  cache: VersionCache,
): Promise<Candidate | undefined> {
  for await (const candidate of candidates) {
    const found = await withRevision(candidate, revision, content, cache);
    if (found) return found;
  }
  return undefined;
}

/** Whether a version lay in the plugin that its skill is in now, so that the same rules hold for both. */
export function isInSamePlugin(version: FoundSkill, skill: SkillRef | undefined): boolean {
  return skill !== undefined && skill.plugin === version.plugin && skill.isPluginUnknown === version.isPluginUnknown;
}
