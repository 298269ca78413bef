import { toName } from '../../../contract/names.js';
import { affectsOtherFolders } from '../../../skill/discovery/find-at.js';
import { isSkillFileName } from '../../../skill/skill.js';
import { SOURCE_LIMITS } from '../../../skill/limits.js';
import { isManifestPath } from '../../../skill/plugins/manifest-files.js';
import type { DiscoveryRules } from '../../../skill/discovery/rules.js';
import { ancestorsOf, parentOf, baseName, pathWithin } from '../../../skill/tree.js';
import type { Git } from '../../../git/process.js';
import { copyOf, readLog, type BlobChange, type LoggedCommit } from './log.js';
import { PluginCommits } from './plugin-commits.js';

/** A folder, from the commit that gave it a SKILL.md to the one that took that away. */
export interface SkillFolder {
  /** In the source; '' for its root. */
  readonly path: string;
  /** Those that touched the folder, oldest first. */
  readonly commits: LoggedCommit[];
  /** The names that its skill may have had. */
  readonly names: string[];
  /** Under lenient names, the blobs of its SKILL.md that may give further names. */
  unreadSkillFiles: string[];
  /** The ways in which it spells SKILL.md now. */
  spellings: string[];
  endedBy: LoggedCommit | undefined;
  /** Where it was moved from, as told from that many candidates. */
  origin?: { folder: SkillFolder | undefined; candidates: number };
}

export const firstCommitOf = ({ commits }: SkillFolder): LoggedCommit => commits[0]!;

/** What one commit did, gathered until the next begins. */
interface Pending {
  commit: LoggedCommit;
  touched: Set<string>;
  /** With their paths in the source. */
  skillFiles: BlobChange[];
  /** In folders that had none. */
  newSkillFiles: BlobChange[];
  /** The manifests, and the files that `share` covers. */
  farReaching: BlobChange[];
}

/** A commit that adds more was never served, and remembering its folders could take all the memory. */
const MAX_NEW_FOLDERS = 2 * SOURCE_LIMITS.skills;

/**
 * Which first-parent commits touched each skill's folder. One pass over the history answers for every skill, and a
 * new head adds only the commits since the last. It only grows, so an earlier head reads its start: see `GitHistory`.
 */
export class ChangeLog {
  head: string | undefined;
  readonly commits: LoggedCommit[] = [];
  readonly pluginCommits = new PluginCommits();
  readonly folders: SkillFolder[] = [];
  readonly #byFolderName = new Map<string, SkillFolder[]>();
  readonly #current = new Map<string, SkillFolder>();

  /** `base` is the source's folder in the repository. */
  constructor(
    readonly base: string,
    private readonly rules: DiscoveryRules,
  ) {}

  /** `head` must descend from the last one by first parents. After a failure the log cannot be extended again. */
  async extend(git: Git, head: string): Promise<void> {
    let pending: Pending | undefined;
    await readLog(git, this.base, this.head ? `${this.head}..${head}` : head, {
      commit: (commit) => {
        if (pending) this.#record(pending);
        pending = {
          commit: { ...commit, order: this.commits.length },
          touched: new Set(),
          skillFiles: [],
          newSkillFiles: [],
          farReaching: [],
        };
      },
      change: (change) => this.#gather(pending!, change),
    });
    if (pending) this.#record(pending);
    this.head = head;
  }

  /** Oldest first. */
  foldersNamed(folderName: string): readonly SkillFolder[] {
    return this.#byFolderName.get(folderName) ?? [];
  }

  #gather({ touched, skillFiles, newSkillFiles, farReaching }: Pending, change: BlobChange): void {
    const path = pathWithin(this.base, change.path);
    if (!path) return;
    for (const folder of ancestorsOf(path)) if (this.#current.has(folder)) touched.add(folder);
    const found = { path, blob: change.blob };
    if (isSkillFileName(baseName(path))) {
      const isNew = !this.#current.has(parentOf(path));
      if (!isNew) skillFiles.push(found);
      else if (found.blob !== undefined && newSkillFiles.length <= MAX_NEW_FOLDERS) newSkillFiles.push(found);
    }
    if (farReaching.length < SOURCE_LIMITS.folders && affectsOtherFolders(path, this.rules)) farReaching.push(found);
  }

  #record({ commit, touched, newSkillFiles, farReaching, ...pending }: Pending): void {
    const skillFiles = pending.skillFiles.concat(newSkillFiles.length <= MAX_NEW_FOLDERS ? newSkillFiles : []);
    this.commits.push(commit);
    // A folder may hold SKILL.md in several spellings, or change from one to another, and is a skill's while any is left.
    for (const { path, blob } of skillFiles) {
      if (blob === undefined) continue;
      const folder = this.#current.get(parentOf(path)) ?? this.#begin(copyOf(parentOf(path)));
      touched.add(folder.path);
      if (this.rules.lenientNames) folder.unreadSkillFiles.push(copyOf(blob));
      if (!folder.spellings.includes(baseName(path)))
        folder.spellings = folder.spellings.concat(copyOf(baseName(path)));
    }
    for (const { path, blob } of skillFiles) {
      const folder = blob === undefined ? this.#current.get(parentOf(path)) : undefined;
      if (!folder) continue;
      folder.spellings = folder.spellings.filter((name) => name !== baseName(path));
      if (folder.spellings.length === 0) this.#end(folder, commit);
    }
    for (const folder of touched) this.#current.get(folder)?.commits.push(commit);
    this.pluginCommits.record(commit, [
      ...farReaching.filter(({ path }) => isManifestPath(path) || !this.#isInSkill(path)),
      ...skillFiles.filter(({ path }) => this.#changesWhatIsShared(parentOf(path), commit)),
    ]);
  }

  /** A skill's files are never shared, whatever the patterns say. */
  #isInSkill(file: string): boolean {
    return ancestorsOf(file).some((folder) => folder !== '' && this.#current.has(folder));
  }

  /** So a SKILL.md that comes or goes can change what is shared, though no other file is touched. */
  #changesWhatIsShared(folder: string, commit: LoggedCommit): boolean {
    const since = this.#current.get(folder)?.commits[0] ?? commit;
    return since === commit && this.rules.mayShareBelow(folder);
  }

  #begin(path: string): SkillFolder {
    const folder: SkillFolder = {
      path,
      commits: [],
      names: [toName(baseName(path))],
      unreadSkillFiles: [],
      spellings: [],
      endedBy: undefined,
    };
    this.folders.push(folder);
    this.#current.set(path, folder);
    if (!this.#byFolderName.get(baseName(path))?.push(folder)) this.#byFolderName.set(baseName(path), [folder]);
    return folder;
  }

  #end(folder: SkillFolder, commit: LoggedCommit): void {
    folder.endedBy = commit;
    this.#current.delete(folder.path);
  }
}
