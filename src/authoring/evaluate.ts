import type { Catalog } from '../catalog/catalog.js';
import { isServedEntry, type Entry, type ServedEntry } from '../catalog/entry.js';
import type { Owner, View } from '../catalog/view.js';
import type { Diagnostic } from '../contract/api.js';
import { isRefusal, placed, quoted, refusal, warning, type Finding } from '../skill/finding.js';
import { isServed, type SkillVersion } from '../skill/skill.js';
import { listFiles } from '../skill/files/list-files.js';
import { isInvocable } from '../skill/format/frontmatter-flags.js';
import { QUERIES_FILE } from '../skill/files/partial-reads.js';
import { ChangedError, UnreadableError } from '../skill/tree.js';
import { menuRanker, type MenuMatch } from './menu-ranker.js';
import { readQueries, type TriggerQuery } from './trigger-queries.js';
import type { OnSkillChecked } from './validate.js';

/** A miss or a false trigger also gives its parts, for programs. */
type TriggerDiagnostic = Diagnostic & { skill?: string; query?: string; winner?: string | null };

export interface Evaluation {
  /** How many skills the queries were ranked against, and how many of those had queries. */
  skills: number;
  tested: number;
  queries: number;
  passed: number;
  diagnostics: TriggerDiagnostic[];
}

function failureOf(
  skill: { name: string },
  { query, shouldTrigger }: TriggerQuery,
  results: MenuMatch<{ name: string }>[],
) {
  const place = results.findIndex((result) => result.skill.name === skill.name) + 1;
  if (place > 0 === shouldTrigger) return undefined;
  const winner = results[0]?.skill;
  if (shouldTrigger) {
    const outcome = winner ? `"${winner.name}" won` : 'no skill matched';
    return refusal(
      'trigger-missed',
      `${quoted(query)} should trigger "${skill.name}", but ${outcome}. Put the words of such requests in its description.`,
    );
  }
  const outcome = place === 1 ? 'it won' : `it came in place ${place}, where "${winner!.name}" won`;
  const words = results[place - 1]!.matched.join(', ');
  return refusal(
    'trigger-false',
    `${quoted(query)} should not trigger "${skill.name}", but ${outcome}${words && `, matching ${quoted(words)}`}. Narrow its description, or strengthen that of the skill that should win.`,
  );
}

/** Why an agent is never offered this skill, if that is so. Only a refusal is a fault: the rest may be meant. */
function whyNotOffered(skill: Entry, listed: ServedEntry | undefined): Finding | undefined {
  const position = { file: QUERIES_FILE, line: 1 };
  const refused = skill.faults?.find(isRefusal);
  if (refused)
    return refusal(
      'queries-not-run',
      `The queries were not run, as the skill is refused. ${refused.message}`,
      position,
    );
  if (isServedEntry(skill) && !isInvocable(skill.version)) {
    const message =
      'The queries were not run, as a mark such as disable-model-invocation keeps the skill from models. Remove that or them.';
    return warning('queries-not-run', message, position);
  }
  if (listed) return undefined;
  const message =
    'The queries were not run, as the skill is denied, held, unlisted or shadowed. Run eval on its own folder.';
  return warning('queries-not-run', message, position);
}

async function queriesFileOf(skill: SkillVersion) {
  try {
    const { files, findings } = await listFiles(skill);
    const fault = findings.find(
      (finding) => isRefusal(finding) || ['evals', QUERIES_FILE].includes(finding.file ?? ''),
    );
    return fault ? { ...fault, level: 'error' as const } : files.find(({ path }) => path === QUERIES_FILE);
  } catch (error) {
    // A skill that is refused for its SKILL.md being no file has no list of files.
    if (!isServed(skill) && (error instanceof ChangedError || error instanceof UnreadableError)) return undefined;
    throw error;
  }
}

/** The entry that lists a skill as its author has it: itself, itself renamed, or another plugin's identical copy. */
function listingOf(owner: Owner, view: View): ServedEntry | undefined {
  const { skill, index } = owner;
  const listed = index.isNamed(skill) && !skill.held ? view.listedAs(view.entryOf(owner).name) : undefined;
  return listed?.source === skill.source ? listed : undefined;
}

/** Ranks each skill's queries against the menu that an agent is shown. The first `top` that match are triggered. */
export async function evaluateCatalog(catalog: Catalog, top: number, onProgress?: OnSkillChecked): Promise<Evaluation> {
  const view = catalog.reader().view();
  const menu = view.listed.filter(({ version }) => isInvocable(version));
  const rank = menuRanker(menu.map(({ name, version }) => ({ name, description: version.header.description })));
  const all = catalog.snapshot.sources.flatMap((index) => Array.from(index.entries(), (skill) => ({ skill, index })));
  const result: Evaluation = { skills: menu.length, tested: 0, queries: 0, passed: 0, diagnostics: [] };
  const report = (finding: Finding, skill: Entry) => result.diagnostics.push(...placed([finding], skill));

  for (const [done, owner] of all.entries()) {
    const { skill } = owner;
    onProgress?.(done, all.length, skill.name);
    const file = skill.current && (await queriesFileOf(skill.current));
    if (!file) continue;
    const listed = listingOf(owner, view);
    const problem = 'content' in file ? whyNotOffered(skill, listed) : file;
    if (problem) report(problem, skill);
    if (problem || !('content' in file) || !listed) continue;

    const { queries, findings } = await readQueries(file.content);
    for (const finding of findings) report(finding, skill);
    if (queries.length > 0) result.tested++;
    for (const entry of queries) {
      const results = await rank(entry.query, top);
      const failure = failureOf(listed, entry, results);
      const parts = { skill: listed.name, query: entry.query, winner: results[0]?.skill.name ?? null };
      result.queries++;
      if (failure) report({ ...failure, file: QUERIES_FILE, line: entry.line, ...parts }, skill);
      else result.passed++;
    }
  }
  return result;
}
