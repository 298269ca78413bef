import { isMountFolder, isSkipped, isUnusable } from '../../contract/withheld.js';
import { visitPaced } from '../../runtime/pace.js';
import { placed, quoted, refusal, unreadable, warning, type Finding } from '../finding.js';
import { isSkillFileName, skillFileEntry, type FoundSkill } from '../inspect.js';
import { isNearSkillFileName, nearSkillFile, nestedSkill } from '../left-out.js';
import { LIMITS } from '../limits.js';
import { mayHoldManifests, readManifests } from '../manifest-files.js';
import { isAsSeen } from '../partial-reads.js';
import { pluginsIn, type Plugins } from '../plugins/plugins.js';
import { WalkFilter } from './walk-filter.js';
import { readSkill } from './read-skill.js';
import type { DiscoveryRules } from '../rules.js';
import { ScannedFolder } from './scanned-folder.js';
import { selectionOf, type Selection } from '../selection.js';
import { baseName, ChangedError, joinPath, pathWithin, UnreadableError, type Tree, type TreeEntry } from '../tree.js';
import { unmounted } from '../withheld.js';

export interface WalkOptions {
  source: string;
  /** The source's own folder in the tree, and the name that it goes by. */
  base: string;
  baseName: string;
  rules: DiscoveryRules;
  previous?: { root: ScannedFolder };
  /** Looks only at what bears on the skill in this folder, and passes over nothing that it finds gone. */
  only?: string;
  /** `same` folders are not looked at, `changed` skills are read again, and for `unknown` the stamps decide. */
  compare: (before: ScannedFolder, id: string | undefined) => 'same' | 'changed' | 'unknown';
  signal: AbortSignal;
}

interface Visit {
  folder: ScannedFolder;
  before: ScannedFolder | undefined;
  parent: Visit | undefined;
  depth: number;
}

// Well past the limit on a skill's depth, so that a deep folder of source code is not reported for a skill.
const MAX_WALK_DEPTH = 64;
const ATTEMPTS = 3;

function noneIfUnreadable(error: unknown): TreeEntry[] {
  if (error instanceof UnreadableError) return [];
  throw error;
}

function nearest(visit: Visit | undefined, isIt: (folder: ScannedFolder) => unknown): Visit | undefined {
  return !visit || isIt(visit.folder) ? visit : nearest(visit.parent, isIt);
}

/** Whether what lies above a folder's children says the same of them as in the last scan. */
const isSettingAsBefore = ({ folder, before }: Visit) =>
  folder.plugins === before?.plugins &&
  folder.skillFileName === before?.skillFileName &&
  folder.depthInSkill === before?.depthInSkill;

/** Visits the folders of a source that may have changed, and notes in each what it holds. */
export class Walk {
  readonly root: ScannedFolder;
  /** A SKILL.md among them makes no skill until `inspectRoot` is called. */
  rootEntries: TreeEntry[] = [];
  isCutShort = false;
  #hasRootFile = false;
  readonly #selection: Selection;
  readonly #filter: WalkFilter;
  readonly #visits: Visit[];

  constructor(
    private readonly tree: Tree,
    private readonly options: WalkOptions,
  ) {
    this.#selection = selectionOf(options.rules);
    this.#filter = new WalkFilter(this.#selection, options.only);
    this.root = new ScannedFolder('', options.base, undefined, 0);
    this.#visits = [{ folder: this.root, before: options.previous?.root, parent: undefined, depth: 0 }];
  }

