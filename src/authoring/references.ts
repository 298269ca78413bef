import { unescape } from 'node:querystring';
import { isName } from '../contract/names.js';
import { quoted } from '../skill/finding.js';
import { ancestorsOf, baseName } from '../skill/tree.js';
import { isDotName, isNeverServed } from '../contract/withheld.js';
import { parentFolderOf, type SkillTree } from '../tools/layout.js';
import { climbs, joined, readLink } from '../tools/links.js';

/** A URL, an absolute path or an anchor. */
const NOT_RELATIVE = /^([a-z][a-z0-9+.-]*:|[/#?~]|www\.|$)/i;
/** A path that the agent is to fill in. */
const UNFINISHED = /[{}<>$*]|\.\.\.|…/;
/** In `[title](url)` the target is one bare word, which shows a format and names no file. */
const PLACEHOLDER = /^[^./\\]*$/;

/** The files and folders of one skill. */
export class SkillPaths {
  readonly #paths = new Set<string>();
  readonly #byLowerCase = new Map<string, string>();
  readonly #byBaseName = new Map<string, string>();

  constructor(files: Iterable<string>) {
    for (const file of files) {
      this.#byBaseName.set(baseName(file).toLowerCase(), file);
      for (const path of [...ancestorsOf(file), file]) {
        this.#paths.add(path);
        this.#byLowerCase.set(path.toLowerCase(), path);
      }
    }
  }

  has(path: string): boolean {
    return this.#paths.has(path);
  }

  inOtherCase(path: string): string | undefined {
    return this.#byLowerCase.get(path.toLowerCase());
  }

  ofSameBaseName(path: string): string | undefined {
    return this.#byBaseName.get(baseName(path.replaceAll('\\', '/')).toLowerCase());
  }
}

/** `unknown` stands for a skill that could be there without being seen. */
export type Neighbour = SkillPaths | 'unknown' | undefined;

/** What lies in and around a skill. Paths without a skill are relative to the source. */
export interface Surroundings {
  own: SkillPaths;
  layout: SkillTree;
  /** One skill's own folder is being checked, so all around it is out of sight. */
  isAlone: boolean;
  sibling(name: string): Promise<Neighbour>;
  /** The skill in whose folder a path lies, and the rest of the path. */
  skillAround(path: string): Promise<{ skill: Neighbour; rest: string } | undefined>;
  /** What to do about a file or folder that exists and that the skill does not get. */
  cureFor(path: string): Promise<string | undefined>;
}

/** `file` is where a link leads inside the skill, and `problem` why it leads nowhere. Neither is set for a URL. */
interface Destination {
  file?: string;
  problem?: string;
}

function whyAbsent(path: string, paths: SkillPaths): string {
  const otherCase = paths.inOtherCase(path);
  if (otherCase) return `differs in letter case from the file ${quoted(otherCase)}. Spell the two alike.`;
  const names = path.split('/').filter((name) => !name.includes('\\'));
  if (names.some(isNeverServed)) return 'leads to a name that is never served. Rename the file, or remove the link.';
  if (names.some(isDotName))
    return "leads to a dot name, which is never served unless the source's share setting names it. Do that, or rename the file.";
  const similar = paths.ofSameBaseName(path);
  return `leads to no file. ${similar ? `If it means ${quoted(similar)}, correct the path.` : 'Add the file, or remove the link.'}`;
}

const whyAbsentFrom = (skill: Neighbour, path: string) =>
  skill instanceof SkillPaths && !skill.has(path) ? whyAbsent(path, skill) : undefined;

/** Agents reach `../<skill>/<file>` by that skill's name, any other skill by its path, and nothing else unless shared. */
async function whyUnreachable(target: string, surroundings: Surroundings): Promise<string | undefined> {
  const [, name = '', ...rest] = target.split('/');
  const sibling = isName(name) ? await surroundings.sibling(name) : undefined;
  if (sibling) return whyAbsentFrom(sibling, rest.join('/'));

  const inSource = surroundings.layout.inSource(target);
  const around = inSource === undefined ? undefined : await surroundings.skillAround(inSource);
  if (around) return whyAbsentFrom(around.skill, around.rest);
  const cure = inSource === undefined ? undefined : await surroundings.cureFor(inSource);
  if (cure) return `leaves the skill, so an agent cannot follow it. ${cure}`;
  if (isName(name))
    return `leaves the skill, and no skill here is named "${name}". Add that skill, or copy the file in.`;
  return 'leaves the skill, so an agent cannot follow it. Copy the file in, use a full URL, or write ../<skill name>/<file>.';
}

/** Follows a link that stands in the skill's file `from`. */
export async function followLink(target: string, from: string, surroundings: Surroundings): Promise<Destination> {
  const { own, layout, isAlone } = surroundings;
  const { anchor, paths: anchored } = readLink(target);
  // The tools forgive a backslash, but other clients do not.
  const paths = anchor ? anchored.toReversed() : [joined(unescape(target.replace(/[#?].*/s, ''))), joined(target)];
  if (anchor ? isAlone && anchor === 'plugin' : NOT_RELATIVE.test(target)) return {};
  if (UNFINISHED.test(anchor ? paths[0]! : target)) return {};

  // The format has paths start at the skill's folder, and Markdown at the file's. An agent tries both.
  const targets = [parentFolderOf(from), ''].flatMap((folder) => layout.targetsOf({ anchor, paths }, folder));
  const file = targets.map((each) => layout.listedAt(each)).find((listed) => listed !== undefined);
  if (file !== undefined) return { file };
  const meant = targets[0]!;
  if (!anchor && PLACEHOLDER.test(target.replace(/[#?].*/s, '')) && !own.inOtherCase(meant)) return {};
  const why = climbs(meant) ? await whyUnreachable(meant, surroundings) : whyAbsent(meant, own);
  return why ? { problem: `The link to ${quoted(target)} ${why}` } : {};
}

/** For a path in prose or code, which may be one in the user's project: only a file that is there and unshared counts. */
export async function whyMentionFails(written: string, surroundings: Surroundings): Promise<string | undefined> {
  const { layout } = surroundings;
  const target = layout.targetsOf(readLink(written), '')[0]!;
  const inSource = climbs(target) && layout.listedAt(target) === undefined ? layout.inSource(target) : undefined;
  if (!inSource || (await surroundings.skillAround(inSource))) return undefined;
  const cure = await surroundings.cureFor(inSource);
  return cure && `The path ${quoted(written)} leaves the skill, so an agent cannot read it. ${cure}`;
}
