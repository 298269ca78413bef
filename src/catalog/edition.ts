import type { CatalogSettings } from '../config/schema.js';
import type { Source } from '../sources/source.js';
import { EVERYONE } from './audience.js';
import { Collection } from './collections.js';
import { DenyList } from './deny-list.js';
import { Generation } from './generation.js';
import { Reader, type Shared } from './reader.js';
import { Snapshot } from './snapshot.js';
import { indexSource } from './source-index.js';
import type { Placed } from './source-set.js';

const PREVIOUS_KEPT_MS = 60_000;

/** What every edition of a catalog has in common. */
export type Lasting = Pick<Shared, 'store' | 'searcher' | 'use' | 'whyUnavailable'>;

/** One config, and its generations as the sources change under it. A request never moves on to another edition. */
export class Edition<Settings extends CatalogSettings> {
  generation: Generation<Settings>;
  #isSuperseded = false;
  readonly #shared: Shared;
  #previous: { snapshot: Snapshot; expiry: NodeJS.Timeout } | undefined;

  constructor(
    readonly settings: Settings,
    readonly placed: readonly Placed[],
    lasting: Lasting,
  ) {
    this.#shared = {
      ...lasting,
      baseUrl: settings.baseUrl ?? '',
      deny: new DenyList(settings.deny),
      previous: () => this.#previous?.snapshot,
      latest: async () => {
        if (this.#isSuperseded) await this.indexAll();
        return this.generation.snapshot;
      },
    };
    const shelves = placed.map(({ source, entry: { optional, unlisted, keepDeletedDays } }) => ({
      source,
      optional,
      unlisted,
      keepDeletedDays,
    }));
    const collections = settings.collections.map((entry) => new Collection(entry));
    this.generation = new Generation(settings, new Snapshot(shelves, collections), this.#shared);
  }

  get isSettled(): boolean {
    return this.generation.snapshot.shelves.every(({ index }) => index?.isSettled ?? true);
  }

  /** The sources that must stay open: its own, and each stand-in whose successor is not being served yet. */
  sourcesInUse(): Source[] {
    const { shelves } = this.generation.snapshot;
    return this.placed.flatMap(({ source, standIn }, at) =>
      standIn && (!source.content || shelves[at]!.index?.content !== source.content)
        ? [source, standIn.source]
        : source,
    );
  }

  /** A reader of one source, for work that comes before the catalog is ready. */
  earlyReader(source: string): Reader {
    return new Reader(this.#shared, this.generation.snapshot, EVERYONE, { source });
  }

  /** Sources no longer tell it of their changes, so it looks for itself when a request needs that. */
  supersede(): void {
    this.#isSuperseded = true;
    // The timer would keep it in memory, with its views and its cached answers, long after its last request.
    clearTimeout(this.#previous?.expiry);
  }

  async indexAll(): Promise<void> {
    await Promise.all(this.placed.map(({ source }) => this.index(source)));
  }

  /** Makes the generation that holds what the source has now. */
  async index(changed: Source): Promise<void> {
    const position = this.placed.findIndex(({ source, standIn }) => source === changed || standIn?.source === changed);
    if (position === -1) return;
    const { source, standIn } = this.placed[position]!;
    const contentNow = () => source.content ?? standIn?.source.content;
    const holds = this.settings.hold.filter((hold) => hold.source === source.id);
    for (let content = contentNow(); content; content = contentNow()) {
      const known = this.generation.snapshot.shelves[position]!.index;
      if (known?.content === content && known.isSettled) return;
      const index = await indexSource(content, this.#shared.deny, holds, this.#shared.store);
      if (content !== contentNow()) continue;
      if (known && !this.#isSuperseded) this.#keepAsPrevious(this.generation.snapshot);
      this.generation = new Generation(this.settings, this.generation.snapshot.with(source.id, index), this.#shared);
      return;
    }
  }

  #keepAsPrevious(snapshot: Snapshot): void {
    clearTimeout(this.#previous?.expiry);
    this.#previous = { snapshot, expiry: setTimeout(() => (this.#previous = undefined), PREVIOUS_KEPT_MS).unref() };
  }
}
