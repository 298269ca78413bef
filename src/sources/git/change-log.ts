import { hasForbiddenCharacter } from '../../contract/names.js';
import { isSkillFileName } from '../../skill/inspect.js';
import { pathWithin } from '../../skill/tree.js';
import type { Commit } from '../source.js';
import type { Git } from './git-process.js';

const MAX_SUBJECT = 500;
// No path starts with a slash, so this cannot be taken for one.
const COMMIT_MARK = '/';

/** The folder name under which changes to the source as a whole are kept. */
export const WHOLE_SOURCE = '';

interface FolderLog {
  /** Newest first. */
  commits: Commit[];
  /** The paths, in the source, at which a folder of this name has held a SKILL.md. */
  homes: Set<string>;
}

// A slice would keep the whole chunk of git's output alive.
const copyOf = (text: string) => Buffer.from(text).toString();

/**
 * Which first-parent commits touched a folder of each name. One pass over the history answers for
 * every skill, and a new head adds only the commits since the last.
 */
export class ChangeLog {
  private constructor(
    readonly head: string,
    private readonly folders: Map<string, FolderLog>,
  ) {}

  static async read(git: Git, base: string, head: string, earlier?: ChangeLog): Promise<ChangeLog> {
    const isExtension = earlier !== undefined && (await isOnFirstParentLine(git, earlier.head, head));
    const added = await readFolderLogs(git, base, isExtension ? `${earlier.head}..${head}` : head);
    if (!isExtension) return new ChangeLog(head, added);

    const folders = new Map(earlier.folders);
    for (const [name, { commits, homes }] of added) {
      const before = folders.get(name);
      folders.set(name, {
        commits: commits.concat(before?.commits ?? []),
        homes: new Set([...homes, ...(before?.homes ?? [])]),
      });
    }
    return new ChangeLog(head, folders);
  }

  /** The same object for as long as no commit touches a folder of this name. */
  of(folderName: string): FolderLog | undefined {
    return this.folders.get(folderName);
  }
}

async function isOnFirstParentLine(git: Git, older: string, head: string): Promise<boolean> {
  // The older commit may have been pruned after a force-push.
  const lines = await git.run(['rev-list', '--first-parent', '--parents', `${older}..${head}`]).catch(() => '');
  return lines.trimEnd().split('\n').at(-1)?.split(' ')[1] === older;
}

async function readFolderLogs(git: Git, base: string, range: string): Promise<Map<string, FolderLog>> {
  const folders = new Map<string, FolderLog>();
  let commit: Commit | undefined;

  const noteFolder = (name: string, touchedBy: Commit): FolderLog => {
    let log = folders.get(name);
    if (!log) folders.set(copyOf(name), (log = { commits: [], homes: new Set() }));
    if (log.commits.at(-1) !== touchedBy) log.commits.push(touchedBy);
    return log;
  };

  const noteField = (field: string) => {
    if (field.startsWith(COMMIT_MARK)) {
      const [, id = '', seconds, subject = ''] = /^\/(\w+) (\d*) (.*)/s.exec(copyOf(field.slice(0, MAX_SUBJECT))) ?? [];
      commit = { id, date: new Date(Math.min(Number(seconds) * 1000, 8e15)).toISOString(), subject };
      return;
    }
    const parts = pathWithin(base, field.replace(/^\n/, ''))?.split('/');
    const fileName = parts?.pop();
    if (!parts || !fileName || !commit) return;
    let innermost = noteFolder(WHOLE_SOURCE, commit);
    for (const name of parts) innermost = noteFolder(name, commit);
    const home = parts.join('/');
    if (isSkillFileName(fileName) && !hasForbiddenCharacter(home)) innermost.homes.add(copyOf(home));
  };

  let rest = '';
  const flags = [
    '--first-parent',
    '-m',
    '--root',
    '--name-only',
    '--no-renames',
    '--no-color',
    '--encoding=UTF-8',
    '-z',
  ];
  await git.run(
    ['log', ...flags, `--format=${COMMIT_MARK}%H %ct %s`, range, '--', ...(base ? [`:(literal)${base}`] : [])],
    {
      settings: { 'log.follow': 'false' },
      onOutput(text) {
        const fields = (rest + text).split('\0');
        rest = fields.pop()!;
        fields.forEach(noteField);
      },
    },
  );
  return folders;
}
