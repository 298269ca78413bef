import type { Diagnostic } from '../contract/api.js';
import { sha256 } from '../skill/digest.js';
import { placed, quoted } from '../skill/finding.js';
import type { FoundSkill } from '../skill/inspect.js';
import { baseName } from '../skill/tree.js';
import type { SkillStore } from './store.js';
import type { View } from './view.js';

export interface KeyedDiagnostic {
  /** Sorts the list and marks a place in it. */
  key: string;
  diagnostic: Diagnostic;
}

function clash(loser: FoundSkill, winner: FoundSkill): Diagnostic[] {
  const isCopy =
    loser.header !== undefined &&
    JSON.stringify(loser.header.frontmatter) === JSON.stringify(winner.header?.frontmatter);
  const message =
    loser.source === winner.source
      ? `${quoted(loser.path)} cannot be reached, because ${quoted(winner.path)} has the same name. Rename one, or serve the two as separate sources.`
      : `${quoted(loser.path)} has the same name as ${quoted(winner.path)} in the earlier source "${winner.source}". Rename one, or ask for this one with source=${loser.source}.`;
  return placed([{ level: isCopy ? 'info' : 'warning', code: 'duplicate-name', message }], loser);
}

function keyOf({ source, path, line = 0, code, message }: Diagnostic): string {
  return [source, path, String(line).padStart(7, '0'), code, sha256(message).slice(0, 8)].join('\0');
}

/**
 * What discovery found and activations have refused, as far as a view can see it. `whole` is the same
 * audience's view of all listed sources, which is where clashes between sources show.
 */
export function collectDiagnostics(view: View, whole: View, store: SkillStore): KeyedDiagnostic[] {
  const found: (readonly Diagnostic[])[] = [];
  for (const { source, index, unlisted } of view.shelves) {
    if (!index) continue;
    found.push(index.content.diagnostics.filter(({ path }) => view.audience.sees(source.id, baseName(path))));
    for (const skill of index.content.skills) {
      if (!view.audience.sees(source.id, skill.name)) continue;
      const own = skill.standsIn ? [...skill.standsIn.refused.diagnostics, skill.standsIn.warning] : skill.diagnostics;
      const inSource = index.owners.get(skill.name) ?? skill;
      const winner = inSource !== skill || unlisted ? inSource : (whole.owner(skill.name)?.skill ?? skill);
      found.push(own, store.refusalsOf(skill) ?? [], winner === skill ? [] : clash(skill, winner));
    }
  }
  const byKey = new Map(found.flat().map((diagnostic) => [keyOf(diagnostic), diagnostic]));
  return [...byKey.keys()].sort().map((key) => ({ key, diagnostic: byKey.get(key)! }));
}
