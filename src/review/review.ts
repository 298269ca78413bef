import { SkillPaths, type Neighbour } from '../authoring/references.js';
import type { SkillSummary } from '../contract/api.js';
import { hasCode } from '../contract/errors.js';
import { byteOrder, SKILL_FILE } from '../contract/names.js';
import { visitPaced } from '../runtime/pace.js';
import { ancestorsOf } from '../skill/tree.js';
import { changeFindings, differs, pairsOf, refusalFindings, type SkillPair } from './changes.js';
import { KINDS, type ReviewFinding } from './finding.js';
import { incomingLinkFindings, linkFindings, Neighbours, type Losses } from './links.js';
import { clashFindings, contendersIn, routingFindings } from './rivals.js';
import type { ServedCatalog } from './served-catalog.js';
import { openVersion, type Side, type ReviewedSkill } from './side.js';

export interface Review {
  /** By skill, and within a skill in the order of `KINDS`. */
  findings: ReviewFinding[];
  /** The skills that were passed over because the catalog denies them as they are. */
  denied: string[];
}

const SKILLS_AT_ONCE = 8;

const inOrder = (a: ReviewFinding, b: ReviewFinding) =>
  byteOrder(a.skill, b.skill) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);

async function filesOf(reader: Pick<Side['reader'], 'activate'>, skill: SkillSummary): Promise<string[]> {
  const { resources } = await reader.activate(skill.name, { source: skill.source, revision: skill.revision });
  return [SKILL_FILE, ...resources.map(({ path }) => path)];
}

/** Compares two sides of one source, and with a `catalog` the result with the other sources there. */
class Comparison {
  readonly #losses: Losses = new Map();
  readonly #paths = new Map<string, Promise<Neighbour>>();

  constructor(
    private readonly sides: Required<SkillPair<Side>>,
    private readonly pairs: SkillPair[],
    private readonly others: SkillSummary[],
    private readonly catalog: ServedCatalog | undefined,
  ) {}

