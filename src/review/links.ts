import { brokenLinksOf, isOwnMarkdown, type BrokenLink } from '../authoring/broken-links.js';
import { followLink, SkillPaths, type Neighbour, type Surroundings } from '../authoring/references.js';
import type { SkillSummary } from '../contract/api.js';
import { quoted } from '../skill/finding.js';
import { ancestorsOf, pathWithin } from '../skill/tree.js';
import { SkillTree } from '../tools/layout.js';
import { writtenNameOf, pathOf, type SkillPair } from './changes.js';
import type { ReviewFinding } from './finding.js';
import type { ServedCatalog } from './served-catalog.js';
import type { ReviewedSkill } from './side.js';

/** For a skill as it was before the change, the files and folders that it no longer serves. '' is the skill itself. */
export type Losses = Map<SkillSummary, Set<string>>;

/** A path with a folder in it, in a link, a command or a sentence, or a file's name alone in code. */
const WRITTEN_PATH =
  /(?<![\w./:$%{}-])(?:\$?\{\w+\}|\$\w+|[\w.%-]{1,200})\/[\p{L}\p{N}_./%-]{0,500}\.\w+|(?<=`)[\w.-]{1,200}\.\w+(?=`)/gu;

/** The skills that a link can lead into, on one side of the change. */
export class Neighbours {
  readonly #byName = new Map<string, SkillSummary>();
  readonly #byPath: Map<string, SkillSummary>;

  constructor(
    ours: readonly SkillSummary[],
    others: readonly SkillSummary[],
    private readonly pathsOf: (skill: SkillSummary) => Promise<Neighbour>,
  ) {
    // As the agent tools look a name up: in the skill's own source first, and from a plugin only in that plugin.
    for (const skill of [...others, ...ours]) {
      this.#byName.set(skill.name, skill);
      if (skill.plugin !== undefined) this.#byName.set(`${skill.plugin}:${writtenNameOf(skill)}`, skill);
    }
    for (const skill of ours.filter(({ plugin }) => plugin === undefined)) this.#byName.set(`:${skill.name}`, skill);
    this.#byPath = new Map(ours.map((skill) => [skill.path, skill]));
  }

  around({ activation, files }: ReviewedSkill): Surroundings {
    const { plugin, path } = activation;
    return {
      own: new SkillPaths(files.keys()),
      layout: new SkillTree(activation),
      isAlone: path === '.',
      sibling: async (name) => {
        const skill = plugin
          ? (this.#byName.get(`${plugin}:${name}`) ?? this.#byName.get(`:${name}`))
          : this.#byName.get(name);
        return skill ? this.pathsOf(skill) : path === '.' ? 'unknown' : undefined;
      },
      skillAround: async (inSource) => {
        const skill = [...ancestorsOf(inSource), inSource].map((folder) => this.#byPath.get(folder)).findLast(Boolean);
        return skill && { skill: await this.pathsOf(skill), rest: pathWithin(skill.path, inSource)! };
      },
      cureFor: async () => undefined,
    };
  }
}

const pathIn = ({ target }: BrokenLink) => target.replace(/[#?].*|^\.\//gs, '');
const keyOf = (link: BrokenLink) => `${link.file} ${pathIn(link)}`;

/** A path in a sentence or a command may mean the user's project, so it counts only if it led somewhere before. */
async function lostPaths(skill: ReviewedSkill, before: Surroundings, after: Surroundings): Promise<BrokenLink[]> {
  const lost: BrokenLink[] = [];
  for (const { path: file } of [...skill.files.values()].filter(isOwnMarkdown)) {
    for (const [index, text] of (await skill.text(file)).split('\n').entries()) {
      for (const [target] of text.matchAll(WRITTEN_PATH)) {
        if (!(await followLink(target, file, after)).problem || (await followLink(target, file, before)).problem)
          continue;
        lost.push({ target, file, line: index + 1, problem: `The path ${quoted(target)} no longer leads to a file.` });
      }
    }
  }
  return lost;
}

/** The links of one of the source's skills that are broken after the change, and were not before. Each path is told once. */
export async function linkFindings(
  { before, after }: SkillPair<ReviewedSkill> & { after: ReviewedSkill },
  neighbours: Required<SkillPair<Neighbours>>,
): Promise<ReviewFinding[]> {
  const [then, now] = [before && neighbours.before.around(before), neighbours.after.around(after)];
  const broken = await brokenLinksOf(after, now);
  const told = new Set<string>();
  const old = new Set(before && then && broken.length > 0 ? (await brokenLinksOf(before, then)).map(keyOf) : []);
  return [...broken, ...(then ? await lostPaths(after, then, now) : [])]
    .filter((link) => !old.has(keyOf(link)) && !told.has(pathIn(link)) && told.add(pathIn(link)))
    .map(({ problem: message, file, line }) => {
      const { activation } = after;
      return { kind: 'broken-link', skill: activation.name, message, file, line, path: pathOf(activation, file) };
    });
}

/** Whether `../<name>` leads from a skill to `target`, as far as names and plugins tell. */
function isNamedBy(name: string, from: SkillSummary, target: SkillSummary): boolean {
  return from.plugin === undefined
    ? target.name === name
    : target.plugin === from.plugin && writtenNameOf(target) === name;
}

/** The links from other sources' skills to what the change takes away. */
export async function incomingLinkFindings(losses: Losses, catalog: ServedCatalog): Promise<ReviewFinding[]> {
  const others = await catalog.others('links');
  const findings: ReviewFinding[] = [];
  for (const skill of others) {
    for (const link of skill.links ?? []) {
      const [, name = '', ...rest] = link.split('/');
      const isLost = [...losses].some(([had, paths]) => isNamedBy(name, skill, had) && paths.has(rest.join('/')));
      if (!isLost || others.some((other) => isNamedBy(name, skill, other))) continue;
      // A skill of the linking skill's own source comes first, even one that no list shows because this source shadows it.
      if ((await catalog.skillsOf(skill.source)).some((other) => isNamedBy(name, skill, other))) continue;
      const message = `This skill of the source ${skill.source} links to ${quoted(link)}, which the change takes away.`;
      findings.push({ kind: 'broken-link', skill: skill.name, message });
    }
  }
  return findings;
}
