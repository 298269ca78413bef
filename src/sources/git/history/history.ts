import { toName } from '../../../contract/names.js';
import { lazy } from '../../../runtime/lazy.js';
import { visitPaced } from '../../../runtime/pace.js';
import { isServed, type SkillVersion } from '../../../skill/skill.js';
import { ancestorsOf, baseName, folderOf, joinPath } from '../../../skill/tree.js';
import type { FormerSkill, History, PastVersion } from '../../source.js';
import { firstCommitOf, type ChangeLog, type SkillFolder } from './change-log.js';
import { authorsOfBranch, type LoggedCommit } from './log.js';
import { isCopyOf, originOf, renamedTo } from './moves.js';
import { readFormerNames, type OldVersions } from './old-versions.js';

const MAX_EDITS = 200;
const MAX_OUTSIDE_COMMITS = 1000;

/** A commit that may have given a skill a new version. */
export interface HistoryStep extends PastVersion {
  commit: LoggedCommit;
  /** The last commit up to this one that touched the skill's own folder. */
  edit(): LoggedCommit;
}

/** A source's history as one head has it. The log may have grown since, so only its first `length` commits count. */
export class GitHistory implements History {
  log!: ChangeLog;
  #length = 0;
  readonly #ready = lazy(async () => ({ log: this.log, length: this.#length } = await this.read()));

  constructor(
    readonly versions: OldVersions,
    private readonly read: () => Promise<{ log: ChangeLog; length: number }>,
  ) {}

  /** There are none for a skill that lies behind a link. */
  async versionsOf({ path }: SkillVersion): Promise<HistoryStep[]> {
    await this.#ready();
    const newest = this.#foldersAt(folderOf(path)).find((folder) => !this.endOf(folder));
    return newest ? this.#stepsOf(newest, true) : [];
  }

  async formerSkills(name: string): Promise<FormerSkill[]> {
    await this.#ready();
    const folders = await this.#foldersCalled(name);
    const found: FormerSkill[] = [];
    for (const folder of folders) {
      // Under its folder's name, a skill loses that only with the folder.
      if (!this.endOf(folder) && !this.versions.setup.rules.lenientNames) continue;
      const versions = await this.#stepsOf(folder, false);
      const removedBy = await this.#lossOf(name, folder, versions);
      if (!removedBy) continue;
      const isReplaced = await this.#isReplaced(name, folder, folders);
      found.push({ removedBy, isReplaced, versions, renamedTo: () => renamedTo(folder, removedBy, this) });
    }
    return found.sort((a, b) => Date.parse(b.removedBy.date) - Date.parse(a.removedBy.date));
  }

  has(commit: LoggedCommit): boolean {
    return commit.order < this.#length;
  }

  /** Undefined for a folder that this head still has. */
  endOf({ endedBy }: SkillFolder): LoggedCommit | undefined {
    return endedBy && this.has(endedBy) ? endedBy : undefined;
  }

  skillAt({ path }: Pick<SkillFolder, 'path'>, { id }: LoggedCommit): Promise<SkillVersion | undefined> {
    return this.versions.skillAt(id, this.log.base, path);
  }

  before({ order }: Pick<LoggedCommit, 'order'>): LoggedCommit {
    return this.log.commits[order - 1]!;
  }

