import type { Catalog } from '../catalog/catalog.js';
import type { Reader } from '../catalog/reader.js';
import { untilSettled } from '../catalog/recovery.js';
import type { Diagnostic } from '../contract/api.js';
import { hasCode } from '../contract/errors.js';
import { placed, quoted, warning } from '../skill/finding.js';
import type { ServedSkill } from '../skill/inspect.js';
import { isInvocable } from '../skill/marks.js';
import { checkSkill, type Position } from './check-skill.js';
import { confusablePairs } from './confusable.js';
import { surroundingsOf } from './surroundings.js';

export interface Validation {
  /** How many the server would list and activate. */
  skills: number;
  diagnostics: Diagnostic[];
}

export type Progress = (done: number, total: number, name: string) => void;

function discoveryDiagnostics(reader: Reader, source: string): Diagnostic[] {
  return reader.diagnostics({ source, limit: Infinity }).items;
}

function checkConfusable(menu: readonly ServedSkill[], positions: Map<ServedSkill, Position>): Diagnostic[] {
  const described = menu.map((skill) => ({ ...skill.header, skill }));
  return confusablePairs(described).flatMap(([{ skill }, { skill: twin }]) => {
    const place = twin.source === skill.source ? quoted(twin.path) : `the source "${twin.source}"`;
    const message = `"${skill.name}" is described in nearly the same words as "${twin.name}", in ${place}, so an agent cannot tell which to use. Say in each what sets it apart, or merge the two.`;
    return placed([warning('description-confusable', message, positions.get(skill))], skill);
  });
}

/** Activates every skill that a caller could reach, as the server would, and then looks deeper. */
export async function validateCatalog(catalog: Catalog, onProgress?: Progress): Promise<Validation> {
  const reader = catalog.reader();
  const sources = catalog.generation.statuses().map(({ id }) => id);
  const reachable = sources.flatMap((source) => reader.view({ source }).listed);
  const found = sources.map((source) => discoveryDiagnostics(reader, source));
  const descriptions = new Map<ServedSkill, Position>();
  const checkedFiles = new Set<string>();

  for (const [done, skill] of reachable.entries()) {
    onProgress?.(done, reachable.length, skill.name);
    try {
      await untilSettled(async () => {
        const loaded = await reader.open(skill.name, { source: skill.source });
        const { findings, description } = await checkSkill(loaded, surroundingsOf(loaded, reader), checkedFiles);
        descriptions.set(skill, description);
        // A last good version is not what its author has open, so its lines would mislead.
        if (!skill.standsIn) found.push(loaded.diagnostics, placed(findings, skill));
      });
    } catch (error) {
      if (!hasCode(error, 'skill_invalid')) throw error;
      found.push(error.diagnostics ?? []);
    }
  }

  const served = catalog
    .reader()
    .view()
    .listed.filter((skill) => descriptions.has(skill));
  found.push(checkConfusable(served.filter(isInvocable), descriptions));
  // An activation repeats what discovery said of its skill.
  const distinct = new Map(found.flat().map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return { skills: served.length, diagnostics: [...distinct.values()] };
}
