import { mayBeNearSkillFile } from './near-skill-file.js';
import { isSkillFileName, skillFileEntry, type SkillVersion } from '../skill.js';
import { SourceLimitError } from '../limits.js';
import { isManifestPath } from '../plugins/manifest-files.js';
import { pathFilterOf, type DiscoveryRules } from './path-filter.js';
import { scanSource, type Scan, type ScanOptions } from './scan.js';
import { baseName, folderOf, type Tree } from '../tree.js';

const NEVER = new AbortController().signal;

/** Neighbouring commits have most of their manifests and shared files in common. */
const lastScans = new WeakMap<DiscoveryRules, Scan>();

/**
 * What a scan of the whole source would find in one folder of a git tree. `path` is relative to the source,
 * and '.' for its root.
 */
export async function findSkillAt(
  tree: Tree,
  path: string,
  options: Pick<ScanOptions, 'source' | 'base' | 'baseName' | 'rules'>,
): Promise<SkillVersion | undefined> {
  // The root is a skill only if none lies below it, which takes a whole scan to tell.
  if (path === '.' && !skillFileEntry(await tree.list(options.base))) return undefined;
  const last = lastScans.get(options.rules);
  const scanning = scanSource(tree, {
    ...options,
    only: folderOf(path),
    previous: last?.root.real === options.base ? last : undefined,
    compare: (before, id) => (id !== undefined && id === before.id ? 'same' : 'changed'),
    signal: NEVER,
  });
  // A commit that is past the limits was never served, so it has no versions.
  const scan = await scanning.catch((error: unknown) =>
    error instanceof SourceLimitError ? undefined : Promise.reject(error as Error),
  );
  if (!scan) return undefined;
  lastScans.set(options.rules, scan);
  return scan.skills.find((skill) => skill.path === path);
}

/** Whether a change to this file can change skills outside its own folder. */
export function affectsOtherFolders(path: string, rules: DiscoveryRules): boolean {
  const pathFilter = pathFilterOf(rules);
  const isNear = pathFilter.sharesAny && mayBeNearSkillFile(baseName(path)) && !isSkillFileName(baseName(path));
  return isManifestPath(path) || pathFilter.shares(path) || isNear;
}
