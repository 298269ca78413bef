import { menuRanker } from '../authoring/menu-ranker.js';
import type { SkillSummary } from '../contract/api.js';
import { SKILL_FILE } from '../contract/names.js';
import { quoted } from '../skill/finding.js';
import { writtenNameOf, pathOf, type SkillPair } from './changes.js';
import type { ReviewFinding } from './finding.js';

const isInvocable = (skill: SkillSummary | undefined): skill is SkillSummary =>
  skill !== undefined && skill.modelInvocable !== false;

/** Every name that finds a skill. */
function namesOf(skill: SkillSummary | undefined): string[] {
  if (!skill) return [];
  const own = writtenNameOf(skill);
  return [...new Set([skill.name, own, ...(skill.plugin === undefined ? [] : [`${skill.plugin}-${own}`])])];
}

/** The names that the source starts to use, and that another source has. */
export function clashFindings(pairs: readonly SkillPair[], others: readonly SkillSummary[]): ReviewFinding[] {
  const used = new Set(pairs.flatMap(({ before }) => namesOf(before)));
  const owners = new Map(others.flatMap((other) => namesOf(other).map((name) => [name, other])));
  return pairs.flatMap(({ after }) => {
    const name = namesOf(after).find((each) => !used.has(each) && owners.has(each));
    if (!after || name === undefined) return [];
    const message = `The source ${owners.get(name)!.source} already has a skill named ${name}. The source that comes first in the catalog's config gets the name.`;
    return { kind: 'clash', skill: after.name, message, file: SKILL_FILE, path: pathOf(after) };
  });
}

/** The skills that a model is newly offered, or offered in new words. Only these can win a request by the change. */
export function contendersIn(pairs: readonly SkillPair[]): SkillPair[] {
  return pairs.filter(
    ({ before, after }) =>
      isInvocable(after) &&
      !(isInvocable(before) && before.name === after.name && before.description === after.description),
  );
}

/** The example requests of other skills that a contender wins, and did not win before. */
export async function routingFindings(
  pairs: readonly SkillPair[],
  others: readonly SkillSummary[],
): Promise<ReviewFinding[]> {
  const contenders = new Map(contendersIn(pairs).map(({ before, after }) => [after!, before]));
  const menuOf = (side: keyof SkillPair) => [...others, ...pairs.map((pair) => pair[side])].filter(isInvocable);
  const [rankBefore, rankAfter] = [menuRanker(menuOf('before')), menuRanker(menuOf('after'))];
  const findings: ReviewFinding[] = [];
  for (const owner of menuOf('after')) {
    for (const request of new Set(owner.examples)) {
      const winner = (await rankAfter(request, 1))[0]?.skill;
      if (!winner || winner === owner || !contenders.has(winner)) continue;
      const formerWinner = (await rankBefore(request, 1))[0]?.skill;
      if (formerWinner && formerWinner === contenders.get(winner)) continue;
      const home = others.includes(owner) ? ` of the source ${owner.source}` : '';
      const former = formerWinner?.name === owner.name ? '' : ` Before, ${formerWinner?.name ?? 'no skill'} won it.`;
      const message = `Wins ${quoted(request)}, an example request of ${owner.name}${home}.${former}`;
      findings.push({ kind: 'routing', skill: winner.name, message, file: SKILL_FILE, path: pathOf(winner) });
    }
  }
  return findings;
}
