import { hash } from 'node:crypto';
import { byteOrder, SKILL_FILE } from '../../contract/names.js';
import { isDotName, isLinkable, isNeverServed, isUnusable, unmounted } from '../../contract/withheld.js';
import { isRefusal, quoted, refusal, unreadable, warning, type Finding } from '../finding.js';
import { openSkillFile, skillFileEntry, type SkillVersion } from '../skill.js';
import { LIMITS } from '../limits.js';
import { pace, visitPaced } from '../../runtime/pace.js';
import { sharedThrough } from './shared-files.js';
import {
  ChangedError,
  folderOf,
  joinPath,
  UnreadableError,
  type ListedFile,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from '../tree.js';

export interface FileListing {
  /** In byte order of path, SKILL.md among them, without those under `_shared`. Incomplete if a finding refuses the skill. */
  files: ListedFile[];
  findings: Finding[];
  /** The dot names that are left out, in byte order. */
  withheld: string[];
  /** What is left out because git ignores it, in byte order. */
  ignored: string[];
  /** SKILL.md as it is spelled in the folder. */
  skillFileName: string;
  /** Each file lies at the path that it is listed under, with no link on the way. */
  isLiteral: boolean;
  /** Changes whenever a file does, or which are left out. */
  stamp: string;
}

type Listable = Pick<SkillVersion, 'openTree' | 'path' | 'rules' | 'sharing'>;

interface Folder {
  shown: string;
  real: string;
  depth: number;
  parent?: Folder;
}

const isWithin = (folder: Folder | undefined, real: string): boolean =>
  folder !== undefined && (folder.real === real || isWithin(folder.parent, real));

/** The allow-list of a skill: only what this finds can ever be read. */
class FileLister {
  readonly files: ListedFile[] = [];
  readonly findings: Finding[] = [];
  readonly withheld: string[] = [];
  readonly ignored: string[] = [];
  readonly #folders: Folder[] = [];
  #bytes = 0;
  #isPastLimit = false;

  constructor(
    readonly tree: Tree,
    readonly skill: Listable,
  ) {}

  async run(rootEntries: TreeEntry[], skillEntry: TreeEntry): Promise<void> {
    const skillFile = await openSkillFile(this.tree, '', skillEntry);
    if (!('stamp' in skillFile)) throw new ChangedError();
    this.#add(SKILL_FILE, skillFile);
    await this.#visitEntries(
      { shown: '', real: '', depth: 0 },
      rootEntries.filter((entry) => entry !== skillEntry),
    );
    for (const folder of this.#folders) {
      if (this.#isPastLimit) return;
      await pace();
      await this.#unlessUnreadable(folder.shown, async () =>
        this.#visitEntries(folder, await this.tree.list(folder.real)),
      );
    }
  }

  #visitEntries(folder: Folder, entries: TreeEntry[]): Promise<void> {
    return visitPaced(entries, this.tree.parallelism, async (entry) => {
      if (this.#isPastLimit) return;
      const shown = joinPath(folder.shown, entry.name);
      await this.#unlessUnreadable(shown, () => this.#visit(folder, entry, shown));
    });
  }

  async #visit(parent: Folder, { name, kind, isIgnored }: TreeEntry, shown: string): Promise<void> {
    if (isIgnored) return void (isNeverServed(name) || this.ignored.push(shown));
    if (isUnusable(name))
      return this.#leaveOut(
        shown,
        'file-name-unusable',
        'has a control character, a backslash or broken UTF-8 in its name. Rename it',
      );
    if (isNeverServed(name)) return;
    const path = joinPath(parent.real, name);
    const shared = kind === 'link' ? sharedThrough(this.skill.sharing, path, shown) : [];
    if (shared.length > 0) return this.#addLinked(shown, shared);

    const target = kind === 'link' ? await this.tree.resolve(path) : { kind, path };
    if (!this.#isOpen(shown, target.kind !== 'folder')) return void this.withheld.push(shown);
    if (target.kind === 'dangling')
      return this.#leaveOut(shown, 'link-dangling', 'is a link to nothing that is served. Mend or remove it');
    if (target.kind === 'outside' || (kind === 'link' && !this.#mayLinkTo(target.path))) {
      return this.#leaveOut(
        shown,
        'link-escapes',
        "is a link that leaves the skill or leads to a withheld file. Copy its target in, or name that in the source's share setting",
      );
    }
    if (target.kind === 'submodule')
      return this.#leaveOut(shown, 'submodule', 'is a git submodule. Commit its files in its place');
    if (target.kind === 'special')
      return this.#leaveOut(shown, 'file-not-regular', 'is a pipe, a socket or a device. Remove it');

    const depth = parent.depth + 1;
    if (target.kind === 'file') {
      if (depth > LIMITS.fileDepth) return this.#exceed('has a file more than 32 levels deep');
      this.#add(shown, await this.tree.file(target.path), target.path === shown ? undefined : target.path);
    } else if (!isWithin(parent, target.path)) {
      if (depth > LIMITS.fileDepth) return this.#exceed('has a folder more than 32 levels deep');
      if (this.#folders.push({ shown, real: target.path, depth, parent }) > LIMITS.foldersInSkill)
        this.#exceed('has over 50,000 folders');
    }
  }

  /** A file with a dot name in its path needs a pattern of `share`, and such a folder one that may match in it. */
  #isOpen(path: string, isFile: boolean): boolean {
    if (!path.split('/').some(isDotName)) return true;
    const { rules, path: skillPath } = this.skill;
    return isFile ? rules.shares(path, folderOf(skillPath)) : rules.mayShareBelow(path, folderOf(skillPath));
  }

  /** A link to a dot folder would show its files under names that need no opening, so all of it must be open. */
  #mayLinkTo(target: string): boolean {
    return isLinkable(target) || this.skill.rules.shares(unmounted(target), folderOf(this.skill.path));
  }

  #addLinked(link: string, shared: ListedFile[]): void {
    if (!this.#isOpen(link, true)) this.withheld.push(link);
    else for (const { path, content } of shared) this.#add(path, content);
  }

  #add(path: string, content: TreeFile, target?: string): void {
    this.#bytes += content.size;
    if (this.files.push({ path, target, content }) > LIMITS.filesInSkill) this.#exceed('has over 10,000 files');
    if (this.#bytes > LIMITS.bytesInSkill) this.#exceed('holds over 1 GiB');
  }

  #leaveOut(file: string, code: string, why: string): void {
    const count = this.findings.push(warning(code, `${quoted(file)} is left out: it ${why}.`, { file }));
    if (count > LIMITS.filesInSkill) this.#exceed('has over 10,000 files');
  }

  #exceed(how: string): void {
    if (!this.#isPastLimit)
      this.findings.push(refusal('limit-exceeded', `The skill ${how}. Remove what agents do not need, or split it.`));
    this.#isPastLimit = true;
  }

  async #unlessUnreadable(file: string, read: () => Promise<void>): Promise<void> {
    try {
      await read();
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      this.findings.push({ ...unreadable(file), file });
    }
  }
}

