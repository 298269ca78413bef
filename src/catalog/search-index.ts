import { pace } from '../runtime/pace.js';
import type { IndexThread } from '../search/background.js';
import { Corpus, type Place } from '../search/corpus.js';
import { nextMerge } from '../search/merge.js';
import type { Segment } from '../search/segment.js';
import type { FoundSkill, ServedSkill } from '../skill/inspect.js';
import { readDocument, readInBatches, type Reading } from './search-documents.js';
import type { Snapshot } from './snapshot.js';
import type { View } from './view.js';

/** It does not hold the skill itself, so that the index keeps no old version in memory. */
type Entry = Place & Pick<FoundSkill, 'id' | 'path' | 'plugin'>;

/** The skills of a view that the index holds, in the order of the corpus's positions. */
export interface Searchable {
  corpus: Corpus;
  skills: readonly ServedSkill[];
}

/** The terms of every source's skills, in segments, so that a change costs only what it changed. */
export class SearchIndex {
  /** By source, and then by listed name. */
  readonly #entries = new Map<string, Map<string, Entry>>();
  /** Each segment's entries that are still wanted, in the order of its documents. */
  readonly #inUse = new Map<Segment, Set<Entry>>();
  readonly #partial = new Set<Entry>();
  #inViews = new WeakMap<View, Searchable>();

  constructor(private readonly thread: IndexThread) {}

  /** Whether the files of some skill could not be read. The next update tries them again. */
  get hasGaps(): boolean {
    return this.#partial.size > 0;
  }

  searchableIn(view: View): Searchable {
    let searchable = this.#inViews.get(view);
    if (!searchable) this.#inViews.set(view, (searchable = this.#select(view)));
    return searchable;
  }

  /** One at a time. Searches go on meanwhile, and see each batch as it is done. Gives the number of skills read. */
  async update(snapshot: Snapshot): Promise<number> {
    const due = await this.#dueIn(snapshot);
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

  #select(view: View): Searchable {
    const owners = new Map(view.shelves.map(({ source, index }) => [source.id, index?.owners]));
    const places: Entry[] = [];
    const skills = view.listed.filter(({ source, name, path, plugin }) => {
      const entry = this.#entries.get(source)?.get(name);
      // The owner's entry serves its identical copies. Until a change is indexed the skill's former version stands
      // in, but never another skill that had its name, which this caller may not be allowed to see.
      const isItsOwn =
        entry && (entry.id === owners.get(source)?.get(name)?.id || (entry.path === path && entry.plugin === plugin));
      return isItsOwn && places.push(entry);
    });
    return { corpus: new Corpus(places), skills: skills.length === view.listed.length ? view.listed : skills };
  }

  /** Forgets the skills that are gone, and lists those that have to be read. */
  async #dueIn({ shelves }: Snapshot): Promise<ServedSkill[]> {
    const listedIn = new Map(shelves.map(({ source, index }) => [source.id, index?.listed ?? []]));
    const due: ServedSkill[] = [];
    for (const source of new Set([...listedIn.keys(), ...this.#entries.keys()])) {
      await pace();
      const known = this.#entries.get(source) ?? new Map<string, Entry>();
      const kept = new Map<string, Entry>();
      const gaps: ServedSkill[] = [];
      for (const skill of listedIn.get(source) ?? []) {
        const entry = known.get(skill.name);
        if (entry) kept.set(skill.name, entry);
        if (entry?.id !== skill.id) due.push(skill);
        else if (this.#partial.has(entry)) gaps.push(skill);
      }
      if (kept.size < known.size) for (const [name, entry] of known) if (!kept.has(name)) this.#drop(entry);
      if (listedIn.has(source)) this.#entries.set(source, kept);
      else this.#entries.delete(source);
      // What kept one of a source's skills from being read most likely kept them all.
      if (gaps[0] && !(await readDocument(gaps[0])).isPartial) for (const skill of gaps) due.push(skill);
    }
    return due;
  }

  async #add(batch: Reading[]): Promise<void> {
    const segment = await this.thread.run(
      'buildSegment',
      batch.map(({ document }) => document),
    );
    const added = batch.map(({ skill: { id, source, name, path, plugin }, isPartial }, document) => {
      const entry = { segment, document, id, path, plugin };
      const entries = this.#entries.get(source)!;
      if (entries.has(name)) this.#drop(entries.get(name)!);
      entries.set(name, entry);
      if (isPartial) this.#partial.add(entry);
      return entry;
    });
    this.#inUse.set(segment, new Set(added));
    this.#inViews = new WeakMap();
    await this.#merge();
  }

  #drop(entry: Entry): void {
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
      this.#inViews = new WeakMap();
    }
  }
}
