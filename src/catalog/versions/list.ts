import type { Version } from '../../contract/api.js';
import { ownNameOf } from '../../contract/scope.js';
import type { PastVersion } from '../../sources/source.js';
import type { VersionCache } from '../cache.js';
import { readingsOf } from '../names/naming.js';
import type { Owner, View } from '../view.js';
import { newestOf, openAs } from './past.js';
import { entryFor, servedRevisionOf } from './pins.js';

/** Newest first. A skill that only a hold keeps has the history of the folder that it was deleted from. */
export async function historyOf({ skill, index }: Owner): Promise<readonly PastVersion[]> {
  const history = index.content?.history;
  if (!history) return [];
  if (skill.current) return history.versionsOf(skill.current);
  for (const { versions } of await history.formerSkills(ownNameOf(skill)))
    if ((await newestOf(ownNameOf(skill), versions))?.version.path === skill.path) return versions;
  return [];
}

/** The versions that this caller can pin, newest first. */
export async function listVersions(
  history: readonly PastVersion[],
  { skill, index }: Owner,
  view: View,
  cache: VersionCache,
): Promise<Version[]> {
  const versions: Version[] = [];
  let newer: string | undefined;
  for (const past of history) {
    const version = await openAs(ownNameOf(skill), past);
    const entry = version && (await entryFor({ version, past, skill }, index, view, cache));
    const revision = entry && !(await index.denies(entry)) ? await servedRevisionOf(entry, cache) : undefined;
    // A commit that changed only withheld files, modes or a manifest brought no new version.
    if (revision !== undefined && revision === newer) versions.pop();
    newer = revision;
    const { id: commit, date, subject, author = null } = past.commit;
    if (revision !== undefined) versions.push({ revision, commit, date, subject, author });
  }
  return versions;
}

/** What became of a skill that is gone. */
export interface Removal {
  source: string;
  commit: string;
  date: string;
  /** The listed name of the skill that it went on as, if the caller may see that one. */
  renamedTo?: string;
}

/** The last time that a skill which this caller could see lost this name. */
export async function findRemoval(written: string, view: View, cache: VersionCache): Promise<Removal | undefined> {
  const removals: Removal[] = [];
  for (const index of view.sources) {
    for (const { plugin, name } of readingsOf(written)) {
      for (const former of (await index.content?.history?.formerSkills(name)) ?? []) {
        const last = await newestOf(name, former.versions);
        const entry = last && (await entryFor(last, index, view, cache));
        if (!entry || former.isReplaced || (plugin ?? entry.plugin) !== entry.plugin) continue;
        const path = (await former.renamedTo())?.path;
        const skill = path === undefined ? undefined : index.entryAt(path);
        const renamedTo = skill && view.admits(skill) ? view.entryOf({ skill, index }).name : undefined;
        removals.push({ source: index.id, commit: former.removedBy.id, date: former.removedBy.date, renamedTo });
        break;
      }
    }
  }
  return removals.sort((a, b) => Date.parse(b.date) - Date.parse(a.date))[0];
}
