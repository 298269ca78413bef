import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { isGitsVerdict } from '../../../git/errors.js';
import { URGENT, workInTurn } from '../../../git/queues.js';
import { findSkillAt } from '../../../skill/find-at.js';
import type { FoundSkill } from '../../../skill/inspect.js';
import type { ScanOptions } from '../../../skill/scan.js';
import type { Clone } from '../clone/clone.js';
import { ChangeLog } from './change-log.js';
import { GitHistory } from './history.js';
import { isOnFirstParentLine } from './log.js';

const MAX_KEPT_VERSIONS = 5000;
const SHARED_FILES_PER_VERSION = 10;

/** A version keeps its shared files in memory, which count as further versions. */
function weightOf([skill]: [FoundSkill?]): number {
  const shared = skill?.sharing?.sets.reduce((sum, { files }) => sum + files.length, 0) ?? 0;
  return 1 + Math.floor(shared / SHARED_FILES_PER_VERSION);
}

/** How a source finds its skills, at any commit. */
export type Finder = Pick<ScanOptions, 'source' | 'baseName' | 'rules'>;

/** Reads a git source's log once, extends it as the head moves on, and opens the skills of old commits. */
export class HistoryReader {
  readonly id = randomUUID();
  #log: ChangeLog | undefined;
  readonly #reading = new PQueue({ concurrency: 1 });
  // Bounded by size and not by count, since a count is allocated at once, and there may be hundreds of sources.
  readonly #versions = new LRUCache<string, [FoundSkill?]>({ maxSize: MAX_KEPT_VERSIONS, sizeCalculation: weightOf });

  constructor(
    readonly clone: Clone,
    readonly finder: Finder,
  ) {}

  /** What came before `head`. Nothing is read until it is asked for. `base` is the source's folder in the repository. */
  before(head: string, base: string): GitHistory {
    // It is read only for a request, or for a commit that is half way to being served.
    const turn = { signal: this.clone.git.signal, priority: URGENT };
    return new GitHistory(this, () => this.#reading.add(() => workInTurn(turn, () => this.#read(head, base))));
  }

  /** What a scan of that commit would have found in a folder. Commits that agree on it give the same object. */
  async skillAt(commit: string, base: string, path: string): Promise<FoundSkill | undefined> {
    const place = `${commit} ${base}\0${path}`;
    let known = this.#versions.get(place);
    if (!known) {
      const tree = await this.clone.treeAt(commit, base);
      const skill = await findSkillAt(tree, path || '.', { ...this.finder, base });
      known = (skill && this.#versions.get(skill.key)) ?? [skill];
      if (skill) this.#versions.set(skill.key, known);
      this.#versions.set(place, known);
    }
    return known[0];
  }

  async #read(head: string, base: string): Promise<{ log: ChangeLog; length: number }> {
    const { git, objects } = this.clone;
    const earlier = this.#log?.base === base ? this.#log : undefined;
    this.#log = undefined;
    try {
      const leadsThere = earlier && (earlier.head === head || (await isOnFirstParentLine(git, earlier.head!, head)));
      const log = leadsThere ? earlier : new ChangeLog(base, this.finder.rules);
      await log.extend(git, head);
      this.#log = log;
      return { log, length: log.commits.length };
    } catch (error) {
      throw isGitsVerdict(error) ? objects.lost() : error;
    }
  }
}
