import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { CatalogError, messageOf } from '../../contract/errors.js';
import { isGitsVerdict } from '../../git/errors.js';
import { Git } from '../../git/process.js';
import type { DiscoveryRules } from '../../skill/discovery/rules.js';
import { ancestorsOf, baseName, joinPath, SETTLE_MS, UnreadableError } from '../../skill/tree.js';
import { onDisk } from './disk-errors.js';

const MAX_SILENCE_MS = 60_000;
const NO_REPOSITORY = /not a git repository|invalid gitfile format/i;

/** What git said of one working copy, and when it was asked. Paths are relative to the source. */
interface IgnoredPaths {
  askedAt: number;
  ignored: Promise<ReadonlySet<string>>;
}

function topAbove(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : topAbove(dirname(folder));
}

/** The untracked files and folders that git ignores in `folder`, by their paths in it. None if it is ignored itself. */
async function askGit(folder: string, signal: AbortSignal): Promise<string[]> {
  const top = topAbove(folder);
  if (top === undefined) return [];
  // These commands could run two things that a repository's config names: a file monitor, and a partial clone's fetch.
  const git = new Git(join(top, '.git'), { ...process.env, GIT_ALLOW_PROTOCOL: 'none' }, signal);
  const run = (from: string, ...args: string[]) =>
    git.run(['-C', from, `--work-tree=${top}`, '-c', 'core.fsmonitor=', ...args], {
      settings: 'user',
      silenceMs: MAX_SILENCE_MS,
    });
  // Git says "no" by failing, and any real fault shows again below.
  const isIgnored = () => run(top, 'check-ignore', '--no-index', `./${relative(top, folder)}`).catch(() => '');
  try {
    if (top !== folder && (await isIgnored())) return [];
    const listed = await run(folder, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
    const paths = listed.split('\0').map((path) => path.replace(/\/$/, ''));
    // Git also lists a folder that merely holds nothing else, and then goes on to what is in it.
    const holders = new Set(['', '.', ...paths.flatMap(ancestorsOf)]);
    return paths.filter((path) => !holders.has(path));
  } catch (error) {
    const cause = messageOf(error)
      .replace(/^git -C failed: /, '')
      .replaceAll('<cache>', '.');
    if (NO_REPOSITORY.test(cause)) return [];
    const message = `The folder is a git working copy, and git cannot tell which files it ignores: ${cause}`;
    throw isGitsVerdict(error) ? new UnreadableError(message) : new CatalogError('unavailable', message);
  }
}

/** What git ignores in a folder source, which may lie in a working copy and may hold others. Paths are relative to it. */
export class IgnoredFiles {
  /** By the folder from which git is asked: the source's own, or the top of a working copy in it. */
  readonly #copies = new Map<string, IgnoredPaths | undefined>();

  /** `root` is a real path. */
  constructor(
    private readonly root: string,
    private readonly rules: DiscoveryRules,
    private readonly signal: AbortSignal,
  ) {}

  /** Has git asked again at the next need, since its rules and its index change with no sign in the folders. */
  expire(): void {
    for (const folder of this.#copies.keys()) this.#copies.set(folder, undefined);
    if (topAbove(this.root) !== undefined) this.#copies.set('', undefined);
  }

  /** Takes note of a folder that holds a `.git`. */
  addWorkingCopy(folder: string): void {
    if (!this.#copies.has(folder)) this.#copies.set(folder, undefined);
  }

  /** A test of the names that were just seen in a folder, or undefined if it lies in no working copy. */
  async within(folder: string): Promise<((name: string, isFolder: boolean) => boolean) | undefined> {
    const copies =
      this.#copies.size === 0 ? [] : [...ancestorsOf(folder), folder].filter((each) => this.#copies.has(each));
    if (copies.length === 0) return undefined;
    const changedAt = onDisk(() => lstatSync(join(this.root, folder))).ctimeMs;
    const sets = await Promise.all(copies.map((copy) => this.#ignoredIn(copy, changedAt)));
    const isListed = (path: string) => sets.some((set) => set.size > 0 && set.has(path.normalize()));
    const ignoredAbove = [...ancestorsOf(folder), folder].filter(isListed).map(baseName);
    return (name, isFolder) => {
      const path = joinPath(folder, name);
      const names = isListed(path) ? [...ignoredAbove, name] : ignoredAbove;
      return names.length > 0 && !this.rules.opensIgnored(path, isFolder, names);
    };
  }

  /** An answer from before a folder last changed would know nothing of a secret that was just saved there. */
  #ignoredIn(copy: string, changedAt: number): IgnoredPaths['ignored'] {
    const known = this.#copies.get(copy);
    if (known && known.askedAt > changedAt + SETTLE_MS) return known.ignored;
    const askedAt = Date.now();
    const asking = askGit(join(this.root, copy), this.signal);
    const ignored = asking.then((paths) => new Set(paths.map((path) => joinPath(copy, path).normalize())));
    this.#copies.set(copy, { askedAt, ignored });
    ignored.catch(() => this.#copies.set(copy, undefined));
    return ignored;
  }
}
