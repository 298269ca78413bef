import { mayBeNearSkillFile } from './near-skill-file.js';
import { isSkillFileName, skillFileEntry, type SkillVersion } from '../skill.js';
import { SourceLimitError } from '../limits.js';
import { isManifestPath } from '../plugins/manifest-files.js';
import type { DiscoveryRules } from './rules.js';
import { compareIds, scanSource, type Scan, type ScanSetup } from './scan.js';
import { baseName, folderOf, type Tree } from '../tree.js';

const NEVER = new AbortController().signal;

/** Finds one skill at a time in the trees of a git source's commits, and reads no more of them than that takes. */
export class SkillFinder {
  /** Neighbouring commits have most of their manifests and shared files in common. */
  #last: Scan | undefined;

  constructor(private readonly options: ScanSetup) {}

  /** What a scan of the whole source would find in one folder. `path` is relative to `base`, and '.' for that itself. */
  async skillAt(tree: Tree, base: string, path: string): Promise<SkillVersion | undefined> {
    // The root is a skill only if none lies below it, which takes a whole scan to tell.
    if (path === '.' && !skillFileEntry(await tree.list(base))) return undefined;
    try {
      const scan = await scanSource(tree, {
        ...this.options,
        base,
        only: folderOf(path),
        previous: this.#last?.root.real === base ? this.#last : undefined,
        compare: compareIds,
        signal: NEVER,
      });
      this.#last = scan;
      return scan.skills.find((skill) => skill.path === path);
    } catch (error) {
      // A commit that is past the limits was never served, so it has no versions.
      if (error instanceof SourceLimitError) return undefined;
      throw error;
    }
  }
}

/** Whether a change to this file can change skills outside its own folder. */
export function affectsOtherFolders(path: string, rules: DiscoveryRules): boolean {
  const isNear = rules.sharesAny && mayBeNearSkillFile(baseName(path)) && !isSkillFileName(baseName(path));
  return isManifestPath(path) || rules.shares(path) || isNear;
}
