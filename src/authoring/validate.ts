import type { Catalog } from '../catalog/catalog.js';
import type { ServedEntry } from '../catalog/entry.js';
import type { Diagnostic } from '../contract/api.js';
import { hasCode } from '../contract/errors.js';
import { placed, quoted, warning } from '../skill/finding.js';
import { isInvocable } from '../skill/format/frontmatter-flags.js';
import { checkSkill, type Position } from './check-skill.js';
import { confusablePairs } from './confusable.js';
import { surroundingsOf } from './surroundings.js';

export interface Validation {
  /** How many the server would list and activate. */
  skills: number;
  diagnostics: Diagnostic[];
}

export type OnSkillChecked = (done: number, total: number, name: string) => void;

/** A skill's name depends on the view, and its place does not. */
const placeOf = ({ source, path }: ServedEntry) => `${source}/${path}`;

function checkConfusable(menu: readonly ServedEntry[], positions: Map<string, Position>): Diagnostic[] {
  const described = menu.map((skill) => ({ ...skill.version.header, skill }));
  return confusablePairs(described).flatMap(([{ skill }, { skill: twin }]) => {
    const place = twin.source === skill.source ? quoted(twin.path) : `the source "${twin.source}"`;
    const message = `"${skill.name}" is described in nearly the same words as "${twin.name}", in ${place}, so an agent cannot tell which to use. Say in each what sets it apart, or merge the two.`;
    return placed([warning('description-confusable', message, positions.get(placeOf(skill)))], skill);
  });
}

/** Activates every skill that a caller could reach, as the server would, and then looks deeper. */
export async function validateCatalog(catalog: Catalog, onProgress?: OnSkillChecked): Promise<Validation> {
  const reader = catalog.reader();
  const sources = catalog.snapshot.statuses().map(({ id }) => id);
  const reachable = sources.flatMap((source) => reader.view({ source }).listed);
  const found = sources.map((source) => reader.diagnostics({ source, limit: Infinity }).items);
  const descriptions = new Map<string, Position>();
  const checkedFiles = new Set<string>();

  for (const [done, entry] of reachable.entries()) {
    onProgress?.(done, reachable.length, entry.name);
    try {
      await reader.withSkill(entry.name, { source: entry.source }, async (skill) => {
        const { findings, description } = await checkSkill(skill, surroundingsOf(skill, reader), checkedFiles);
        descriptions.set(placeOf(entry), description);
        // A last good version is not what its author has open, so its lines would mislead.
        if (!skill.entry.stale) found.push(skill.diagnostics, placed(findings, entry));
      });
    } catch (error) {
      if (!hasCode(error, 'skill_invalid')) throw error;
      found.push(error.diagnostics ?? []);
    }
  }

  const served = catalog
    .reader()
    .view()
    .listed.filter((entry) => descriptions.has(placeOf(entry)));
  found.push(
    checkConfusable(
      served.filter(({ version }) => isInvocable(version)),
      descriptions,
    ),
  );
  // An activation repeats what discovery said of its skill.
  const distinct = new Map(found.flat().map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return { skills: served.length, diagnostics: [...distinct.values()] };
}