  /** Oldest first. */
  #foldersAt(path: string): SkillFolder[] {
    return this.log
      .foldersNamed(baseName(path))
      .filter((folder) => folder.path === path && this.has(firstCommitOf(folder)));
  }

  /** The folders whose skill may at some time have had this name. */
  async #foldersCalled(name: string): Promise<SkillFolder[]> {
    const { setup, clone } = this.versions;
    const all = this.log.folders.filter((folder) => this.has(firstCommitOf(folder)));
    if (setup.rules.lenientNames) await visitPaced(all, 16, (folder) => readFormerNames(folder, setup, clone.objects));
    return all.filter(({ path, names }) => names.includes(name) || (path === '' && toName(setup.baseName) === name));
  }

  /** The commit with which a folder lost a name. While a version is refused, the last good one keeps that. */
  async #lossOf(name: string, folder: SkillFolder, steps: HistoryStep[]): Promise<LoggedCommit | undefined> {
    let lostBy = this.endOf(folder);
    for (const step of steps) {
      const skill = await step.open();
      if (skill && !isServed(skill)) continue;
      if (skill?.name === name) return lostBy;
      lostBy = step.commit;
    }
    return undefined;
  }

  /**
   * Whether a newer folder went on with the name, and still does. That is one which came as this one went, or which
   * came beside it, in the same plugin or as a copy.
   */
  async #isReplaced(name: string, folder: SkillFolder, others: SkillFolder[]): Promise<boolean> {
    const end = this.endOf(folder);
    if (!end) return false;
    for (const other of others) {
      const start = firstCommitOf(other);
      if (start.order <= firstCommitOf(folder).order || start.order > end.order) continue;
      const [left, came] = [await this.skillAt(folder, this.before(start)), await this.skillAt(other, start)];
      const isSamePlugin = (left?.plugin ?? came?.plugin) === (came?.plugin ?? left?.plugin);
      if (came?.name !== name) continue;
      if (start !== end && !isSamePlugin && !(await isCopyOf(folder, other, this))) continue;
      if (!this.endOf(other) || (await this.#isReplaced(name, other, others))) return true;
    }
    return false;
  }

  /** Newest first, and no further back than a deletion. */
  async #stepsOf(newest: SkillFolder, followsMoves: boolean): Promise<HistoryStep[]> {
    const steps: HistoryStep[] = [];
    let [edits, outside] = [0, 0];
    let until = this.endOf(newest)?.order ?? this.#length;
    for (
      let folder: SkillFolder | undefined = newest;
      folder;
      folder = followsMoves ? await originOf(folder, this) : undefined
    ) {
      const own = new Set(folder.commits);
      const start = firstCommitOf(folder);
      const commits = [...new Set([...own, ...this.#outsideCommits(folder)])]
        .filter(({ order }) => order >= start.order && order < until)
        .sort((a, b) => b.order - a.order);
      for (const commit of commits) {
        if (edits === MAX_EDITS) return steps;
        if (own.has(commit) || ++outside <= MAX_OUTSIDE_COMMITS) steps.push(this.#step(folder, commit, until));
        // A move alone brings no version, and must not push one out.
        if (own.has(commit) && commit !== start) edits++;
        until = commit.order;
      }
    }
    return steps;
  }

  /** The commits elsewhere that can change a folder's plugin, its shared files, or whether it counts as a skill at all. */
  #outsideCommits({ path }: SkillFolder): LoggedCommit[] {
    const outer = ancestorsOf(path)
      .slice(1)
      .flatMap((folder) => this.#foldersAt(folder));
    return [
      ...this.log.pluginCommits.commitsFor(path),
      ...outer.flatMap((folder) => [firstCommitOf(folder), this.endOf(folder) ?? []].flat()),
    ];
  }

  #step(folder: SkillFolder, commit: LoggedCommit, until: number): HistoryStep {
    const sameNamedAt = async (name: string, at: LoggedCommit) => {
      const isThere = (other: SkillFolder) =>
        other !== folder && firstCommitOf(other).order <= at.order && at.order < (other.endedBy?.order ?? Infinity);
      const others = (await this.#foldersCalled(name)).filter(isThere);
      const skills = await Promise.all(others.map((other) => this.skillAt(other, at)));
      return skills.filter((skill): skill is SkillVersion => skill?.name === name);
    };
    return {
      key: `${this.versions.id} ${commit.id} ${this.log.base} ${folder.path}`,
      commit,
      edit: () => folder.commits.findLast(({ order }) => order <= commit.order)!,
      open: (inner) => this.skillAt({ path: inner ? joinPath(folder.path, inner) : folder.path }, commit),
      sameNamed: (name) => Promise.all([commit, this.before({ order: until })].map((at) => sameNamedAt(name, at))),
      branchAuthors: () => authorsOfBranch(this.versions.clone.git, commit.id, joinPath(this.log.base, folder.path)),
    };
  }
}
