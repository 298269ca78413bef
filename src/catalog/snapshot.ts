import { LRUCache } from 'lru-cache';
import { CatalogError } from '../contract/errors.js';
import { quoted } from '../skill/finding.js';
import type { Audience } from './audience.js';
import type { SourceIndex } from './source-index.js';
import { View, type Shelf } from './view.js';

const MAX_VIEWS = 256;

/** Every source's content at one moment. It never changes; a reload makes a new one. */
export class Snapshot {
  readonly #views = new LRUCache<string, View>({ max: MAX_VIEWS });

  /** `shelves` are in the order of the config, which decides a clash of names. */
  constructor(readonly shelves: readonly Shelf[]) {}

  with(sourceId: string, index: SourceIndex): Snapshot {
    return new Snapshot(this.shelves.map((shelf) => (shelf.source.id === sourceId ? { ...shelf, index } : shelf)));
  }

  view(audience: Audience, source?: string): View {
    const key = source === undefined ? audience.key : `${audience.key} ${source}`;
    let view = this.#views.get(key);
    if (!view) {
      const visible = this.shelves.filter((shelf) => audience.seesSource(shelf.source.id));
      const shelves = visible.filter((shelf) => (source === undefined ? !shelf.unlisted : shelf.source.id === source));
      if (source !== undefined && shelves.length === 0)
        throw new CatalogError('source_not_found', `There is no source ${quoted(source)}.`);
      this.#views.set(key, (view = new View(shelves, audience, source)));
    }
    return view;
  }
}