  run(): Promise<void> {
    return visitPaced(this.#visits, this.tree.parallelism, (visit) => this.#visit(visit));
  }

  async inspectRoot(): Promise<void> {
    this.root.skill = await this.#inspect(this.#visits[0]!, this.rootEntries);
  }

  async #visit(visit: Visit, attempt = 1): Promise<void> {
    this.options.signal.throwIfAborted();
    const { folder, parent } = visit;
    try {
      const entries = await this.tree.list(folder.real);
      if (parent) folder.skillFileName = skillFileEntry(entries)?.name;
      else [this.rootEntries, this.#hasRootFile] = [entries, !this.options.only && !!skillFileEntry(entries)];
      const readsManifests = (!folder.isInSkill || this.options.rules.nested) && mayHoldManifests(entries);
      folder.plugins = readsManifests ? await this.#pluginsIn(visit) : parent?.folder.plugins;
      if (folder.skillFileName && this.#filter.wants(folder.shown) && this.#selection.chooses(folder.shown))
        await this.#takeSkill(visit, entries);
      const relevant = entries.filter((entry) => this.#filter.looksAt(entry, folder));
      if (relevant.length > 0) await visitPaced(relevant, this.tree.parallelism, (entry) => this.#look(visit, entry));
    } catch (error) {
      if (error instanceof UnreadableError && parent)
        return this.#report(folder, folder.shown, unreadable(folder.shown));
      if (!(error instanceof ChangedError)) throw error;
      if (attempt < ATTEMPTS && !folder.children) return this.#visit(visit, attempt + 1);
      // A folder that is still changing or gone by now is settled by the scan that its change sets off.
      if (!parent || this.options.only !== undefined) throw error;
    }
  }

  async #pluginsIn({ folder: { shown, real }, before, parent }: Visit): Promise<Plugins | undefined> {
    const known = before?.plugins?.manifests;
    const manifests = await readManifests(this.tree, { source: this.options.source, shown, real }, known);
    return pluginsIn(shown, manifests, parent?.folder.plugins, before?.plugins);
  }

  async #takeSkill(visit: Visit, entries: TreeEntry[]): Promise<void> {
    const { folder, parent } = visit;
    // A link is no way around `include` and `exclude`.
    if (!this.#selection.chooses(this.#homeOf(folder.real))) return;
    const isNamed = () => folder.plugins?.names(folder.shown, parent!.folder.skillFileName !== undefined);
    if (!folder.isInSkill || this.options.rules.nested || isNamed()) {
      folder.skill = await this.#inspect(visit, entries);
    } else if (!nearest(parent, ({ skill }) => skill)) {
      // The skill around it is left out, and so cannot carry the diagnostic.
      const place = { source: this.options.source, path: folder.shown };
      folder.findings = placed([nestedSkill(folder.skillFileName!)], place);
    }
  }

  async #inspect({ folder, before }: Visit, entries: TreeEntry[]): Promise<FoundSkill> {
    const place = {
      source: this.options.source,
      selection: this.#selection,
      path: folder.shown || '.',
      folderName: baseName(folder.shown) || this.options.baseName,
      isNested: folder.isInSkill,
      isLinked: this.#homeOf(folder.real) !== folder.shown,
      ...folder.plugins?.pluginOf(folder.shown),
      isPluginUnknown: folder.plugins?.isInDoubt || undefined,
    };
    const verdict = before?.skill ? this.options.compare(before, folder.id) : 'changed';
    const isReusable =
      verdict === 'same' ||
      (verdict === 'unknown' && (await isAsSeen(before!.skill!, this.tree, folder.real, entries)));
    return readSkill(this.tree, folder.real, entries, place, isReusable ? before!.skill : undefined);
  }

  async #look(visit: Visit, { name, kind, id }: TreeEntry): Promise<void> {
    if (kind === 'special' || isSkipped(name) || isMountFolder(name)) return;
    const { folder } = visit;
    if (kind === 'file') {
      await this.#takeFile(visit, name, joinPath(folder.real, name));
    } else if (isUnusable(name)) {
      const message =
        'This is not searched for skills: its name has a control character, a backslash or broken UTF-8. Rename it.';
      this.#report(folder, joinPath(folder.shown, name), warning('file-name-unusable', message));
    } else if (kind === 'submodule') {
      const message = 'This is a git submodule, and is not searched for skills. Add its repository as a source.';
      this.#report(folder, joinPath(folder.shown, name), warning('submodule', message));
    } else if (kind === 'folder') {
      this.#enter(visit, name, joinPath(folder.real, name), id);
    } else if (!isSkillFileName(name)) {
      await this.#followLink(visit, name);
    }
  }

  async #takeFile({ folder, before }: Visit, name: string, real: string): Promise<void> {
    if (folder.isOfSkill || isSkillFileName(name)) return;
    const path = joinPath(folder.shown, name);
    try {
      // Under another name than its mount gives it, a file could be one of a skill's.
      if (this.#selection.shares(path) && this.#homeOf(real) === path) {
        const content = await this.tree.file(real);
        const known = before?.sharedFiles?.get(name);
        const isSame = known?.content.stamp === content.stamp && known.content.settled;
        (folder.sharedFiles ??= new Map()).set(name, isSame ? known : { path, content });
      }
      const near = isNearSkillFileName(name) && (await nearSkillFile(name, () => this.tree.file(real)));
      if (near) this.#report(folder, folder.shown, near);
    } catch (error) {
      // The rest of the folder must not be lost with one file that went away.
      const isPassed =
        error instanceof UnreadableError || (error instanceof ChangedError && this.options.only === undefined);
      if (!isPassed) throw error;
    }
  }

