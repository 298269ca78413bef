import { toName } from '../../contract/names.js';
import { isMountFolder, isSkipped, isUnusable, unmounted } from '../../contract/withheld.js';
import { forEachPaced, pace, visitPaced } from '../../runtime/pace.js';
import { placed, quoted, refusal, unreadable, warning, type Finding } from '../finding.js';
import { isSkillFileName, skillFileEntry, type SkillVersion } from '../skill.js';
import { ignoredByGit, nestedSkill } from '../files/omitted-files.js';
import { mayHoldManifests, readManifests } from '../plugins/manifest-files.js';
import { Parser } from './parser.js';
import { isAsSeen } from '../files/partial-reads.js';
import { pluginsIn, type Plugins } from '../plugins/plugins.js';
import { isNearSkillFile, nearSkillFile } from './near-skill-file.js';
import { SourceUsage } from './source-usage.js';
import { isTestInput, TEST_SKILL } from './test-folders.js';
import { WalkFilter } from './walk-filter.js';
import { readSkill } from './read-skill.js';
import type { DiscoveryRules } from './rules.js';
import { ScannedFolder } from './scanned-folder.js';
import { baseName, ChangedError, joinPath, pathWithin, UnreadableError, type Tree, type TreeEntry } from '../tree.js';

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
const MAX_ATTEMPTS = 3;
// It says nothing of the skill behind the link, which its readers may not be allowed to see.
const RENAMING_LINK = refusal(
  'name-mismatch',
  'This link is not served as a skill. Give it the name of the folder that it leads to, and see that the skill there is valid.',
);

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
  folder.isInSkill === before?.isInSkill;

/** Visits the folders of a source that may have changed, and notes in each what it holds. */
export class Walk {
  readonly root: ScannedFolder;
  /** A SKILL.md among them makes no skill until `inspectRoot` is called. */
  rootEntries: TreeEntry[] = [];
  #hasRootFile = false;
  readonly #rules: DiscoveryRules;
  readonly #filter: WalkFilter;
  readonly #visits: Visit[];
  readonly #usage = new SourceUsage();
  readonly #failed = new AbortController();
  readonly #parser = new Parser(this.#failed.signal);

  constructor(
    private readonly tree: Tree,
    private readonly options: WalkOptions,
  ) {
    this.#rules = options.rules;
    this.#filter = new WalkFilter(this.#rules, options.only);
    this.root = new ScannedFolder('', options.base, undefined, false);
    this.#visits = [{ folder: this.root, before: options.previous?.root, parent: undefined, depth: 0 }];
  }

