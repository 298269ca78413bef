import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CatalogError, messageOf } from '../../../contract/errors.js';
import type { Git } from '../../../git/process.js';

const SHORT_COMMIT = /^[0-9a-f]{7,39}$/i;
const UNAMBIGUOUS = /^(HEAD$|[0-9a-fA-F]{40}$|(refs|heads|tags)\/)/;
/** A file in the clone. Once a name has meant a branch, deleting the branch hands it to no tag or commit. */
const BRANCH_MARK = 'follows-branch';

export interface Fetches {
  /** Fetches a ref or a whole commit id, and gives the id. */
  one(name: string): Promise<string>;
  many(refspecs: string[]): Promise<void>;
}

const refusal = (message: string) => new CatalogError('unavailable', message);

/**
 * The commit whose id starts with `ref`, if there is one. Anybody who may push can make such a commit, or name a
 * branch after one, so neither wins over the other.
 */
async function fetchShortCommit(git: Git, ref: string, fetch: Fetches): Promise<string | undefined> {
  // A remote takes only whole ids, so a short one is looked for in all that its branches and tags reach.
  await fetch.many(['+refs/heads/*:refs/branches/*', '+refs/tags/*:refs/labels/*']);
  // Unlike a plain rev-parse, this looks at objects alone, and never at a ref of that name.
  const candidates = await git.run(['rev-parse', `--disambiguate=${ref.toLowerCase()}`]);
  const input = `refs/branches/${ref}^{commit}\nrefs/labels/${ref}^{commit}\n${candidates}`;
  const lines = (await git.run(['cat-file', '--batch-check'], { input })).split('\n');
  const [branch, tag, ...found] = lines.map((line) => /^\w+(?= commit )/.exec(line)?.[0]);
  const [commit, ...others] = found.filter(Boolean);
  if (!commit) return undefined;

  const ambiguous = (kind: string, name: string) =>
    refusal(
      `The ref "${ref}" is both a ${kind} and the start of a commit id. Write ${name} for the ${kind}, or the whole id for the commit: ${commit}.`,
    );
  if (branch ? branch !== commit : existsSync(join(git.directory, BRANCH_MARK)))
    throw ambiguous('branch', `refs/heads/${ref}`);
  // A commit in the tag's own history was there first, and cannot have been made to take over from it.
  if (tag && (await git.run(['rev-list', '-1', commit, `^${tag}`]))) throw ambiguous('tag', `refs/tags/${ref}`);
  if (others.length > 0) throw refusal(`The ref "${ref}" fits more than one commit. Give the whole id.`);
  return commit;
}

function unlessMissing(error: unknown): undefined {
  if (messageOf(error).includes("couldn't find remote ref")) return undefined;
  throw error;
}

async function fetchBranchOrTag(git: Git, ref: string, fetch: Fetches): Promise<string> {
  const mark = join(git.directory, BRANCH_MARK);
  const wasBranch = existsSync(mark);
  const branch = await fetch.one(`refs/heads/${ref}`).catch(unlessMissing);
  if (branch && !wasBranch) await writeFile(mark, '');
  const id = branch ?? (wasBranch ? undefined : await fetch.one(ref).catch(unlessMissing));
  if (id) return id;
  const hint = wasBranch
    ? `The branch is gone. To follow a tag of its name, write refs/tags/${ref}.`
    : 'Check the ref. A branch with a slash in its name must be given whole.';
  throw refusal(`git fetch failed: couldn't find remote ref ${ref}. ${hint}`);
}

/**
 * Fetches what a source's `ref` means, and gives its id: a commit, or else a branch before a tag.
 * Git's own order is the reverse (gitrevisions(7)), which lets whoever may push a tag take over from either.
 */
export async function fetchTracked(git: Git, ref: string, fetch: Fetches): Promise<string> {
  if (UNAMBIGUOUS.test(ref)) return fetch.one(ref);
  const commit = SHORT_COMMIT.test(ref) ? await fetchShortCommit(git, ref, fetch) : undefined;
  return commit ?? fetchBranchOrTag(git, ref, fetch);
}
