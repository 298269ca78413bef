import type { Hold } from '../../config/schema.js';
import type { Diagnostic } from '../../contract/api.js';
import { forEachPaced } from '../../runtime/pace.js';
import { isRefusal, placed, warning } from '../../skill/finding.js';
import type { SkillVersion } from '../../skill/skill.js';
import type { LastGood, SourceContent } from '../../sources/source.js';
import type { VersionCache } from '../cache.js';
import { entryOf, plainEntryOf, type Entry } from '../entry.js';
import { applyHolds } from '../versions/holds.js';
import { formerRefsOf, isInSamePlugin } from '../versions/past.js';
import { nameSkills, type Names } from './naming.js';

export interface NamedContent {
  names: Names;
  /** Of each hold whose revision was not found. */
  unresolved: readonly Diagnostic[];
  /** False if a hold's revision could not be looked for. */
  isComplete: boolean;
}

async function lastGoodEntry(current: SkillVersion, good: LastGood, cache: VersionCache): Promise<Entry> {
  const { source, plugin, isPluginUnknown, path } = current;
  const { version, past, faults } = good;
  const codes = [...new Set(faults.filter(isRefusal).map(({ code }) => code))].join(', ');
  const message = `The current version is refused (${codes}), so the version of commit ${past.commit.id.slice(0, 12)} is served. Commit a fix.`;
  const [stale] = placed([warning('serving-last-good', message)], current);
  const formerRefs = isInSamePlugin(version, current) ? undefined : await formerRefsOf(good, cache).catch(() => []);
  return entryOf({
    source,
    name: version.name,
    plugin,
    isPluginUnknown,
    path,
    version,
    past,
    current,
    faults,
    stale,
    formerRefs,
  });
}

/** Names a source's skills, each at the version that is served: its current one, its last good one or a held one. */
export async function nameContent(
  content: SourceContent | undefined,
  holds: readonly Hold[],
  cache: VersionCache,
): Promise<NamedContent> {
  const entries: Entry[] = [];
  await forEachPaced(content?.skills ?? [], (skill) => {
    if (!content!.lastGood?.has(skill)) entries.push(plainEntryOf(skill));
  });
  for (const [skill, good] of content?.lastGood ?? []) entries.push(await lastGoodEntry(skill, good, cache));
  const names = await nameSkills(entries, cache);
  if (holds.length === 0) return { names, unresolved: [], isComplete: true };

  const { entries: held, ...outcome } = await applyHolds(entries, holds, { names, content, cache });
  return { names: await nameSkills(held, cache), ...outcome };
}
