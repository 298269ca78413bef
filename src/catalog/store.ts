import type { Readable } from 'node:stream';
import type { Diagnostic } from '../contract/api.js';
import { Digests, sha256, SMALL_FILE_BYTES } from '../skill/digest.js';
import { placed, type Finding } from '../skill/finding.js';
import type { FoundSkill, ServedSkill } from '../skill/inspect.js';
import { MIB } from '../skill/limits.js';
import {
  loadSkill,
  ownFileCount,
  reloadSkill,
  type LoadedSkill,
  type Memo,
  type Refused,
  type SkillFile,
} from '../skill/load.js';
import { ChangedError, type ByteRange } from '../skill/tree.js';
import { ByteCache, countsFor } from '../runtime/byte-cache.js';

const BYTES_PER_FILE = 600;

function bytesOfSkill(skill: LoadedSkill | Refused): number {
  return 'refusals' in skill
    ? 0
    : skill.instructions.length * 2 + (ownFileCount(skill) + skill.diagnostics.length) * BYTES_PER_FILE;
}

/** What has been read of skills beyond their frontmatter. It knows nothing of names, callers or denials. */
export class SkillStore {
  readonly skills = new ByteCache<number, LoadedSkill | Refused>(countsFor('skills'), 10 * MIB, bytesOfSkill, 4 * MIB);
  readonly files = new ByteCache<string, Buffer>(countsFor('files'), 12 * MIB, (bytes) => bytes.length, 2 * MIB);
  /** Grows with each refusal and report, so that a list of diagnostics can tell when it is out of date. */
  findingCount = 0;
  readonly #digests = new Digests();
  readonly #memos = new WeakMap<FoundSkill, Memo>();
  readonly #refusals = new WeakMap<FoundSkill, Diagnostic[]>();
  readonly #reports = new WeakMap<FoundSkill, Diagnostic[]>();

  load(found: ServedSkill): LoadedSkill | Refused | Promise<LoadedSkill | Refused> {
    return this.skills.get(found.id, () => {
      const memo = this.#memos.get(found);
      return memo?.outline ? reloadSkill(found, memo, this.#digests) : this.#loadAndNote(found);
    });
  }

  /** Undefined for a skill that activation refuses. */
  async revisionOf(found: ServedSkill): Promise<string | undefined> {
    if (!this.#memos.has(found) && !this.#refusals.has(found)) await this.load(found);
    return this.knownRevisionOf(found);
  }

  /** The revision, if the skill has been read before. */
  knownRevisionOf(found: FoundSkill): string | undefined {
    return this.#memos.get(found)?.revision;
  }

  refusalsOf(found: FoundSkill): readonly Diagnostic[] | undefined {
    return this.#refusals.get(found);
  }

  /** Keeps what a surface has found wrong with a version, for as long as that version lasts. */
  report(found: FoundSkill, finding: Finding): void {
    const known = this.#reports.get(found) ?? [];
    if (known.some(({ message }) => message === finding.message)) return;
    this.#reports.set(found, [...known, ...placed([finding], found)]);
    this.findingCount++;
  }

  /** All that has come to light since discovery. */
  findingsOf(found: FoundSkill): readonly Diagnostic[] {
    return [...(this.#refusals.get(found) ?? []), ...(this.#reports.get(found) ?? [])];
  }

  /** A small file as one buffer, which is shared and must not be changed; a large one as a stream. */
  async read(file: SkillFile, range?: ByteRange): Promise<Buffer | Readable> {
    if (file.size > SMALL_FILE_BYTES) return file.content.stream(range);
    const bytes = await this.files.get(file.digest, async () => {
      const read = await file.content.read();
      if (sha256(read) === file.digest) return read;
      this.#digests.forget(file.content);
      throw new ChangedError();
    });
    return range ? bytes.subarray(range.start, range.end + 1) : bytes;
  }

  async #loadAndNote(found: ServedSkill): Promise<LoadedSkill | Refused> {
    const skill = await loadSkill(found, this.#digests);
    if ('refusals' in skill) {
      this.#refusals.set(found, skill.refusals);
      this.findingCount++;
    } else {
      const { revision, diagnostics, outline } = skill;
      this.#memos.set(found, { revision, diagnostics, outline });
    }
    return skill;
  }
}
