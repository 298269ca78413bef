import { posix } from 'node:path';
import type { Activation } from '../contract/api.js';
import { SKILL_FILE } from '../contract/names.js';
import { SHARED_FOLDER } from '../contract/prompts.js';
import { climbs, joined, writes, type WrittenPath } from './links.js';

/** One thing that a link may mean. */
export interface LinkReading {
  /** The folder of the file that would have written the link, as the skill lists it. '' is the skill's own. */
  from: string;
  /** Where the link then leads in the source, starting at the skill's folder. */
  target: string;
}

type Placed = Pick<Activation, 'path' | 'pluginPath' | 'instructions'> & {
  name?: string;
  resources: readonly { path: string }[];
};

const MAX_FOLDERS = 300;
const SHARED = `${SHARED_FOLDER}/`;

const depthOf = (folder: string) => folder.split('/').length;

export const parentFolderOf = (path: string): string => joined(posix.dirname(path));
export const isShared = (path: string): boolean => `${path}/`.startsWith(SHARED);

/** Where a skill and its files lie in their source. It only ever names what the skill's own list holds. */
export class SkillTree {
  /** Every file and folder as it is listed, by its composed form. */
  readonly #listed = new Map([['', '']]);

  constructor(private readonly skill: Placed) {
    for (const file of [SKILL_FILE, ...skill.resources.map(({ path }) => path)]) {
      for (let path = file; !this.#listed.has(path.normalize()); path = parentFolderOf(path))
        this.#listed.set(path.normalize(), path);
    }
  }

  /** From the skill's folder first. A link that SKILL.md writes, or that has a placeholder, can start nowhere else. */
  readingsOf(link: WrittenPath): LinkReading[] {
    const isFixed = link.anchor !== undefined || (link.paths.some(climbs) && writes(this.skill.instructions, link));
    const folders = new Set(['', ...(isFixed ? [] : this.skill.resources.map(({ path }) => parentFolderOf(path)))]);
    const shallowest = [...folders].sort((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_FOLDERS);
    return shallowest.flatMap((from) => this.targetsOf(link, from).map((target) => ({ from, target })));
  }

  /** Where a link leads that stands in a file of this folder: one target for each spelling. */
  targetsOf({ anchor, paths }: WrittenPath, from: string): string[] {
    const start = anchor === 'plugin' ? this.#fromRoot(this.#pluginFolder()) : anchor ? '' : this.#placeOf(from);
    const isFromTop = start === '' && anchor !== 'plugin';
    return paths.map((path) => this.#shortest(isFromTop ? this.#placeOf(path) : joined(start, path)));
  }

  /** The file or folder of the skill, own or shared, that lies at a target. */
  listedAt(target: string): string | undefined {
    const path = this.pathOf(target);
    return path === undefined ? undefined : this.#listed.get(path.normalize());
  }

  /** The path under which the skill would list what lies at a target. */
  pathOf(target: string): string | undefined {
    if (!climbs(target)) return target;
    const inSource = this.inSource(target);
    return inSource === undefined ? undefined : joined(SHARED, inSource);
  }

  /** A target's path from the source's root, unless it lies outside the source. */
  inSource(target: string): string | undefined {
    const path = joined(this.skill.path, target);
    return climbs(path) ? undefined : path;
  }

  /** Without a manifest, the plugin's folder is taken to be the one that holds `skills/`. */
  #pluginFolder(): string {
    return this.skill.pluginPath ?? /^(.*)\/skills\//.exec(this.skill.path)?.[1] ?? '.';
  }

  /** Where something that is listed under `_shared/` really lies. */
  #placeOf(listed: string): string {
    return isShared(listed) ? this.#fromRoot(listed.slice(SHARED.length)) : listed;
  }

  #fromRoot(path: string): string {
    return posix.relative(`/${this.skill.path}`, `/${path}`);
  }

  /** A link may climb out of the skill's folder and back in, by the folder's name or by the skill's. */
  #shortest(target: string): string {
    const inSource = climbs(target) ? this.inSource(target) : undefined;
    const direct = inSource === undefined ? target : this.#fromRoot(inSource);
    const byName = `../${this.skill.name}/`;
    return this.skill.name && `${direct}/`.startsWith(byName) ? direct.slice(byName.length) : direct;
  }
}
