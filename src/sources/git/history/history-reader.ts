import PQueue from 'p-queue';
import { isGitsVerdict } from '../../../git/errors.js';
import { URGENT, workInTurn } from '../../../git/queues.js';
import type { ScanSetup } from '../../../skill/discovery/scan.js';
import type { Clone } from '../clone/clone.js';
import { ChangeLog } from './change-log.js';
import { GitHistory } from './history.js';
import { isOnFirstParentLine } from './log.js';
import { OldVersions } from './old-versions.js';

/** Reads a git source's log once, and extends it as the head moves on. */
export class HistoryReader {
  #log: ChangeLog | undefined;
  readonly #reading = new PQueue({ concurrency: 1 });
  readonly #versions: OldVersions;

  constructor(
    private readonly clone: Clone,
    private readonly setup: ScanSetup,
  ) {
    this.#versions = new OldVersions(clone, setup);
  }

  /** What came before `head`. Nothing is read until it is asked for. `base` is the source's folder in the repository. */
  before(head: string, base: string): GitHistory {
    // It is read only for a request, or for a commit that is half way to being served.
    const turn = { signal: this.clone.git.signal, priority: URGENT };
    return new GitHistory(this.#versions, () =>
      this.#reading.add(() => workInTurn(turn, () => this.#read(head, base))),
    );
  }

  async #read(head: string, base: string): Promise<{ log: ChangeLog; length: number }> {
    const { git, objects } = this.clone;
    const earlier = this.#log?.base === base ? this.#log : undefined;
    this.#log = undefined;
    try {
      const leadsThere = earlier && (earlier.head === head || (await isOnFirstParentLine(git, earlier.head!, head)));
      const log = leadsThere ? earlier : new ChangeLog(base, this.setup.rules);
      await log.extend(git, head);
      this.#log = log;
      return { log, length: log.commits.length };
    } catch (error) {
      throw isGitsVerdict(error) ? objects.lost() : error;
    }
  }
}
