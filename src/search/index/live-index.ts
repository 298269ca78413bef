import { isDeepStrictEqual } from 'node:util';
import { ownNameOf, type SkillRef } from '../../contract/scope.js';
import { pace } from '../../runtime/pace.js';
import type { DocumentRef } from './corpus.js';
import { readDocument, readInBatches, type HintedSkill, type ReadDocument, type SearchSkill } from './documents.js';
import { nextMerge } from './merge.js';
import type { Segment } from './segment.js';
import { JobThread } from '../../runtime/worker.js';
import type { IndexJobs } from './worker.js';

/** Where a skill is indexed, and under which name. */
export interface NamedDocument extends DocumentRef {
  name: string;
}

/** It does not hold the skill itself, so that the index keeps no old version in memory. */
interface IndexedSkill extends NamedDocument {
  versionKey: string;
  hints: readonly string[];
  /** Its version is hidden from some who may see the skill. */
  isRestricted: boolean;
}

/** Unique in a source, and the same in every view. Access rules go by the same parts. */
const idOf = (skill: SkillRef) => `${skill.plugin ?? ''}:${ownNameOf(skill)}`;

/** The terms of every source's skills, in segments, so that a change costs only what it changed. */
export class LiveIndex {
  /** Rises whenever what `documentOf` gave may have changed. */
  revision = 0;
  /** By source, and then by `idOf`. */
  readonly #entries = new Map<string, Map<string, IndexedSkill>>();
  /** Each segment's entries that are still wanted, in the order of its documents. */
  readonly #inUse = new Map<Segment, Set<IndexedSkill>>();
  readonly #partial = new Set<IndexedSkill>();

  constructor(private readonly thread: IndexThread) {}

  /** Whether the files of some skill could not be read. The next update tries them again. */
  get hasGaps(): boolean {
    return this.#partial.size > 0;
  }

  /** Until a change is indexed, the skill's former version answers for it, unless the caller may not see that one. */
  documentOf(skill: SearchSkill): NamedDocument | undefined {
    const entry = this.#entries.get(skill.source)?.get(idOf(skill));
    return entry?.isRestricted && entry.versionKey !== skill.version.key ? undefined : entry;
  }

  /**
   * Makes the index hold these skills, by source, and gives the number that it had to read. Run one update at a time.
   * Searches go on meanwhile, and see each batch as it is done.
   */
  async update(wanted: ReadonlyMap<string, readonly HintedSkill[]>): Promise<number> {
    let due: HintedSkill[] = [];
    for (const source of new Set([...wanted.keys(), ...this.#entries.keys()])) {
      await pace();
      due = due.concat(await this.#dueIn(source, wanted.get(source) ?? []));
    }
    // One batch is read while the worker indexes the one before.
    let adding = Promise.resolve();
    for await (const batch of readInBatches(due)) {
      await adding;
      adding = this.#add(batch);
      adding.catch(() => undefined);
    }
    await adding;
    await this.#merge();
    return due.length;
  }

  /** Forgets a source's skills that are gone, and lists those that have to be read. */
  async #dueIn(source: string, wanted: readonly HintedSkill[]): Promise<HintedSkill[]> {
    const known = this.#entries.get(source) ?? new Map<string, IndexedSkill>();
    const kept = new Map<string, IndexedSkill>();
    const [due, gaps]: [HintedSkill[], HintedSkill[]] = [[], []];
    for (const each of wanted) {
      const { skill, hints } = each;
      const entry = known.get(idOf(skill));
      if (entry) kept.set(idOf(skill), entry);
      if (
        entry?.versionKey !== skill.version.key ||
        entry.name !== skill.name ||
        !isDeepStrictEqual(entry.hints, hints)
      )
        due.push(each);
      else if (this.#partial.has(entry)) gaps.push(each);
    }
    for (const [id, entry] of known) if (!kept.has(id)) this.#drop(entry);
    if (wanted.length > 0) this.#entries.set(source, kept);
    else this.#entries.delete(source);
    // What kept one of a source's skills from being read most likely kept them all.
    return gaps[0] && !(await readDocument(gaps[0])).isPartial ? due.concat(gaps) : due;
  }

  async #add(batch: ReadDocument[]): Promise<void> {
    const segment = await this.thread.run(
      'buildSegment',
      batch.map(({ document }) => document),
    );
    const added = new Set<IndexedSkill>();
    this.#inUse.set(segment, added);
    batch.forEach(({ skill, hints, isPartial }, document) => {
      const entry = {
        segment,
        document,
        name: skill.name,
        versionKey: skill.version.key,
        hints,
        isRestricted: skill.formerRefs !== undefined,
      };
      const former = this.#entries.get(skill.source)!.get(idOf(skill));
      added.add(entry);
      if (former) this.#drop(former);
      this.#entries.get(skill.source)!.set(idOf(skill), entry);
      if (isPartial) this.#partial.add(entry);
    });
    this.revision++;
    await this.#merge();
  }

  #drop(entry: IndexedSkill): void {
    const others = this.#inUse.get(entry.segment)!;
    others.delete(entry);
    if (others.size === 0) this.#inUse.delete(entry.segment);
    this.#partial.delete(entry);
  }

  async #merge(): Promise<void> {
    for (let chosen; (chosen = nextMerge(this.#inUse));) {
      const groups = chosen.map((segment) => [...this.#inUse.get(segment)!]);
      const parts = chosen.map((segment, at) => ({ segment, documents: groups[at]!.map(({ document }) => document) }));
      const segment = await this.thread.run('mergeSegments', parts);
      for (const old of chosen) this.#inUse.delete(old);
      const moved = groups.flat().map((entry, document) => Object.assign(entry, { segment, document }));
      this.#inUse.set(segment, new Set(moved));
      this.revision++;
    }
  }
}

export type IndexThread = JobThread<IndexJobs>;

export function indexThread(): IndexThread {
  // Under a low ceiling V8 collects early, and the thread stays at a fraction of it.
  const resourceLimits = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 256 };
  return new JobThread(new URL('./worker.js', import.meta.url), { resourceLimits, idleMs: 1000 });
}
