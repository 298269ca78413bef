import { buildSegment } from '../../src/search/index/build.js';
import { Corpus, type DocumentRef } from '../../src/search/index/corpus.js';
import type { SearchDocument } from '../../src/search/index/fields.js';
import { mergeSegments, nextMerge } from '../../src/search/index/merge.js';
import { rank, type RankOptions } from '../../src/search/query/ranking.js';
import { sizeOf, type Segment } from '../../src/search/index/segment.js';
import type { Dataset, Request } from './dataset.js';

export const CUTOFF = 10;
export const SMALL_CATALOG = 40;
const BATCH = 100;

type Indexed = DocumentRef & { name: string };

/** Indexes and merges as the service does, but on this thread. The names must differ. */
export function index(skills: readonly SearchDocument[]): Indexed[] {
  const namesIn = new Map<Segment, Set<string>>();
  for (let start = 0; start < skills.length; start += BATCH) {
    const batch = skills.slice(start, start + BATCH);
    namesIn.set(buildSegment(batch), new Set(batch.map(({ name }) => name)));
    for (let chosen; (chosen = nextMerge(namesIn));) {
      const merged = mergeSegments(
        chosen.map((segment) => ({ segment, documents: [...Array(sizeOf(segment)).keys()] })),
      );
      namesIn.set(merged, new Set(chosen.flatMap((segment) => [...namesIn.get(segment)!])));
      for (const segment of chosen) namesIn.delete(segment);
    }
  }
  const indexed = [...namesIn].flatMap(([segment, names]) =>
    [...names].map((name, document) => ({ segment, document, name })),
  );
  return indexed.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
}

export class TrialCatalog {
  readonly corpus: Corpus;
  readonly #names: Set<string>;

  constructor(readonly skills: Indexed[]) {
    this.corpus = new Corpus(skills);
    this.#names = new Set(skills.map(({ name }) => name));
  }

  fits({ relevant }: Request): boolean {
    return relevant.some((name) => this.#names.has(name));
  }

  /** The names of the leading results. */
  async find(query: string, options: Partial<RankOptions> = {}): Promise<string[]> {
    const { hits } = await rank(this.corpus, query, { limit: CUTOFF, ...options });
    return hits.map(({ position }) => this.skills[position]!.name);
  }
}

/** Numbers from 0 to 1, the same on each run. */
export function seeded(seed: number): () => number {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

export function shuffled<Item>(items: readonly Item[], random: () => number): Item[] {
  return items
    .map((item) => ({ item, order: random() }))
    .sort((a, b) => a.order - b.order)
    .map(({ item }) => item);
}

/** Catalogs of `size` skills each. What is left over makes one too, if it is at least half of that. */
export function dealt(skills: Indexed[], size: number): TrialCatalog[] {
  const catalogs: TrialCatalog[] = [];
  for (let start = 0; start + size / 2 <= skills.length; start += size)
    catalogs.push(new TrialCatalog(skills.slice(start, start + size)));
  return catalogs;
}

/** The skills that some request is meant for, dealt at random into catalogs. */
export function mixedCatalogs(pool: TrialCatalog, requests: Request[], size: number, random: () => number) {
  const wanted = new Set(requests.flatMap(({ relevant }) => relevant));
  return dealt(
    shuffled(
      pool.skills.filter(({ name }) => wanted.has(name)),
      random,
    ),
    size,
  );
}

/** Small catalogs whose skills come from one repository, and so are much alike. */
export function teamCatalogs(pool: TrialCatalog, { skills, requests }: Dataset): TrialCatalog[] {
  const repositoryOf = new Map(skills.map(({ name, source }) => [name, source.split('@')[0]]));
  return [...new Set(repositoryOf.values())]
    .flatMap((repository) =>
      dealt(
        pool.skills.filter(({ name }) => repositoryOf.get(name) === repository),
        SMALL_CATALOG,
      ),
    )
    .filter((catalog) => requests.filter((request) => catalog.fits(request)).length >= 5);
}
