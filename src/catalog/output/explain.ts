import { CatalogError } from '../../contract/errors.js';
import type { Explanation } from '../../contract/explain.js';
import { readSkillName } from '../../contract/names.js';
import { ownNameOf } from '../../contract/scope.js';
import { isRefusal } from '../../skill/finding.js';
import type { Audience } from '../names/audience.js';
import { refOf, type Entry } from '../entry.js';
import type { SkillHandle } from '../handle.js';
import { ownerAndCopies, readingsOf, skillsCalled } from '../names/naming.js';
import type { SourceIndex } from '../source-index.js';
import type { Owner, View } from '../view.js';

/** Every skill that the name could mean, in the order of the sources. */
function candidatesIn(sources: readonly SourceIndex[], written: string): Owner[] {
  return sources.flatMap((index) => {
    const read = readingsOf(written).flatMap(({ plugin, name }) =>
      skillsCalled(index, name).filter((skill) => (plugin ?? skill.plugin) === skill.plugin),
    );
    const skills = new Set([...ownerAndCopies(index, written), index.aliasOf(written) ?? [], ...read].flat());
    return [...skills].map((skill) => ({ skill, index }));
  });
}

function describeDenial({ skill, index }: Owner): string {
  const [{ name, revision } = { name: skill.name }] = index.deny.denialsOf(skill, index);
  return `The entry "${name}" of deny withdraws ${revision ? `its revision ${revision.slice(0, 12)}` : 'it'}.`;
}

function describeVersion({ skill, index }: Owner): string {
  const fault = skill.faults?.find(isRefusal);
  if (index.isDenied(skill)) return describeDenial({ skill, index });
  if (!skill.version) return `It is refused (${fault?.code}): ${fault?.message}`;
  if (skill.stale) return skill.stale.message;
  if (!skill.held) return 'Its current version is served.';
  const hold = index.holds.find(({ name }) => name.endsWith(ownNameOf(skill)) || name === skill.name);
  return `A hold keeps it at the revision ${hold?.revision.slice(0, 12)}.`;
}

function whyNotChosen(owner: Owner, winner: Owner | undefined, view: View, audience: Audience): string {
  const { skill, index } = owner;
  const { collection, source = index.id } = view.scope;
  if (!audience.sees(skill)) return `No rule for these groups allows ${index.id}/${skill.name}.`;
  if (collection !== undefined && !view.covers(skill)) return `It is not in the collection "${collection}".`;
  if (source !== index.id) return `It is not in the source "${source}".`;
  if (!view.sources.includes(index)) return `Its source is unlisted, so a request must say source=${index.id}.`;
  if (!index.isNamed(skill)) return 'Another skill of its source has the same name, so no name leads to it.';
  const { name } = view.entryOf(owner);
  if (name !== winner?.skill.name) return `It is listed as "${name}", since another plugin's skill has its name.`;
  if (winner.index === index) return `It is identical to the skill at "${winner.skill.path}", which stands for both.`;
  return `The source "${winner.index.id}" comes first${collection === undefined ? '' : ' in the collection'}, and shadows it.`;
}

const STATUSES: Partial<Record<CatalogError['code'], number>> = {
  skill_not_found: 404,
  source_not_found: 404,
  collection_not_found: 404,
  skill_denied: 410,
  skill_invalid: 422,
  unavailable: 503,
};

interface ExplainRequest {
  written: string;
  /** Every source, unlisted ones too. */
  sources: readonly SourceIndex[];
  operator: Audience;
  /** Whom the question is about. */
  audience: Audience;
  /** That caller's view, within what the operator may see. */
  view: View;
  /** What that caller gets. */
  outcome: SkillHandle | CatalogError;
}

/** What a caller gets for a name, and the rule, clash, hold, denial or fault that decides it. */
export function explain({ written, sources, operator, audience, view, outcome }: ExplainRequest): Explanation {
  const status = outcome instanceof CatalogError ? STATUSES[outcome.code] : 200;
  if (status === undefined || !readSkillName(written)) throw outcome as CatalogError;
  const winner = view.find(written);
  const isWinner = ({ source, current, plugin }: Entry) =>
    source === winner?.skill.source && current === winner.skill.current && plugin === winner.skill.plugin;
  const rule = winner && audience.patternFor(refOf(winner.skill));
  // An activation can find a fault that discovery did not.
  const isLateFault = outcome instanceof CatalogError && status !== 410 && winner?.skill.version;
  const verdict = winner && (isLateFault ? outcome.message : describeVersion(winner));
  const chosen = `${rule ? `The pattern "${rule}" allows it. ` : ''}${verdict}`;

  const visible = candidatesIn(sources, written).filter(({ skill }) => operator.sees(skill));
  const candidates = visible.map((owner) => {
    const { source, name, plugin, path } = owner.skill;
    const isChosen = isWinner(owner.skill);
    return {
      source,
      name,
      plugin,
      path,
      chosen: isChosen,
      reason: isChosen ? chosen : whyNotChosen(owner, winner, view, audience),
    };
  });
  if (winner) {
    const passed = candidates
      .filter((candidate) => !candidate.chosen)
      .map(({ source, reason }) => ` Of the one in "${source}": ${reason}`);
    return { status, source: winner.index.id, reason: chosen + passed.slice(0, 3).join(''), candidates };
  }
  const reason = status === 404 && candidates[0] ? candidates[0].reason : (outcome as CatalogError).message;
  return { status, reason, candidates };
}
