import { unwatchFile, watchFile } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { clipped, decodeText, NOT_UTF8 } from '../../contract/text.js';
import { messageOf } from '../../contract/errors.js';
import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import type { Hints } from './parse.js';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const POLL_MS = 200;
const MAX_NAMES_IN_A_WARNING = 20;

const keysOf = (skill: SkillRef) =>
  skill.plugin === undefined ? [ownNameOf(skill)] : [ownNameOf(skill), `${skill.plugin}:${ownNameOf(skill)}`];

/** A source's file of hints, kept in step with the disk. While the file is bad, its last good hints stay. */
export class HintsFile {
  /** Resolves when the reads that are under way have ended. */
  idle: Promise<void>;
  #hints: Hints = new Map();
  #fault: string | undefined;

  constructor(
    readonly path: string,
    private readonly parse: (text: string) => Promise<Hints | string>,
    private readonly onChange: () => void,
  ) {
    // Polling sees a save by rename and a ConfigMap's swap of links as plainly as a write.
    watchFile(path, { interval: POLL_MS, persistent: false }, this.#reread);
    this.idle = this.#read();
  }

  phrasesFor(skill: SkillRef): string[] {
    return keysOf(skill).flatMap((key) => this.#hints.get(key) ?? []);
  }

  /** What is amiss. `skills` are those of the source, or undefined while it has not loaded. */
  warnings(source: string, skills: readonly SkillRef[] | undefined): string[] {
    const known = new Set(skills?.flatMap(keysOf));
    const idle = skills ? [...this.#hints.keys()].filter((key) => !known.has(key)) : [];
    const warnings = idle
      .slice(0, MAX_NAMES_IN_A_WARNING)
      .map(
        (key) =>
          `hints: the entry ${JSON.stringify(clipped(key, 130))} in ${this.path} matches no skill of "${source}".`,
      );
    if (idle.length > warnings.length)
      warnings.push(
        `hints: ${idle.length - warnings.length} more entries in ${this.path} match no skill of "${source}".`,
      );
    if (this.#fault !== undefined)
      warnings.push(`hints: ${this.path} is refused, so its last good hints, if any, stay in force: ${this.#fault}.`);
    return warnings;
  }

  close(): void {
    unwatchFile(this.path, this.#reread);
  }

  readonly #reread = (): void => {
    this.idle = this.idle.then(() => this.#read());
    void this.idle.then(this.onChange);
  };

  async #read(): Promise<void> {
    const outcome = await this.#hintsOnDisk().catch((error: unknown) => `it cannot be read (${messageOf(error)})`);
    if (typeof outcome === 'string') this.#fault = outcome;
    else [this.#hints, this.#fault] = [outcome, undefined];
  }

  async #hintsOnDisk(): Promise<Hints | string> {
    const stats = await stat(this.path);
    if (!stats.isFile()) return 'it is not a file';
    if (stats.size > MAX_FILE_BYTES) return 'it is over the limit of 8 MiB';
    const text = decodeText(await readFile(this.path));
    return text === undefined ? `it ${NOT_UTF8}` : this.parse(text);
  }
}