  async #followLink(visit: Visit, name: string): Promise<void> {
    const { folder } = visit;
    const [shown, real] = [joinPath(folder.shown, name), joinPath(folder.real, name)];
    for (let holder: Visit | undefined = visit; holder; holder = holder.parent) holder.folder.holdsLinks = true;
    const target = await this.tree.resolve(real);
    if (target.kind === 'dangling') {
      const message = `${quoted(shown)} is a link to nothing. Mend or remove it.`;
      return this.#report(folder, shown, warning('link-dangling', message));
    }
    const inSource = 'path' in target ? pathWithin(this.options.base, target.path) : undefined;
    if (!('path' in target) || inSource === undefined || inSource.split('/').some(isSkipped)) {
      const message = `${quoted(shown)} is a link that leaves what is searched for skills, and is not followed. Add its target as a source.`;
      const mayBeFolder = target.kind === 'outside' ? !target.isFile : target.kind === 'folder';
      if (mayBeFolder) this.#report(folder, shown, warning('link-outside-root', message));
    } else if (target.kind === 'folder' && inSource.split('/').some(isMountFolder)) {
      if (!nearest(visit, (above) => above.real === target.path)) this.#enter(visit, name, target.path);
    } else if (target.kind === 'file' && unmounted(inSource) === shown) {
      await this.#takeFile(visit, name, target.path);
    } else if (target.kind === 'folder' && (await this.#isBorrowedSkill(folder, inSource, target.path))) {
      this.#enter(visit, name, target.path);
    } else if (this.#selection.sharesAny) {
      (folder.links ??= []).push({ path: shown, real, target: unmounted(inSource) });
    }
  }

  /** A plugin may link to a skill that lies elsewhere in the source, and hosts then install it as the plugin's own. */
  async #isBorrowedSkill(holder: ScannedFolder, target: string, real: string): Promise<boolean> {
    const root = holder.isOfSkill ? undefined : holder.plugins?.rootAbove(holder.shown);
    if (root === undefined || pathWithin(root, target) !== undefined || target === '') return false;
    return skillFileEntry(await this.tree.list(real).catch(noneIfUnreadable)) !== undefined;
  }

  /** Where a folder or file really lies in the source, whatever link led to it. */
  #homeOf(real: string): string {
    return unmounted(`${pathWithin(this.options.base, real)}/`).slice(0, -1);
  }

  #enter(parent: Visit, name: string, real: string, id?: string): void {
    const shown = joinPath(parent.folder.shown, name);
    // If the root turns out to be a skill, all below it is inside that skill.
    if (!this.#hasRootFile && !this.#filter.enters(shown, parent.folder)) return;
    const children = (parent.folder.children ??= new Map<string, ScannedFolder>());
    const known = parent.before?.children?.get(name);
    const before = known?.real === real ? known : undefined;
    const isFocus = this.options.only !== undefined && this.#filter.wants(shown);
    const mayBeSkipped = before && !before.holdsLinks && !isFocus && isSettingAsBefore(parent);
    if (mayBeSkipped && this.options.compare(before, id) === 'same') {
      children.set(name, before);
    } else if (parent.depth >= MAX_WALK_DEPTH) {
      const message = 'This folder lies more than 64 deep, and is not searched. Move any skill in it up.';
      this.#report(parent.folder, shown, refusal('limit-exceeded', message));
    } else if (this.#visits.length > LIMITS.foldersInSource) {
      this.isCutShort = true;
    } else {
      const depthInSkill = parent.folder.isOfSkill ? parent.folder.depthInSkill + 1 : 0;
      // One string serves for both paths wherever they are equal, which is nearly everywhere.
      const folder = new ScannedFolder(shown === real ? real : shown, real, id, depthInSkill);
      children.set(name, folder);
      this.#visits.push({ folder, before, parent, depth: parent.depth + 1 });
    }
  }

  /** What is amiss among a skill's files is reported when they are listed, and what is left out is never reported. */
  #report(folder: ScannedFolder, path: string, finding: Finding): void {
    if (folder.isOfSkill || !this.#selection.chooses(path)) return;
    (folder.findings ??= []).push(...placed([finding], { source: this.options.source, path: path || '.' }));
  }
}
