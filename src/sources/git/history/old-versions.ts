import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { SkillFinder } from '../../../skill/discovery/find-at.js';
import type { SkillVersion } from '../../../skill/skill.js';
import type { ScanSetup } from '../../../skill/discovery/scan.js';
import type { Clone } from '../clone/clone.js';
import { LIMITS } from '../../../skill/limits.js';
import { Parser } from '../../../skill/discovery/parser.js';
import { throughFrontmatter } from '../../../skill/format/skill-file.js';
import { baseName } from '../../../skill/tree.js';
import type { Objects } from '../objects.js';
import type { SkillFolder } from './change-log.js';

const MAX_KEPT_VERSIONS = 5000;
const SHARED_FILES_PER_VERSION = 10;

/** A version keeps its shared files in memory, which count as further versions. */
function weightOf([skill]: [SkillVersion?]): number {
  const shared = skill?.sharing?.sets.reduce((sum, { files }) => sum + files.length, 0) ?? 0;
  return 1 + Math.floor(shared / SHARED_FILES_PER_VERSION);
}

/** Opens skills as earlier commits had them. */
export class OldVersions {
  readonly id = randomUUID();
  readonly #finder: SkillFinder;
  // Bounded by size and not by count, since a count is allocated at once, and there may be hundreds of sources.
  readonly #known = new LRUCache<string, [SkillVersion?]>({ maxSize: MAX_KEPT_VERSIONS, sizeCalculation: weightOf });

  constructor(
    readonly clone: Clone,
    readonly setup: ScanSetup,
  ) {
    this.#finder = new SkillFinder(setup);
  }

  /** What a scan of that commit would have found in a folder. Commits that agree on it give the same object. */
  async skillAt(commit: string, base: string, path: string): Promise<SkillVersion | undefined> {
    const place = `${commit} ${base}\0${path}`;
    let known = this.#known.get(place);
    if (!known) {
      const skill = await this.#finder.skillAt(await this.clone.treeAt(commit, base), base, path || '.');
      known = (skill && this.#known.get(skill.key)) ?? [skill];
      if (skill) this.#known.set(skill.key, known);
      this.#known.set(place, known);
    }
    return known[0];
  }
}

/** Adds to a folder's `names` those that its SKILL.md has given, which lenient names let differ from the folder's. */
export async function readFormerNames(folder: SkillFolder, setup: ScanSetup, objects: Objects): Promise<void> {
  const rules = { folderName: baseName(folder.path) || setup.baseName, lenientNames: true };
  for (const blob of [...folder.unreadSkillFiles]) {
    // A submodule of this name has no object here.
    const size = (await objects.find(blob))?.size ?? Infinity;
    const frontmatter = size <= LIMITS.skillFileBytes && throughFrontmatter(await objects.read(blob));
    const name = frontmatter && (await new Parser().parse('header', frontmatter, rules)).header?.name;
    if (name && !folder.names.includes(name)) folder.names.push(name);
    folder.unreadSkillFiles = folder.unreadSkillFiles.filter((each) => each !== blob);
  }
}
