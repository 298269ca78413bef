import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { isName } from '../contract/names.js';
import { quoted } from '../skill/finding.js';
import { ancestorsOf, baseName } from '../skill/tree.js';
import { isWithheld } from '../skill/withheld.js';

/** A URL, an absolute path, an anchor, or a path that the host or the agent is to fill in. */
const NOT_RELATIVE = /^([a-z][a-z0-9+.-]*:|[/#?~]|www\.|$)|[{}<>$*]|\.\.\.|…/i;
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

export interface Surroundings {
  own: SkillPaths;
  /** The files of the skill of this name, or `unknown` if it could be there without being seen. */
  sibling: (name: string) => Promise<SkillPaths | 'unknown' | undefined>;
}

/** `file` is where a link leads inside the skill, and `problem` why it leads nowhere. Neither is set for a URL. */
interface Destination {
  file?: string;
  problem?: string;
}

const tidy = (path: string) => posix.normalize(path).replace(/\/$|^\.\/?$/, '');

function whyAbsent(path: string, paths: SkillPaths): string {
  const otherCase = paths.inOtherCase(path);
  if (otherCase) return `differs in letter case from the file ${quoted(otherCase)}. Spell the two alike.`;
  if (path.split('/').some((name) => !name.includes('\\') && isWithheld(name)))
    return 'leads to a name that is never served. Rename the file, or remove the link.';
  const similar = paths.ofSameBaseName(path);
  return `leads to no file. ${similar ? `If it means ${quoted(similar)}, correct the path.` : 'Add the file, or remove the link.'}`;
}

/** Agents reach `../<skill>/<file>` by that skill's name, and nothing else outside the skill. */
async function whyUnreachable(path: string, { sibling }: Surroundings): Promise<string | undefined> {
  const [, name = '', ...rest] = path.split('/');
  const paths = isName(name) ? await sibling(name) : undefined;
  if (paths === 'unknown') return undefined;
  if (paths) return paths.has(rest.join('/')) ? undefined : whyAbsent(rest.join('/'), paths);
  if (isName(name))
    return `leaves the skill, and no skill here is named "${name}". Add that skill, or copy the file in.`;
  return 'leaves the skill, so an agent cannot follow it. Copy the file in, use a full URL, or write ../<skill name>/<file>.';
}

/** Follows a link that stands in the skill's file `from`. */
export async function followLink(target: string, from: string, surroundings: Surroundings): Promise<Destination> {
  if (NOT_RELATIVE.test(target)) return {};
  const { own } = surroundings;
  const written = unescape(target.replace(/[#?].*/s, ''));
  const path = tidy(posix.join(posix.dirname(from), written));
  // The format has paths start at the skill's folder, and Markdown at the file's. An agent tries both.
  const file = [path, tidy(written), tidy(target)].find((candidate) => own.has(candidate));
  if (file !== undefined) return { file };
  if (PLACEHOLDER.test(written) && !own.inOtherCase(path)) return {};
  const why = /^\.\.(\/|$)/.test(path) ? await whyUnreachable(path, surroundings) : whyAbsent(path, own);
  return why ? { problem: `The link to ${quoted(target)} ${why}` } : {};
}
