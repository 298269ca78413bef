import type { CatalogSettings, Config, Denial } from '../../config/schema.js';
import { readingsOf } from '../names/naming.js';
import { SkillPattern } from '../names/patterns.js';
import type { Snapshot } from '../snapshot.js';
import type { SourceIndex } from '../source-index.js';
import { nearestNames } from '../names/suggestions.js';
import type { Owner } from '../view.js';

/** A source that has not loaded may yet hold the skill, and has a warning of its own. */
function mayMatch(pattern: SkillPattern, sources: readonly SourceIndex[]): boolean {
  return sources.some((index) => {
    if (!pattern.matchesSource(index.id)) return false;
    for (const skill of index.entries()) if (pattern.matches(skill) && index.isNamed(skill)) return true;
    return !index.content;
  });
}

/** By entry of `deny`, the skills that it names. */
function deniedSkills({ sources, settings }: Snapshot): Map<Denial, Owner[]> {
  // An index that a reload did not change has the entries of the config before.
  const byText = new Map(settings.deny.map((denial) => [JSON.stringify(denial), new Array<Owner>()]));
  for (const index of sources)
    for (const skill of index.deny.denials.length > 0 ? index.entries() : [])
      for (const denial of index.deny.denialsOf(skill, index))
        byText.get(JSON.stringify(denial))!.push({ skill, index });
  return new Map(settings.deny.map((denial) => [denial, byText.get(JSON.stringify(denial))!]));
}

/** A deleted skill's pins may still be served, and then its denial still counts. */
async function mayHavePins(written: string, { content, settings }: SourceIndex): Promise<boolean> {
  for (const { name } of settings.keepDeletedDays > 0 ? readingsOf(written) : [])
    if ((await content?.history?.formerSkills(name))?.length) return true;
  return false;
}

async function whyIdle({ name, source }: Denial, sources: readonly SourceIndex[]): Promise<string | undefined> {
  const named = sources.filter(({ id }) => id === (source ?? id));
  if (named.length === 0)
    return `deny: the entry for "${name}" names no source, so it denies nothing: there is no source "${source}".`;
  for (const index of named) if (!index.content || (await mayHavePins(name, index).catch(() => true))) return undefined;
  const [near] = nearestNames(
    name,
    named.flatMap(({ listed }) => listed),
  );
  return `deny: the entry for "${name}" matches nothing: no skill has that name now.${near ? ` Is "${near}" meant?` : ''}`;
}

/** A sentence for each denied revision that its skill is not known to have had. A folder forgets, so this may be no typo. */
export async function unknownRevisions(snapshot: Snapshot): Promise<string[]> {
  const sentences: string[] = [];
  for (const [{ name, revision }, skills] of deniedSkills(snapshot)) {
    if (revision === undefined || skills.length === 0) continue;
    const known = await Promise.all(skills.map(({ skill, index }) => index.hasHad(skill, revision).catch(() => true)));
    if (!known.includes(true))
      sentences.push(
        `deny: the revision ${revision.slice(0, 12)} of "${name}" matches nothing among that skill's versions.`,
      );
  }
  return sentences;
}

function idleHolds({ sources, settings }: Snapshot): string[] {
  const misplaced = settings.hold.filter(({ source }) => !sources.some(({ id }) => id === source));
  const unresolved = sources.flatMap((index) => (index.content ? index.unresolved : []));
  return [
    ...misplaced.map(
      ({ name, source }) => `hold: the entry for "${name}" matches nothing: there is no source "${source}".`,
    ),
    ...unresolved.map(({ message }) => `hold: ${message}`),
  ];
}

/** A sentence for each entry of a config that matches nothing, which is nearly always a typo. */
export async function unmatchedEntries(
  snapshot: Snapshot<CatalogSettings & Pick<Config, 'access'>>,
): Promise<string[]> {
  const { sources, collections, settings } = snapshot;
  const reachedBy = ({ namesSource }: SkillPattern) =>
    sources.filter((index) => namesSource || !index.settings.unlisted);
  const inCollections = collections.flatMap(({ id, patterns }) =>
    patterns
      .filter((pattern) => !mayMatch(pattern, reachedBy(pattern)))
      .map(({ text }) => `collections: the pattern "${text}" of "${id}" matches nothing.`),
  );
  const inRules = [...new Set(settings.access?.rules.flatMap(({ allow }) => allow))]
    .filter((text) => !mayMatch(new SkillPattern(text), sources))
    .map((text) => `access.rules: the pattern "${text}" matches nothing.`);
  const unused = [...deniedSkills(snapshot)].filter(([, skills]) => skills.length === 0);
  const inDeny = await Promise.all(unused.map(([entry]) => whyIdle(entry, sources)));
  return [...inDeny.filter((sentence) => sentence !== undefined), ...idleHolds(snapshot), ...inCollections, ...inRules];
}
