import { forEachPaced, pace } from '../../runtime/pace.js';
import type { ScannedFolder } from './scanned-folder.js';
import type { DiscoveryRules } from './rules.js';
import { SharedFiles, sharingOf, type Symlink, type SharedFile, type Sharing } from '../files/shared-files.js';
import { pathWithin } from '../tree.js';

/** By the root of their plugin, or under undefined for those that lie in none. */
export type SharedByPlugin = ReadonlyMap<string | undefined, SharedFiles>;

/** A file goes to nobody if it is or was a skill's, or if its plugin cannot be told. */
const mayShare = ({ isOfSkill, isNearSkill, plugins }: ScannedFolder) =>
  !isOfSkill && !isNearSkill && !plugins?.isUnknown;

function isSame(known: SharedFiles, files: SharedFile[], links: Symlink[], common: SharedFiles | undefined): boolean {
  const knownFiles = new Set(known.found);
  const knownLinks = new Map(known.links.map(({ path, target }) => [path, target]));
  return (
    files.length === knownFiles.size &&
    files.every((file) => knownFiles.has(file)) &&
    links.length === knownLinks.size &&
    links.every(({ path, target }) => knownLinks.get(path) === target) &&
    (links.length === 0 || known.common === common)
  );
}

/** Sorts the shared files that a walk found by plugin. A set of `previous` that is unchanged is kept. */
export async function gatherShared(
  source: ScannedFolder,
  rules: DiscoveryRules,
  previous: SharedByPlugin | undefined,
): Promise<SharedByPlugin> {
  // The files of no plugin come first, since a plugin's links may lead to them.
  const found = new Map<string | undefined, { files: SharedFile[]; links: Symlink[] }>([
    [undefined, { files: [], links: [] }],
  ]);
  await forEachPaced(source.all(mayShare), ({ sharedFiles, links, plugins, shown }) => {
    if (!sharedFiles && !links) return;
    const root = plugins?.rootAbove(shown);
    if (!found.has(root)) found.set(root, { files: [], links: [] });
    for (const file of sharedFiles?.values() ?? []) found.get(root)!.files.push(file);
    for (const link of links ?? []) if (rules.shares(link.path)) found.get(root)!.links.push(link);
  });

  const sets = new Map<string | undefined, SharedFiles>();
  for (const [root, { files, links }] of found) {
    await pace();
    const known = previous?.get(root);
    const common = links.length > 0 ? sets.get(undefined) : undefined;
    sets.set(root, known && isSame(known, files, links, common) ? known : new SharedFiles(files, links, common));
  }
  return sets;
}

/** What the skill in this folder gets. It is the skill's present object if nothing has changed. */
export function sharingFor(folder: ScannedFolder, shared: SharedByPlugin): Sharing | undefined {
  if (shared.size === 0) return undefined;
  const root = folder.plugins?.isUnknown ? undefined : folder.plugins?.rootAbove(folder.shown);
  const sets = [...new Set([undefined, root])].flatMap((key) => shared.get(key) ?? []);
  const leaving = [...folder.all()]
    .flatMap(({ links }) => links ?? [])
    .flatMap(({ real, target }) => {
      const path = pathWithin(folder.real, real);
      return path === undefined ? [] : { path, target };
    });
  const [known, sharing] = [folder.skill?.sharing, sharingOf(sets, leaving)];
  const isAsKnown = known?.stamp === sharing?.stamp && known?.sets.every((set) => sets.includes(set));
  return isAsKnown ? known : sharing;
}