/** Lists a skill's files without reading any. */
export async function listFiles(skill: Listable): Promise<FileListing> {
  const tree = skill.openTree();
  const rootEntries = await tree.list('');
  const skillEntry = skillFileEntry(rootEntries);
  if (!skillEntry) throw new ChangedError();
  const lister = new FileLister(tree, skill);
  await lister.run(rootEntries, skillEntry);

  const files = lister.files.sort((a, b) => byteOrder(a.path, b.path));
  const refusals = lister.findings.filter(isRefusal);
  const findings = (refusals.length > 0 ? refusals : lister.findings).sort((a, b) =>
    byteOrder(a.file ?? '', b.file ?? ''),
  );
  const withheld = lister.withheld.sort(byteOrder);
  // Whether a link escapes or dangles depends on what lies outside the skill, and makes no other version of it.
  const faults = findings.map(({ level, file }) => [level, file]);
  const stamps = files.map(({ path, content }) => [path, content.stamp]);
  const stamp = hash('sha256', JSON.stringify([stamps, faults, withheld]), 'base64');
  const isLiteral =
    skillEntry.kind === 'file' && skillEntry.name === SKILL_FILE && files.every(({ target }) => !target);
  return {
    files,
    findings,
    withheld,
    ignored: lister.ignored.sort(byteOrder),
    skillFileName: skillEntry.name,
    isLiteral,
    stamp,
  };
}
