import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import { isServed, type SkillVersion, type ServedVersion } from '../../skill/skill.js';
import type { PastVersion, SourceContent } from '../../sources/source.js';
import type { VersionCache } from '../cache.js';
import { plainEntryOf, type Entry } from '../entry.js';
import { nameSkills, skillsCalled } from '../names/naming.js';

/** A version that a skill has or had. `past` is unset for the one that it has. */
export interface Candidate {
  version: ServedVersion;
  past?: PastVersion;
  /** The plugin of the newest version. A denial of the skill there covers the older ones. */
  lastPlugin?: string;
}

interface Revisions {
  revisions: (string | undefined)[];
  isOuter: boolean;
}

const bytesOfRevisions = ({ revisions }: Revisions) => 100 * revisions.length;

/** A version from a history, if it could be served under this name. */
export async function openAs(name: string, past: PastVersion): Promise<ServedVersion | undefined> {
  const version = await past.open();
  return version && isServed(version) && version.name === name ? version : undefined;
}

/** The newest version that could be served under this name. */
export async function newestOf(name: string, history: readonly PastVersion[]): Promise<Candidate | undefined> {
  for (const past of history) {
    const version = await openAs(name, past);
    if (version) return { version, past };
  }
  return undefined;
}

/** What rules knew an earlier version as, where it lay. A clash may have renamed it, so the skills beside it are named again. */
export async function formerRefsOf({ version, past }: Candidate, cache: VersionCache): Promise<SkillRef[]> {
  if (!past || version.plugin === undefined) return [version];
  const refs: SkillRef[] = [];
  for (const others of await past.sameNamed(version.name)) {
    const names = await nameSkills([version, ...others].map(plainEntryOf), cache);
    const { source, plugin, name, ownName } = skillsCalled(names, version.name).find(
      ({ current }) => current?.key === version.key,
    )!;
    refs.push({ source, plugin, name, ownName, isPluginUnknown: version.isPluginUnknown });
  }
  return refs;
}

/** A version, and then each form in which it may have been pinned elsewhere: with other placeholders for its large files. */
export async function formsOf(
  version: ServedVersion,
  content: SourceContent | undefined,
  cache: VersionCache,
): Promise<ServedVersion[]> {
  await cache.revisionOf(version);
  const variants = (await content?.lfsVariants?.(version)) ?? [];
  return [version, cache.factsOf(version).withPlaceholders ?? [], variants].flat().filter(isServed);
}

/** Looks for the versions of one source that have one revision. */
export class RevisionSearch {
  constructor(
    private readonly revision: string,
    private readonly content: SourceContent,
    private readonly cache: VersionCache,
    /** Also gives each version that holds other skills, since it has further revisions without those. */
    private readonly takesOuterSkills = false,
  ) {}

  /** A skill's current version, and then its history. */
  async *ofSkill(entry: Entry): AsyncGenerator<Candidate> {
    const { current } = entry;
    if (!current) return;
    const version = isServed(current) && (await this.#formOf(current));
    if (version) yield { version };
    yield* this.among((await this.content.history?.versionsOf(current)) ?? [], ownNameOf(entry));
  }

  async *among(history: readonly PastVersion[], name: string): AsyncGenerator<Candidate> {
    for (const past of history) {
      // Opening a version takes a scan of its commit, and any caller can ask for a revision that none has.
      const known = await this.cache.keep(`revisions ${past.key}`, () => this.#revisionsOf(past), bytesOfRevisions);
      if (!known.revisions.includes(this.revision) && !(known.isOuter && this.takesOuterSkills)) continue;
      const opened = await openAs(name, past);
      const version = opened && (await this.#formOf(opened));
      if (version) yield { version, past, lastPlugin: (await history[0]!.open())?.plugin };
    }
  }

  async #revisionsOf(past: PastVersion): Promise<Revisions> {
    const version = await past.open();
    const forms = version && isServed(version) ? await formsOf(version, this.content, this.cache) : [];
    const revisions = await Promise.all(forms.map((form) => this.cache.revisionOf(form)));
    return { revisions, isOuter: forms.some(({ innerSkills }) => innerSkills.length > 0) };
  }

  async #formOf(version: ServedVersion): Promise<ServedVersion | undefined> {
    for (const form of await formsOf(version, this.content, this.cache))
      if ((await this.cache.revisionOf(form)) === this.revision) return form;
    return this.takesOuterSkills && version.innerSkills.length > 0 ? version : undefined;
  }
}

export async function firstOf(candidates: AsyncGenerator<Candidate>): Promise<Candidate | undefined> {
  for await (const candidate of candidates) return candidate;
  return undefined;
}

/** Whether a version lay in the plugin that its skill is in now, so that the same rules hold for both. */
export function isInSamePlugin(version: SkillVersion, skill: SkillRef | undefined): boolean {
  return skill !== undefined && skill.plugin === version.plugin && skill.isPluginUnknown === version.isPluginUnknown;
}
