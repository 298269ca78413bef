import { joinPath, pathWithin, type Tree, type TreeFile } from '../tree.js';
import { isLinkable } from '../../contract/withheld.js';

/** A file at a known path. It is `barred` if it is no regular file, or if a link leads out of `folder` or to a path that `isOpen` rejects. */
export async function fileWithin(
  tree: Tree,
  folder: string,
  path: string,
  isOpen: (target: string) => boolean = () => true,
): Promise<TreeFile | 'absent' | 'barred'> {
  const target = await tree.resolve(joinPath(folder, path));
  if (target.kind === 'dangling') return 'absent';
  if (target.kind !== 'file') return 'barred';
  const inside = pathWithin(folder, target.path);
  return inside !== undefined && isOpen(inside) ? tree.file(target.path) : 'barred';
}

/** One of a skill's own files, which its list of files would hold too. */
export function ownFile(tree: Tree, skillFolder: string, path: string): ReturnType<typeof fileWithin> {
  return fileWithin(tree, skillFolder, path, isLinkable);
}
