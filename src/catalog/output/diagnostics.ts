import type { Diagnostic } from '../../contract/api.js';
import { sha256 } from '../../skill/files/digest.js';
import { placed, quoted, warning } from '../../skill/finding.js';
import { baseName, pathWithin } from '../../skill/tree.js';
import type { VersionCache } from '../cache.js';
import type { Entry } from '../entry.js';
import type { SourceIndex } from '../source-index.js';
import type { View } from '../view.js';

export interface KeyedDiagnostic {
  /** Sorts the list and marks a place in it. */
  key: string;
  diagnostic: Diagnostic;
}

const RENAME = 'Give it another name, both in its SKILL.md and as its folder';

function clash(shadowed: Entry, winner: Entry, view: View): Diagnostic[] {
  if (!view.audience.sees(winner)) {
    const message = `${quoted(shadowed.path)} cannot be reached, because another skill has the same name. ${RENAME}.`;
    return placed([warning('duplicate-name', message)], shadowed);
  }
  const [own, other] = [shadowed, winner].map(({ version }) => JSON.stringify(version?.header.frontmatter));
  const message =
    shadowed.source === winner.source
      ? `${quoted(shadowed.path)} cannot be reached, because ${quoted(winner.path)} has the same name. ${RENAME}, or delete it.`
      : `${quoted(shadowed.path)} has the same name as ${quoted(winner.path)} in the earlier source "${winner.source}". ${RENAME}, or ask for it with source=${shadowed.source}.`;
  return placed(
    [{ level: own !== undefined && own === other ? 'info' : 'warning', code: 'duplicate-name', message }],
    shadowed,
  );
}

function renamed(skill: Entry): Diagnostic[] {
  const where = skill.nameInSource === undefined ? 'Another skill in this source' : 'A skill of an earlier source';
  const message = `${where} is also named "${skill.ownName}", so this one is listed as "${skill.name}". "${skill.plugin}:${skill.ownName}" finds it too.`;
  return placed([{ level: 'info', code: 'skill-renamed', message }], skill);
}

function keyOf({ source, path, line = 0, code, message }: Diagnostic): string {
  return [source, path, String(line).padStart(7, '0'), code, sha256(message).slice(0, 8)].join('\0');
}

function* diagnosticsOfSource(
  index: SourceIndex,
  view: View,
  whole: View,
  cache: VersionCache,
): Generator<readonly Diagnostic[]> {
  if (!index.content) return;
  yield index.content.diagnostics.filter(({ path }) => view.admits({ source: index.id, name: baseName(path) }));

  for (const skill of index.entries()) {
    if (!view.admits(skill)) continue;
    const entry = index.settings.unlisted ? view.entryOf({ skill, index }) : whole.entryOf({ skill, index });
    const { current, version, faults = [], stale, without = [] } = entry;
    const found = [...new Set([current ?? [], version ?? []].flat())].flatMap((each) =>
      cache.findingsOf(each, (rival) => view.audience.sees(rival)),
    );
    yield [...(current?.diagnostics ?? []), ...faults, ...found, ...(stale ? [stale] : [])].filter(
      ({ file = '' }) => !without.some((folder) => pathWithin(folder, file) !== undefined),
    );
    if (version && entry.ownName !== undefined) yield renamed(entry);

    if (!index.isNamed(skill)) {
      const winner = index.owners.get(skill.name);
      if (winner) yield clash(skill, winner, view);
    } else if (!index.settings.unlisted) {
      const winner = whole.find(entry.name)?.skill;
      if (winner && winner.source !== index.id) yield clash(skill, winner, view);
    }
  }
}

/**
 * What discovery found and activations have refused, as far as a view can see it. `whole` is the same
 * audience's view of all listed sources, which is where clashes between sources show.
 */
export function diagnosticsOf(view: View, whole: View, cache: VersionCache): KeyedDiagnostic[] {
  const known = view.memo('diagnostics', () => ({ asOf: '', all: new Array<KeyedDiagnostic>() }));
  const asOf = `${cache.findingCount} ${whole.id}`;
  if (known.asOf === asOf) return known.all;
  const found = view.sources.flatMap((index) => [...diagnosticsOfSource(index, view, whole, cache)].flat());
  const byKey = new Map(found.map((diagnostic) => [keyOf(diagnostic), diagnostic]));
  known.asOf = asOf;
  return (known.all = [...byKey.keys()].sort().map((key) => ({ key, diagnostic: byKey.get(key)! })));
}
