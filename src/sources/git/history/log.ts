import type { Commit } from '../../source.js';
import { isGitsVerdict } from '../../../git/errors.js';
import type { Git } from '../../../git/process.js';
import { URGENT } from '../../../git/queues.js';

const MAX_SUBJECT = 500;
const MAX_AUTHOR = 200;
const MAX_BRANCH_COMMITS = 200;
const LATEST_DATE = 8e15;
// Neither a name nor a subject can hold a line feed.
const FORMAT = '%H%n%ct%n%an%n%s';
const FLAGS = ['--reverse', '--first-parent', '-m', '--root', '--raw', '--no-abbrev', '--no-renames', '-z'];
const CHANGE = /^\n?:\d+ \d+ \w+ (\w+) ([A-Z])/;

export interface LoggedCommit extends Commit {
  /** Its place in the log. The oldest is 0. */
  readonly order: number;
}

export interface BlobChange {
  /** In the repository. */
  path: string;
  /** Undefined when the file was deleted. */
  blob: string | undefined;
}

export interface LogListener {
  commit(commit: Commit): void;
  /** Of the last commit. */
  change(change: BlobChange): void;
}

/** A slice would keep the whole chunk of git's output alive. */
export const copyOf = (text: string): string => Buffer.from(text).toString();

const literal = (path: string) => `:(literal,top)${path.replace(/\/$/, '')}`;

function commitOf(field: string): Commit {
  const [id = '', seconds, author = '', subject = ''] = field.split('\n');
  return {
    id: copyOf(id),
    date: new Date(Math.min(Number(seconds) * 1000 || 0, LATEST_DATE)).toISOString(),
    subject: copyOf(subject.slice(0, MAX_SUBJECT)),
    author: copyOf(author.slice(0, MAX_AUTHOR)) || undefined,
  };
}

/** Tells of the first-parent commits in a range that touch `base`, oldest first. */
export async function readLog(git: Git, base: string, range: string, listener: LogListener): Promise<void> {
  let rest = '';
  let change: RegExpExecArray | null = null;
  const take = (field: string) => {
    if (change) {
      listener.change({ path: field, blob: change[2] === 'D' ? undefined : change[1] });
      change = null;
      return;
    }
    change = CHANGE.exec(field);
    if (!change) listener.commit(commitOf(field));
  };
  await git.run(['log', ...FLAGS, `--format=${FORMAT}`, range, '--', ...(base ? [literal(base)] : [])], {
    onOutput(text) {
      const fields = (rest + text).split('\0');
      rest = fields.pop()!;
      fields.forEach(take);
    },
  });
}

export async function isOnFirstParentLine(git: Git, older: string, head: string): Promise<boolean> {
  const lines = await git
    .run(['rev-list', '--first-parent', '--parents', `${older}..${head}`])
    .catch((error: unknown) => {
      // The older commit may have been pruned after a force-push.
      if (isGitsVerdict(error)) return '';
      throw error;
    });
  return lines.trimEnd().split('\n').at(-1)?.split(' ')[1] === older;
}

/** The files in `folders` that went between two commits, or were copied, each with the path that git finds it at now. */
export async function renamesBetween(
  git: Git,
  older: string,
  newer: string,
  folders: string[],
): Promise<{ from: string; to?: string }[]> {
  const flags = ['-r', '-z', '--name-status', '--find-copies', '--find-copies-harder', '--diff-filter=DRC'];
  const output = await git.run(['diff-tree', ...flags, older, newer, '--', ...folders.map(literal)], {
    priority: URGENT,
  });
  const fields = output.split('\0').slice(0, -1);
  const changes: { from: string; to?: string }[] = [];
  for (let at = 0; at < fields.length;) {
    const status = fields[at++];
    changes.push({ from: fields[at++]!, to: status === 'D' ? undefined : fields[at++] });
  }
  return changes;
}

/** Who changed a folder on the branch that a commit merged, the most recent first. */
export async function authorsOfBranch(git: Git, commit: string, folder: string): Promise<string[]> {
  const flags = ['--no-merges', '--format=%an', `--max-count=${MAX_BRANCH_COMMITS}`];
  const range = [`${commit}^@`, '--not', `${commit}^`];
  const [, , secondParent] = (await git.run(['rev-list', '-1', '--parents', commit], { priority: URGENT })).split(' ');
  const lines = secondParent
    ? await git.run(['log', ...flags, ...range, '--', literal(folder)], { priority: URGENT })
    : '';
  return [...new Set(lines.split('\n').filter(Boolean))].map((author) => author.slice(0, MAX_AUTHOR));
}