  async findings(): Promise<ReviewFinding[]> {
    const { pairs, others, catalog } = this;
    const findings = await this.#ofEach(pairs.filter(differs), true);
    // A skill that did not change can only have lost a link by what another lost, or by a move.
    if (this.#losses.size > 0 || pairs.some(({ before, after }) => before && after && before.path !== after.path)) {
      const unchanged = pairs.filter((pair) => !differs(pair));
      findings.push(...(await this.#ofEach(unchanged, false)));
    }
    if (!catalog) return findings;
    findings.push(...clashFindings(pairs, others));
    if (contendersIn(pairs).length > 0)
      findings.push(...(await routingFindings(pairs, await catalog.others('examples'))));
    if (this.#losses.size > 0) findings.push(...(await incomingLinkFindings(this.#losses, catalog)));
    return findings;
  }

  async #ofEach(pairs: SkillPair[], haveChanged: boolean): Promise<ReviewFinding[]> {
    const neighbours = {
      before: this.#neighbours('before', haveChanged),
      after: this.#neighbours('after', haveChanged),
    };
    const findings: ReviewFinding[][] = [];
    await visitPaced(pairs, SKILLS_AT_ONCE, async (pair, index) => {
      if (!pair.after) {
        this.#noteLosses(pair.before!, await filesOf(this.sides.before.reader, pair.before!), []);
        findings[index] = [{ kind: 'removed', skill: pair.before!.name, message: 'The skill is gone.' }];
        return;
      }
      const after = await openVersion(this.sides.after, pair.after);
      const before = pair.before && (await this.#earlier(pair.before, after));
      if (before) this.#noteLosses(pair.before!, [...before.files.keys()], [...after.files.keys()]);
      findings[index] = [
        ...(haveChanged ? await changeFindings(before, after) : []),
        ...(await linkFindings({ before, after }, neighbours)),
      ];
    });
    return findings.flat();
  }

  #noteLosses(skill: SkillSummary, had: string[], has: string[]): void {
    const withFolders = (files: string[]) => files.flatMap((file) => [...ancestorsOf(file), file]);
    const kept = new Set(withFolders(has));
    const lost = withFolders(had).filter((path) => !kept.has(path));
    if (lost.length > 0) this.#losses.set(skill, new Set(lost));
  }

  /** The same content is not fetched again, though it may have lain elsewhere. */
  async #earlier(entry: SkillSummary, after: ReviewedSkill): Promise<ReviewedSkill> {
    const { activation } = after;
    const isSame = entry.revision === activation.revision && entry.plugin === activation.plugin;
    if (!isSame) return openVersion(this.sides.before, entry, after);
    return { ...after, activation: { ...activation, name: entry.name, path: entry.path } };
  }

  /** Another source's files are the same on both sides, so only a link that may be new is followed there. */
  #neighbours(side: keyof SkillPair, entersOthers: boolean): Neighbours {
    const { skills, reader } = this.sides[side];
    const ours = new Set(skills);
    const local = new Map(this.sides.after.skills.map((skill) => [skill.revision, skill]));
    const pathsOf = async (skill: SkillSummary): Promise<Neighbour> => {
      const same = local.get(skill.revision);
      const from = same ? this.sides.after.reader : ours.has(skill) ? reader : this.catalog!;
      return filesOf(from, same ?? skill).then(
        (files) => new SkillPaths(files),
        (error: unknown) => (hasCode(error, 'skill_invalid') ? 'unknown' : Promise.reject(error as Error)),
      );
    };
    return new Neighbours(skills, this.others, async (skill) => {
      if (!ours.has(skill) && !entersOthers) return 'unknown';
      const key = skill.revision ?? skill.name;
      if (!this.#paths.has(key)) this.#paths.set(key, pathsOf(skill));
      return this.#paths.get(key);
    });
  }
}

/** Gives each refused skill its one finding of what became of it. It is not gone, though no side lists it. */
function withRefusals(findings: ReviewFinding[], refusals: ReviewFinding[], pairs: SkillPair[]): ReviewFinding[] {
  const refused = new Map(refusals.map((finding) => [finding.skill, finding.path]));
  const kept = findings.filter(({ kind, skill }) => kind !== 'removed' || !refused.has(skill));
  const told = new Set(kept.filter(({ kind }) => kind === 'added' || kind === 'changed').map(({ skill }) => skill));
  const broken = new Set(pairs.flatMap(({ before, after }) => (before && (!after || after.stale) ? before.name : [])));
  const untold = [...refused].filter(([skill]) => !told.has(skill));
  return [
    ...kept,
    ...refusals,
    ...untold.map(([skill, path]): ReviewFinding => {
      if (broken.has(skill)) return { kind: 'changed', skill, message: 'The new version cannot be served.', path };
      return { kind: 'added', skill, message: 'A new skill, which cannot be served.', path };
    }),
  ];
}

/** What agents would get from `after` that they did not from `before`. */
export async function review(before: Side, after: Side, catalog?: ServedCatalog): Promise<Review> {
  const all = pairsOf(before, after);
  const denied = new Set<SkillPair>();
  // A denied skill is in no list, and a denied revision of a held one is not among its versions.
  const unlisted = all.filter((pair) => pair.after && (!pair.before || (pair.before.held && differs(pair))));
  await visitPaced(unlisted, SKILLS_AT_ONCE, async (pair) => {
    if (await before.denies?.(pair.after!)) denied.add(pair);
  });
  const pairs = all.filter((pair) => !denied.has(pair));
  const others = catalog && pairs.some(differs) ? await catalog.others() : [];
  const findings = await new Comparison({ before, after }, pairs, others, catalog).findings();
  return {
    findings: withRefusals(findings, refusalFindings(before, after), pairs).sort(inOrder),
    denied: [...denied].map((pair) => pair.after!.name).sort(),
  };
}