  async run(): Promise<void> {
    try {
      await visitPaced(this.#visits, this.tree.parallelism, (visit) => this.#visit(visit));
    } catch (error) {
      this.#failed.abort();
      throw error;
    }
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
      this.#usage.add('entries', (folder.entryCount = entries.length));
      if (folder.skillFileName) this.#usage.add('skills', 1);
      const readsManifests = (!folder.isInSkill || this.#rules.nested) && mayHoldManifests(entries);
      folder.plugins = readsManifests ? await this.#pluginsIn(visit, entries) : parent?.folder.plugins;
      const relevant = await this.#relevantIn(folder, entries);
      if (folder.skillFileName && this.#filter.wants(folder.shown) && this.#rules.chooses(folder.shown))
        await this.#takeSkill(visit, entries);
      if (folder.skill && this.#isRenamedByLink(folder.skill, folder.real))
        return this.#passOver(folder, RENAMING_LINK);
      if (relevant.length > 0) await visitPaced(relevant, this.tree.parallelism, (entry) => this.#look(visit, entry));
    } catch (error) {
      if (error instanceof UnreadableError && parent)
        return this.#report(folder, folder.shown, unreadable(folder.shown));
      if (!(error instanceof ChangedError)) throw error;
      if (attempt < MAX_ATTEMPTS && !folder.children) return this.#visit(visit, attempt + 1);
      // A folder that is still changing or gone by now is settled by the scan that its change sets off.
      if (!parent || this.options.only !== undefined) throw error;
    }
  }

  async #pluginsIn(
    { folder: { shown, real }, before, parent }: Visit,
    entries: TreeEntry[],
  ): Promise<Plugins | undefined> {
    const known = before?.plugins?.manifests ?? [];
    const reading = { tree: this.tree, parser: this.#parser, usage: this.#usage, shown, real, known };
    const manifests = await readManifests(entries, reading);
    return pluginsIn(shown, manifests, parent?.folder.plugins, before?.plugins);
  }

  async #takeSkill(visit: Visit, entries: TreeEntry[]): Promise<void> {
    const { folder, parent } = visit;
    // A link is no way around the rules for where its target lies.
    const home = this.#homeOf(folder.real);
    if (!this.#rules.chooses(home)) return;
    const isNamed = () => folder.plugins?.names(folder.shown, parent!.folder.skillFileName !== undefined);
    const isTest = (path: string) => isTestInput(path, this.#rules, folder.plugins);
    if (folder.isInSkill && !this.#rules.nested && !isNamed()) {
      // The skill around it carries the diagnostic, unless that is left out.
      if (!nearest(parent, ({ skill }) => skill)) this.#passOver(folder, nestedSkill(folder.skillFileName!));
    } else if (isTest(folder.shown) || (home !== folder.shown && isTest(home))) {
      this.#passOver(folder, TEST_SKILL);
    } else {
      folder.skill = await this.#inspect(visit, entries);
    }
  }

  /** Whether a link would serve a skill under a name that it does not have, or show why it cannot. */
  #isRenamedByLink({ isLinked, folderName, name, header }: SkillVersion, real: string): boolean {
    return isLinked && baseName(real) !== folderName && header?.frontmatter.name !== name;
  }

  /** Notes why a folder with a SKILL.md is no skill. */
  #passOver(folder: ScannedFolder, finding: Finding): void {
    this.#usage.add('folders', 1);
    folder.skill = undefined;
    folder.findings = placed([finding], { source: this.options.source, path: folder.shown });
  }

  async #inspect({ folder, before }: Visit, entries: TreeEntry[]): Promise<SkillVersion> {
    const place = {
      source: this.options.source,
      rules: this.#rules,
      path: folder.shown || '.',
      // A repository's name need not follow the rules of a skill's.
      folderName: baseName(folder.shown) || toName(this.options.baseName) || this.options.baseName,
      isNested: folder.isInSkill,
      isLinked: this.#homeOf(folder.real) !== folder.shown,
      ...folder.plugins?.pluginOf(folder.shown),
    };
    const verdict = before?.skill ? this.options.compare(before, folder.id) : 'changed';
    const isReusable =
      verdict === 'same' ||
      (verdict === 'unknown' && (await isAsSeen(before!.skill!, this.tree, folder.real, entries)));
    const skill = await readSkill(
      this.tree,
      folder.real,
      entries,
      place,
      this.#parser,
      isReusable ? before!.skill : undefined,
    );
    this.#usage.addSkill(skill);
    return skill;
  }

  async #look(visit: Visit, { name, kind, id, isIgnored }: TreeEntry): Promise<void> {
    if (kind === 'special' || isSkipped(name) || isMountFolder(name)) return;
    const { folder } = visit;
    if (isIgnored) {
      await this.#passIgnored(folder, name, kind === 'folder');
    } else if (kind === 'file') {
      await this.#takeFile(visit, name, joinPath(folder.real, name));
    } else if (isUnusable(name)) {
      const message =
        'This is not searched for skills: its name has a control character, a backslash or broken UTF-8. Rename it.';
      this.#report(folder, joinPath(folder.shown, name), warning('file-name-unusable', message));
    } else if (kind === 'submodule') {
      const message = 'This is a git submodule, and is not searched for skills. Add its repository as a source.';
      this.#report(folder, joinPath(folder.shown, name), warning('submodule', message));
    } else if (kind === 'folder') {
      await this.#enter(visit, name, joinPath(folder.real, name), id);
    } else if (!isSkillFileName(name)) {
      if (!folder.isOfSkill && (await isNearSkillFile(name, ''))) this.#noteNearSkill(folder, name);
      await this.#followLink(visit, name);
    }
  }

  /**
   * The entries that need a closer look. Most folders inside a skill hold a few files and no further skill, and
   * remembering each would nearly double a scan. They are listed before any parsing, so that git gets them in one batch.
   */
  async #relevantIn(folder: ScannedFolder, entries: TreeEntry[]): Promise<TreeEntry[]> {
    const relevant: TreeEntry[] = [];
    for (const entry of entries) {
      if (!this.#filter.looksAt(entry, folder)) continue;
      const isInner = folder.isOfSkill && entry.kind === 'folder' && !entry.isIgnored && !isSkipped(entry.name);
      if (isInner) await pace();
      const inside = isInner
        ? await this.tree.list(joinPath(folder.real, entry.name)).catch(() => undefined)
        : undefined;
      if (inside?.every(({ name, kind }) => kind === 'file' && !isSkillFileName(name))) {
        this.#usage.add('folders', 1);
        this.#usage.add('entries', inside.length);
        folder.entryCount += inside.length;
      } else {
        relevant.push(entry);
      }
    }
    return relevant;
  }

  async #takeFile({ folder, before }: Visit, name: string, real: string): Promise<void> {
    if (folder.isOfSkill || isSkillFileName(name)) return;
    const path = joinPath(folder.shown, name);
    try {
      // Under another name than its mount gives it, a file could be one of a skill's.
      if (this.#rules.shares(path) && this.#homeOf(real) === path) {
        const content = await this.tree.file(real);
        const known = before?.sharedFiles?.get(name);
        const isSame = known?.content.stamp === content.stamp && known.content.settled;
        this.#usage.add('folders', 1);
        (folder.sharedFiles ??= new Map()).set(name, isSame ? known : { path, content });
      }
      if (await isNearSkillFile(name, baseName(folder.shown), () => this.tree.file(real)))
        this.#noteNearSkill(folder, name);
    } catch (error) {
      // The rest of the folder must not be lost with one file that went away.
      const isPassed =
        error instanceof UnreadableError || (error instanceof ChangedError && this.options.only === undefined);
      if (!isPassed) throw error;
    }
  }

