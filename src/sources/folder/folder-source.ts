import { basename, resolve } from 'node:path';
import type { SkillVersion } from '../../skill/skill.js';
import { scanSource, type Scan } from '../../skill/discovery/scan.js';
import { baseName, folderOf } from '../../skill/tree.js';
import { Source, type SourceContext } from '../source.js';
import { Changes } from './changes.js';
import { DiskTree } from './disk-tree.js';
import { IgnoredFiles } from './ignored-files.js';
import { findRoot, FolderWatcher } from './watcher.js';

function isSameScan(before: Scan, after: Scan): boolean {
  return (
    before.skills.length === after.skills.length &&
    before.skills.every((skill, index) => skill === after.skills[index]) &&
    JSON.stringify(before.diagnostics) === JSON.stringify(after.diagnostics)
  );
}

export class FolderSource extends Source {
  readonly kind = 'dir';
  readonly #dir: string;
  readonly #watches: boolean;
  #watcher: FolderWatcher | undefined;
  #changes = new Changes();
  #outdated = new Set<SkillVersion>();
  #last: { root: string; scan: Scan; ignored: IgnoredFiles } | undefined;

  constructor(id: string, dir: string, context: SourceContext, watches: boolean) {
    super(id, context);
    this.#dir = resolve(dir);
    this.#watches = watches;
  }

  override async sync(): Promise<void> {
    this.#changes.doubtAll();
    await super.sync();
    // Setting up the watches takes a walk of its own, which need not hold back the first answers.
    if (this.#watches && !this.signal.aborted) this.#watcher ??= this.#watch();
  }

  recheck(skill: SkillVersion): Promise<void> {
    this.#changes.add(folderOf(skill.path));
    // The file that differs may lie anywhere in the source.
    if (skill.sharing) this.#changes.doubtAll();
    this.#outdated.add(skill);
    return this.enqueueRead();
  }

  override async close(): Promise<void> {
    await super.close();
    await this.#watcher?.close();
  }

  protected async read(): Promise<void> {
    const [changes, outdated] = [this.#changes, this.#outdated];
    this.#changes = new Changes();
    this.#outdated = new Set();
    try {
      const root = findRoot(this.#dir);
      const last = this.#last?.root === root.identity ? this.#last : undefined;
      const previous = last?.scan;
      const ignored = last?.ignored ?? new IgnoredFiles(root.path, this.context.rules, this.signal);
      ignored.expire();
      const scan = await scanSource(new DiskTree(root.path, ignored), {
        source: this.id,
        base: '',
        baseName: basename(this.#dir),
        rules: this.context.rules,
        previous,
        compare: ({ real, skill }) => (skill && outdated.has(skill) ? 'changed' : changes.verdictOn(real)),
        signal: this.signal,
      });
      // A root that was swapped under the scan may have been emptied, and its skills are not gone.
      if (findRoot(this.#dir).identity !== root.identity) return await this.read();
      if (!previous || !isSameScan(previous, scan)) {
        await this.serve({ skills: scan.skills, diagnostics: scan.diagnostics, commit: null, openTree: scan.openTree });
        // A change that no event told of may lie in a folder that arrived while the watches were being set.
        if (previous && !changes.isAnyKnown) this.#watcher?.renewSoon();
      }
      this.#last = { root: root.identity, scan, ignored };
    } catch (error) {
      this.#changes.doubtAll();
      throw error;
    }
  }

  #watch(): FolderWatcher {
    return new FolderWatcher(this.#dir, {
      changed: (paths) => {
        for (const path of paths) this.#changes.add(path);
        if (paths.some((path) => baseName(path) === '.gitignore')) this.#changes.doubtAll();
        void this.enqueueRead();
      },
      missed: () => void this.sync(),
      failed: (error) =>
        this.context.log.warn(
          { source: this.id, error },
          'The folder cannot be watched, so edits show only at each poll. If watches ran out, raise fs.inotify.max_user_watches',
        ),
    });
  }
}
