import type { Log } from '../../runtime/log.js';
import { EVERYONE } from '../names/audience.js';
import type { ServedEntry } from '../entry.js';
import type { Snapshot } from '../snapshot.js';
import type { SourceIndex } from '../source-index.js';

/** Both lists are sorted by name. */
function differences(before: readonly ServedEntry[], after: readonly ServedEntry[]) {
  const [added, changed, removed]: [string[], string[], string[]] = [[], [], []];
  let at = 0;
  for (const { name, version } of after) {
    while (at < before.length && before[at]!.name < name) removed.push(before[at++]!.name);
    if (before[at]?.name !== name) added.push(name);
    else if (before[at++]!.version.key !== version.key) changed.push(name);
  }
  return { added, changed, removed: removed.concat(before.slice(at).map(({ name }) => name)) };
}

/** A name that passes to another source changes what agents are told, with no commit to that skill. */
function warnOfNewOwners(snapshots: Snapshot[], [was, is]: (SourceIndex | undefined)[], log: Log): void {
  const views = snapshots.map((snapshot) => snapshot.view(EVERYONE));
  for (const name of [...(was?.owners.keys() ?? []), ...(is?.owners.keys() ?? [])]) {
    if (was?.owners.has(name) && is?.owners.has(name)) continue;
    const [from, to] = views.map((view) => view.owner(name)?.index.id);
    if (from && to && from !== to)
      log.warn({ name, from, to }, 'The name now belongs to another source: its owner changed');
  }
}

/** Logs what each source serves that it did not before. What is loaded at the start is no change. */
export function logChanges(before: Snapshot, after: Snapshot, isReady: boolean, log: Log): void {
  for (const source of new Set([...before.sources, ...after.sources].map(({ id }) => id))) {
    const [was, is] = [before, after].map(({ sources }) => sources.find(({ id }) => id === source));
    if (was === is || (!isReady && !was?.content)) continue;
    const { added, changed, removed } = differences(was?.listed ?? [], is?.listed ?? []);
    const commit = is?.content?.commit ?? null;
    if (added.length + changed.length + removed.length > 0)
      log.info({ source, commit, added, changed, removed }, 'The skills of the source have changed');
    if (isReady && after.sources.length > 1) warnOfNewOwners([before, after], [was, is], log);
  }
}