  #noteNearSkill(folder: ScannedFolder, name: string): void {
    // Without `nested`, even a SKILL.md at the top leaves the files there free to be shared.
    folder.isNearSkill = folder !== this.root || this.#rules.nested;
    this.#report(folder, folder.shown, nearSkillFile(name, folder.isNearSkill && this.#rules.sharesAny));
  }

  /** Of all that git ignores, only what looks like skills is worth a note. */
  async #passIgnored(folder: ScannedFolder, name: string, isFolder: boolean): Promise<void> {
    if (folder.isOfSkill) return;
    if (isSkillFileName(name) && folder !== this.root) folder.isNearSkill = true;
    const inside = isFolder ? await this.tree.list(joinPath(folder.real, name)).catch(noneIfUnreadable) : [];
    const path = joinPath(folder.shown, name);
    if ([{ name }, ...inside].some((entry) => entry.name === 'skills' || isSkillFileName(entry.name)))
      this.#report(folder, path, ignoredByGit(path));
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
      if (!nearest(visit, (above) => above.real === target.path)) await this.#enter(visit, name, target.path);
    } else if (target.kind === 'file' && unmounted(inSource) === shown) {
      await this.#takeFile(visit, name, target.path);
    } else if (target.kind === 'folder' && (await this.#isBorrowedSkill(folder, inSource, target.path))) {
      await this.#enter(visit, name, target.path);
    } else if (this.#rules.sharesAny) {
      this.#usage.add('folders', 1);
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

  async #enter(parent: Visit, name: string, real: string, id?: string): Promise<void> {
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
      await forEachPaced(before.all(), (folder) => this.#usage.addUnchanged(folder));
    } else if (parent.depth >= MAX_WALK_DEPTH) {
      const message = 'This folder lies more than 64 deep, and is not searched. Move any skill in it up.';
      this.#report(parent.folder, shown, refusal('limit-exceeded', message));
    } else {
      this.#usage.add('folders', 1);
      // One string serves for both paths wherever they are equal, which is nearly everywhere.
      const folder = new ScannedFolder(shown === real ? real : shown, real, id, parent.folder.isOfSkill);
      children.set(name, folder);
      this.#visits.push({ folder, before, parent, depth: parent.depth + 1 });
    }
  }

  /** What is amiss among a skill's files is reported when they are listed, and what is left out is never reported. */
  #report(folder: ScannedFolder, path: string, finding: Finding): void {
    if (folder.isOfSkill || !this.#rules.chooses(path)) return;
    this.#usage.add('folders', 1);
    (folder.findings ??= []).push(...placed([finding], { source: this.options.source, path: path || '.' }));
  }
}
