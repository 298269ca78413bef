import type { Git } from '../../../git/process.js';
import { GitTree, type ObjectReader } from '../git-tree.js';
import type { Objects } from '../objects.js';
import { packFiles } from './cache-folder.js';

// A partial clone has every commit and tree, but only the blobs that its source can serve: those under its folder,
// in the first-parent history. They are fetched with the commit, so that no read depends on the remote.

export async function isPartial(clone: string): Promise<boolean> {
  return (await packFiles(clone, /\.promisor$/)).length > 0;
}

const linesIn = (text: string) => text.split('\n').filter(Boolean);

/** The commits that may have brought the folder new files since `complete`, which has all of its own. */
async function commitsSince(git: Git, head: string, base: string, complete: string | undefined): Promise<string[]> {
  if (complete) {
    const lines = linesIn(await git.run(['rev-list', '--first-parent', '--parents', `${complete}..${head}`]));
    const commits = lines.map((line) => line.split(' '));
    // Otherwise the history was rewritten, or now runs along what was a side branch.
    if (commits.at(-1)?.[1] === complete) return commits.map(([commit]) => commit!);
  }
  return linesIn(await git.run(['rev-list', '--first-parent', head, '--', ...(base ? [`:(literal)${base}`] : [])]));
}

/** The ids of the objects that the folder `base` has had up to `head`, and that the clone lacks. */
export async function missingInFolder(git: Git, head: string, base: string, complete?: string): Promise<string[]> {
  const input = (await commitsSince(git, head, base, complete)).map((commit) => `${commit}:${base}\n`).join('');
  // A commit need not have the folder. A tree is walked once, however often it is repeated.
  const flags = ['--objects', '--no-object-names', '--quiet', '--missing=print', '--ignore-missing', '--stdin'];
  return linesIn(await git.run(['rev-list', ...flags], { input })).flatMap((line) => /^\?(\w+)/.exec(line)?.[1] ?? []);
}

/** The folder that `path` leads to in a commit. The links on the way are fetched as they are met. */
export async function baseIn(
  objects: Objects,
  commit: string,
  path: string,
  fetch: (ids: string[]) => Promise<void>,
): Promise<string> {
  const reader: ObjectReader = {
    ...objects.reader(),
    async sizeOf(id) {
      if (!(await objects.find(id))) await fetch([id]);
      return objects.sizeOf(id);
    },
  };
  const target = await new GitTree(reader, await objects.treeOf(commit)).resolve(path);
  return target.kind === 'folder' ? target.path : path;
}
