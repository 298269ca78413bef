import type { Readable } from 'node:stream';
import type { Diagnostic } from '../contract/api.js';
import type { SkillRef } from '../contract/scope.js';
import { ByteCache, countsFor } from '../runtime/byte-cache.js';
import { Digests, sha256, SMALL_FILE_BYTES } from '../skill/files/digest.js';
import { placed, type Finding } from '../skill/finding.js';
import type { SkillVersion, ServedVersion } from '../skill/skill.js';
import { MIB } from '../skill/limits.js';
import { loadSkill, type LoadedSkill, type Refused, type SkillFile } from '../skill/files/load.js';
import { outlineOf, reloadSkill, type Outline } from '../skill/files/outline.js';
import { ChangedError, type ByteRange } from '../skill/tree.js';

const MAX_BYTES = 24 * MIB;
const BYTES_PER_FILE = 400;

/** The little that has been found out about a version. A listing needs it of every skill at once, so it is never evicted. */
interface Facts {
  revision?: string;
  refusals?: Diagnostic[];
  tokens?: number;
  outsidePaths?: string[];
  outline?: Outline;
  withPlaceholders?: ServedVersion;
  /** One with a rival is only for callers who may see that skill too. */
  reports?: { diagnostic: Diagnostic; rival?: SkillRef }[];
  derived?: Map<string, unknown>;
}

function bytesOfSkill(skill: LoadedSkill | Refused): number {
  return 'refusals' in skill
    ? 0
    : skill.instructions.length * 2 + (skill.files.size + skill.diagnostics.length) * BYTES_PER_FILE;
}

/** All that is derived from versions. It knows nothing of names, callers or denials. */
export class VersionCache {
  readonly #values = new ByteCache<string, object>(countsFor('skills'), MAX_BYTES, () => 0);
  readonly counts = this.#values.counts;
  /** Grows with each refusal and report, so that a list of diagnostics can tell when it is out of date. */
  findingCount = 0;
  readonly #facts = new WeakMap<SkillVersion, Facts>();
  readonly #digests = new Digests();

  factsOf(version: SkillVersion): Facts {
    let facts = this.#facts.get(version);
    if (!facts) this.#facts.set(version, (facts = {}));
    return facts;
  }

  /** A value of any size, which may be evicted. */
  keep<Value extends object>(
    key: string,
    make: () => Promise<Value>,
    bytesOf: (value: Value) => number,
  ): Value | Promise<Value> {
    return this.#values.get(key, make, bytesOf as (value: object) => number) as Value | Promise<Value>;
  }

  /** A small value, which lasts as long as the version. A failure is not kept. */
  derive<Value>(version: SkillVersion, kind: string, make: () => Promise<Value>): Promise<Value> {
    const derived = (this.factsOf(version).derived ??= new Map());
    if (!derived.has(kind)) {
      const making = make();
      derived.set(kind, making);
      making.then(
        (value) => derived.set(kind, value),
        () => derived.delete(kind),
      );
    }
    return Promise.resolve(derived.get(kind) as Value);
  }

  async load(version: ServedVersion): Promise<LoadedSkill | Refused> {
    const facts = this.factsOf(version);
    const read = () => (facts.outline ? reloadSkill(version, facts.outline) : loadSkill(version, this.#digests));
    const skill = await this.keep<LoadedSkill | Refused>(version.key, read, bytesOfSkill);
    if (facts.revision !== undefined) return skill;
    if (!('refusals' in skill)) {
      facts.revision = skill.revision;
      facts.outline = outlineOf(skill);
      facts.withPlaceholders = skill.withPlaceholders;
    } else if (!facts.refusals) {
      facts.refusals = skill.refusals;
      this.findingCount++;
    }
    return skill;
  }

  /** Undefined for a version that activation refuses. */
  async revisionOf(version: ServedVersion): Promise<string | undefined> {
    const facts = this.factsOf(version);
    if (!facts.revision && !facts.refusals) await this.load(version);
    return facts.revision;
  }

  refusalsOf(version: SkillVersion): readonly Diagnostic[] | undefined {
    return this.#facts.get(version)?.refusals;
  }

  /** Keeps what a surface has found wrong with a version. */
  report(version: SkillVersion, finding: Finding, rival?: SkillRef): void {
    const reports = (this.factsOf(version).reports ??= []);
    if (reports.some(({ diagnostic }) => diagnostic.message === finding.message)) return;
    const ref = rival && {
      source: rival.source,
      plugin: rival.plugin,
      name: rival.name,
      ownName: rival.ownName,
      isPluginUnknown: rival.isPluginUnknown,
    };
    reports.push({ diagnostic: placed([finding], version)[0]!, rival: ref });
    this.findingCount++;
  }

  /** All that has come to light since discovery. */
  findingsOf(version: SkillVersion, sees: (rival: SkillRef) => boolean): readonly Diagnostic[] {
    const { refusals = [], reports = [] } = this.#facts.get(version) ?? {};
    return [...refusals, ...reports.flatMap(({ diagnostic, rival }) => (!rival || sees(rival) ? diagnostic : []))];
  }

  /** A small file as one buffer, which is shared and must not be changed; a large one as a stream. */
  async read(file: SkillFile, range?: ByteRange): Promise<Buffer | Readable> {
    if (file.size > SMALL_FILE_BYTES) return file.content.stream(range);
    const read = async () => {
      const bytes = await file.content.read();
      if (sha256(bytes) === file.digest) return bytes;
      this.#digests.forget(file.content);
      throw new ChangedError();
    };
    const bytes = await this.keep(file.digest, read, ({ length }) => length);
    return range ? bytes.subarray(range.start, range.end + 1) : bytes;
  }
}
