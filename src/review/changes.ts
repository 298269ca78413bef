import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic, SkillSummary } from '../contract/api.js';
import { clipped } from '../contract/text.js';
import { isName, SKILL_FILE } from '../contract/names.js';
import { SHARED_FOLDER } from '../contract/prompts.js';
import { additionsOf } from '../inventory/additions.js';
import { inventoryOf } from '../inventory/inventory.js';
import type { ReviewFinding } from './finding.js';
import type { Side, ReviewedSkill } from './side.js';

/** One skill on both sides, or on the only side that serves it. */
export interface SkillPair<Skill = SkillSummary> {
  before?: Skill;
  after?: Skill;
}

const MAX_NAMED_FILES = 4;
const MAX_DESCRIPTION = 200;

/** The name in its SKILL.md. A plugin's skill may be listed under a longer one. */
export function writtenNameOf({ name, plugin, frontmatter }: SkillSummary): string {
  const written = frontmatter?.name;
  return plugin !== undefined && typeof written === 'string' && isName(written) ? written : name;
}

/** Plugin and own name come first, since a listed name can pass to another plugin's skill. */
export function pairsOf(before: Side, after: Side): SkillPair[] {
  const unpaired = new Set(before.skills);
  const pairs: SkillPair[] = after.skills.map((skill) => ({ after: skill }));
  for (const keyOf of [
    (skill: SkillSummary) => `${skill.plugin}:${writtenNameOf(skill)}`,
    ({ name }: SkillSummary) => name,
  ]) {
    const byKey = new Map([...unpaired].map((skill) => [keyOf(skill), skill]));
    for (const pair of pairs) {
      const match = byKey.get(keyOf(pair.after!));
      if (!pair.before && match && unpaired.delete(match)) pair.before = match;
    }
  }
  return [...pairs, ...[...unpaired].map((skill) => ({ before: skill }))];
}

export function differs({ before, after }: SkillPair): boolean {
  return before?.revision !== after?.revision || before?.name !== after?.name || before?.plugin !== after?.plugin;
}

/** Where a skill's file lies in its source. */
export function pathOf({ path }: { path: string }, file = SKILL_FILE): string {
  return file.startsWith(`${SHARED_FOLDER}/`) ? file.slice(SHARED_FOLDER.length + 1) : posix.join(path, file);
}

function listOf(verb: string, items: string[]): string[] {
  const more = items.length > MAX_NAMED_FILES ? ` and ${items.length - MAX_NAMED_FILES} more` : '';
  return items.length > 0 ? [`${verb} ${items.slice(0, MAX_NAMED_FILES).join(', ')}${more}.`] : [];
}

function describeChange(before: ReviewedSkill, after: ReviewedSkill): string {
  const [was, is] = [before.activation, after.activation];
  const fields = [...new Set([...Object.keys(is.frontmatter), ...Object.keys(was.frontmatter)])];
  const parts = [
    ...fields.filter((key) => !isDeepStrictEqual(was.frontmatter[key], is.frontmatter[key])).map((key) => `its ${key}`),
    ...(was.instructions === is.instructions ? [] : ['its instructions']),
  ];
  const edited = [...after.files.values()]
    .filter(({ path, digest }) => (before.files.get(path)?.digest ?? digest) !== digest)
    .map(({ path }) => path);
  const onlyIn = (one: ReviewedSkill, other: ReviewedSkill) =>
    [...one.files.keys()].filter((path) => !other.files.has(path));
  const placeOf = (plugin?: string) => (plugin === undefined ? 'no plugin' : `the plugin ${plugin}`);
  return [
    ...(was.name === is.name ? [] : [`Was listed as ${was.name}.`]),
    ...(was.plugin === is.plugin ? [] : [`Moves from ${placeOf(was.plugin)} to ${placeOf(is.plugin)}.`]),
    ...listOf('Changes', [...parts, ...edited.filter((path) => path !== SKILL_FILE || parts.length === 0)]),
    ...listOf('Adds', onlyIn(after, before)),
    ...listOf('Removes', onlyIn(before, after)),
  ].join(' ');
}

/** What happened to a skill that is served after the change, and what it gained. */
export async function changeFindings(
  before: ReviewedSkill | undefined,
  after: ReviewedSkill,
): Promise<ReviewFinding[]> {
  const { activation } = after;
  const { name: skill, description } = activation;
  const additions = additionsOf(before && (await inventoryOf(before.content)), await inventoryOf(after.content));
  const message = before ? describeChange(before, after) : `Described as: ${clipped(description, MAX_DESCRIPTION)}`;
  return [
    { kind: before ? 'changed' : 'added', skill, message, path: pathOf(activation) },
    ...additions.map((addition) => ({ ...addition, skill, path: pathOf(activation, addition.file) })),
  ];
}

/** What keeps a skill from being served: an error, or another skill of its source that has its name. */
function refusalsIn({ skills, diagnostics }: Side): Diagnostic[] {
  const served = new Set(skills.map(({ path }) => path));
  return diagnostics.filter(
    ({ level, code, path }) =>
      level === 'error' || (level === 'warning' && code === 'duplicate-name' && !served.has(path)),
  );
}

/** The faults that are new, each under the name that its skill had, or else its folder's. */
export function refusalFindings(before: Side, after: Side): ReviewFinding[] {
  // By the folder's name, so that neither a move nor another root makes an old fault new.
  const keyOf = ({ path, code }: Diagnostic) => `${posix.basename(path)} ${code}`;
  const known = new Map<string, Diagnostic[]>();
  for (const fault of refusalsIn(before)) known.set(keyOf(fault), [...(known.get(keyOf(fault)) ?? []), fault]);
  const isInPlace = (fault: Diagnostic) =>
    Number(known.get(keyOf(fault))?.some(({ path }) => path === fault.path) ?? 0);
  const names = new Map([...before.skills, ...after.skills].map(({ path, name }) => [path, name]));
  return refusalsIn(after)
    .sort((a, b) => isInPlace(b) - isInPlace(a))
    .filter((fault) => !known.get(keyOf(fault))?.pop())
    .map((fault) => ({
      kind: 'refused',
      skill: names.get(fault.path) ?? posix.basename(fault.path),
      message: fault.message,
      file: fault.file,
      line: fault.line,
      path: pathOf(fault, fault.file),
    }));
}
