import { LRUCache } from 'lru-cache';
import type { CatalogSettings } from '../config/schema.js';
import type { SourceStatus } from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import { isName, NAME_RULE } from '../contract/names.js';
import type { Scope } from '../contract/scope.js';
import { quoted } from '../skill/finding.js';
import type { Source } from '../sources/source.js';
import { EVERYONE, type Audience } from './names/audience.js';
import type { VersionCache } from './cache.js';
import { CollectionFilter } from './names/collections.js';
import { noCollection } from './errors.js';
import { SourceIndex, type ConfiguredSource } from './source-index.js';
import { View, type ScopeFilter } from './view.js';

const MAX_VIEWS = 1024;

/** A config, and every source's content under it at one moment. It never changes: a commit or a reload makes the next. */
export class Snapshot<Settings extends CatalogSettings = CatalogSettings> {
  readonly #views = new LRUCache<string, View>({ max: MAX_VIEWS });
  readonly collections: readonly CollectionFilter[];

  constructor(
    private readonly cache: VersionCache,
    readonly settings: Settings,
    readonly configured: readonly ConfiguredSource[],
    /** In the order of the config, which decides a clash of names. */
    readonly sources: readonly SourceIndex[],
  ) {
    this.collections = settings.collections.map((entry) => new CollectionFilter(entry));
  }

  /** What `before` has indexed under the same denials and holds is not indexed again. */
  static async of<Settings extends CatalogSettings>(
    cache: VersionCache,
    settings: Settings,
    configured: readonly ConfiguredSource[],
    before: Snapshot | undefined,
  ): Promise<Snapshot<Settings>> {
    const known = new Map(before?.sources.map((index) => [index.id, index]));
    const sources = await Promise.all(
      configured.map((each) => SourceIndex.of(each, settings, cache, known.get(each.source.id))),
    );
    for (const index of sources)
      for (const other of known.get(index.id) === index ? [] : sources) await index.compareWith(other);
    return new Snapshot(cache, settings, configured, sources);
  }

  /** The index of what one of its sources holds now. */
  indexOf(configured: ConfiguredSource): Promise<SourceIndex> {
    const before = this.sources[this.configured.indexOf(configured)];
    return SourceIndex.of(configured, this.settings, this.cache, before);
  }

  /** The same config, with what its sources hold now. */
  refreshed(): Promise<Snapshot<Settings>> {
    return Snapshot.of(this.cache, this.settings, this.configured, this);
  }

  /** Its own, and each earlier one whose successor is not being served yet. */
  sourcesInUse(): Source[] {
    return this.configured.flatMap(({ source, previous }, at) =>
      previous && (!source.content || this.sources[at]!.content !== source.content)
        ? [source, previous.source]
        : source,
    );
  }

  /** The same config, with these in place of the indexes of their sources. */
  with(indexes: readonly SourceIndex[]): Snapshot<Settings> {
    const changed = new Map(indexes.flatMap((index) => (this.sources.includes(index) ? [] : [[index.id, index]])));
    if (changed.size === 0) return this;
    const sources = this.sources.map((index) => changed.get(index.id) ?? index);
    const next = new Snapshot(this.cache, this.settings, this.configured, sources);
    // What is known of a view is kept with it, so one team's commit costs the others' views nothing.
    for (const [key, view] of this.#views.rentries() as Iterable<[string, View]>)
      if (!view.dependsOn(changed)) next.#views.set(key, view);
    return next;
  }

  /** Throws for a source or collection that does not exist for this audience. */
  view(audience: Audience, { source, collection }: Scope = {}): View {
    const key = `${audience.key} ${source ?? '/'} ${collection ?? '/'}`;
    let view = this.#views.get(key);
    if (!view) this.#views.set(key, (view = this.#newView(audience, { source, collection })));
    return view;
  }

  statuses(audience: Audience = EVERYONE): SourceStatus[] {
    return this.sources.map(({ id, source, content, state }) => ({
      id,
      kind: source.kind,
      state: state === 'loading' ? 'failed' : state,
      skills: content && audience.seesSource(id) ? this.view(audience, { source: id }).listed.length : 0,
      commit: content?.commit ?? null,
      syncedAt: source.syncedAt?.toISOString() ?? null,
      error: source.error,
    }));
  }

  /** By source, the skills whose current version is refused, at discovery or by an activation since. */
  refusedCounts(audience: Audience = EVERYONE): Map<string, number> {
    const { cache } = this;
    return new Map(
      this.sources.map(({ id, content }) => [
        id,
        content?.skills.filter(
          (skill) => (!skill.header || content.lastGood?.has(skill) || cache.refusalsOf(skill)) && audience.sees(skill),
        ).length ?? 0,
      ]),
    );
  }

  #newView(audience: Audience, scope: Scope): View {
    for (const [parameter, id] of Object.entries(scope) as [string, string?][]) {
      if (id !== undefined && !isName(id))
        throw new CatalogError('invalid_request', `${parameter}: must be ${NAME_RULE}`);
    }
    const { source, collection } = scope;
    if (source !== undefined && collection !== undefined) this.view(audience, { collection });
    const visible = this.sources.filter(({ id }) => audience.seesSource(id));
    const view = new View(this.#select(visible, scope), audience, scope, this.cache);
    if (source !== undefined && !visible.some(({ id }) => id === source))
      throw new CatalogError('source_not_found', `There is no source ${quoted(source)}.`);
    if (source === undefined && collection !== undefined && view.listed.length + view.unserved.length === 0)
      if (view.missingSources.length === 0) throw noCollection(collection);
    return view;
  }

  #select(visible: SourceIndex[], { source, collection }: Scope): ScopeFilter {
    if (collection === undefined) {
      const sources = visible.filter(({ id, settings }) => (source === undefined ? !settings.unlisted : id === source));
      return { sources, orderOf: () => 0 };
    }
    const chosen = this.collections.find(({ id }) => id === collection);
    if (!chosen) throw noCollection(collection);
    return chosen.selectFrom(visible);
  }
}
