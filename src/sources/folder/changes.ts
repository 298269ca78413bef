import { ancestorsOf } from '../../skill/tree.js';

/** What is known to have happened in a folder source since its last scan. */
export class Changes {
  #isAllInDoubt = false;
  readonly #paths = new Set<string>();
  readonly #foldersAbove = new Set<string>();

  get isAnyKnown(): boolean {
    return this.#paths.size > 0;
  }

  add(path: string): void {
    this.#paths.add(path);
    for (const folder of ancestorsOf(path)) this.#foldersAbove.add(folder);
  }

  doubtAll(): void {
    this.#isAllInDoubt = true;
  }

  verdictOn(folder: string): 'same' | 'changed' | 'unknown' {
    if (this.#paths.has(folder) || this.#foldersAbove.has(folder)) return 'changed';
    return this.#isAllInDoubt || ancestorsOf(folder).some((above) => this.#paths.has(above)) ? 'unknown' : 'same';
  }
}
