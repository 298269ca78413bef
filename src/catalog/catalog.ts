import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { CatalogSettings } from '../config/schema.js';
import type { SourceStatus } from '../contract/api.js';
import { CatalogError, messageOf } from '../contract/errors.js';
import type { Scope } from '../contract/scope.js';
import type { CacheCounts } from '../runtime/byte-cache.js';
import { within } from '../runtime/deadline.js';
import { quoted } from '../skill/finding.js';
import { makeSource, type Host } from '../sources/make-source.js';
import type { Source } from '../sources/source.js';
import type { Audience } from './audience.js';
import { Edition, type Lasting } from './edition.js';
import type { Generation } from './generation.js';
import { warnOfNewOwners } from './new-owners.js';
import { OpenSources } from './open-sources.js';
import type { Reader } from './reader.js';
import { Searcher } from './searcher.js';
import { placeSources } from './source-set.js';
import { SkillStore } from './store.js';

const OPTIONAL_GRACE_MS = 2000;
const FIRST_FETCH_GRACE_MS = 5000;
// Short, because a revoked key in the same config must not wait for somebody's remote.
const NEW_SOURCE_GRACE_MS = 600;
const REREAD_LIMIT_MS = 30_000;
const SETTLE_AGAIN_MS = 1000;

/** False if newer settings came before the rereads had ended. Going on without those would serve no skills in their place. */
async function waitForFirstReads(
  all: Promise<void>[],
  rereads: Promise<void>[],
  newerSettings: AbortSignal,
): Promise<boolean> {
  await within(NEW_SOURCE_GRACE_MS, Promise.all(all));
  const overtaken = newerSettings.aborted ? delay(0) : once(newerSettings, 'abort');
  const outcome = Promise.race([Promise.all(rereads).then(() => true), overtaken.then(() => false)]);
  return (await within(REREAD_LIMIT_MS, outcome)) ?? true;
}

/** The sources, the generation in force, and the caches that all readers share. */
export class Catalog<Settings extends CatalogSettings = CatalogSettings> {
  #edition: Edition<Settings> | undefined;
  /** The edition that `apply` is preparing. */
  #next: Edition<Settings> | undefined;
  readonly #sources = new OpenSources();
  #newerSettings = new AbortController();
  #applying: Promise<unknown> = Promise.resolve();
  #settleTimer: NodeJS.Timeout | undefined;
  #isReady = false;
  readonly #events = new EventEmitter();
  readonly #stop = new AbortController();
  readonly #lasting: Lasting;

  constructor(private readonly host: Host) {
    this.#lasting = {
      store: new SkillStore(),
      searcher: new Searcher(() => this.generation.snapshot, host.log, this.#stop.signal),
      use: () => this.#sources.use(),
      whyUnavailable: () => {
        if (this.#isReady) return undefined;
        return this.#stop.signal.aborted ? 'The catalog is closed.' : 'The catalog is still loading its sources.';
      },
    };
  }

  /** For a program: fails if a required source does not load at the first try. */
  static async open(settings: CatalogSettings, host: Host): Promise<Catalog> {
    const catalog = new Catalog(host);
    await catalog.apply(settings);
    const missing = () => catalog.generation.snapshot.shelves.filter(({ optional, index }) => !optional && !index);
    // Optional and cached sources get a moment to be current, but a remote that hangs holds nothing up.
    await within(FIRST_FETCH_GRACE_MS, catalog.idle());
    await Promise.all(missing().map(({ source }) => source.idle()));
    const failed = missing()[0]?.source;
    if (failed) {
      await catalog.close();
      throw new CatalogError('unavailable', `The source "${failed.id}" could not be loaded. ${failed.error}`);
    }
    await catalog.#becomeReady();
    return catalog;
  }

  /** A request takes this once, and keeps to it. */
  get generation(): Generation<Settings> {
    if (!this.#edition) throw new CatalogError('unavailable', 'The catalog has no settings yet.');
    return this.#edition.generation;
  }

  get isReady(): boolean {
    return this.#isReady;
  }

  get caches(): CacheCounts[] {
    const { skills, files } = this.#lasting.store;
    return [skills.counts, files.counts];
  }

  /** A reader of the generation in force. */
  reader(audience?: Audience, scope?: Scope): Reader {
    return this.generation.reader(audience, scope);
  }

  /**
   * Puts settings in force, all at once, and starts to read the sources that are new. The first settings are refused
   * if a required source can never load. Later ones are not, so that one bad source holds back no other change.
   * False if newer settings came while these were waiting for a source, and took their place.
   */
  apply(settings: Settings): Promise<boolean> {
    this.#newerSettings.abort();
    const { signal } = (this.#newerSettings = new AbortController());
    const applied = this.#applying.then(() => this.#apply(settings, signal));
    this.#applying = applied.catch(() => undefined);
    return applied;
  }

  /**
   * For a server: resolves once every required source has loaded, however many tries that takes.
   * Under `preload`, `warmUp` is given each source to read before the catalog counts as ready.
   */
  async whenReady(warmUp?: (reader: Reader) => Promise<unknown>): Promise<void> {
    const shelves = () => this.generation.snapshot.shelves;
    while (shelves().some(({ optional, index }) => !optional && !index)) await once(this.#events, 'generation');
    const optional = shelves().map(({ source }) => Promise.race([source.loaded, source.idle()]));
    await within(OPTIONAL_GRACE_MS, Promise.all(optional));
    await this.#becomeReady(warmUp);
  }

  /** Resolves when the reads that are under way have ended. */
  async idle(): Promise<void> {
    await Promise.all(this.generation.snapshot.shelves.map(({ source }) => source.idle()));
  }

  /** Resolves once the result is being served, whether the sync worked or not. */
  async sync(sourceId: string, audience?: Audience): Promise<SourceStatus> {
    const edition = this.#edition!;
    const source = edition.placed.find(({ entry }) => entry.id === sourceId)?.source;
    if (!source) throw new CatalogError('source_not_found', `There is no source ${quoted(sourceId)}.`);
    await source.sync();
    await edition.index(source);
    return edition.generation.statuses(audience).find(({ id }) => id === sourceId)!;
  }

  async close(): Promise<void> {
    this.#isReady = false;
    this.#stop.abort();
    clearTimeout(this.#settleTimer);
    await this.#sources.closeAll();
  }

  async #apply(settings: Settings, newerSettings: AbortSignal): Promise<boolean> {
    if (this.#stop.signal.aborted) return false;
    const before = this.#edition;
    const placed = placeSources(settings, before?.placed ?? [], (entry) =>
      makeSource(before ? { ...entry, optional: true } : entry, settings, this.host, this.#publish),
    );
    const next = (this.#next = new Edition(settings, placed, this.#lasting));
    const added = placed.filter(({ source }) => this.#sources.add(source));
    const reads = added.map(({ source }) => Promise.race([source.loaded, source.sync()]));
    const rereads = reads.filter((_, at) => added[at]!.isReread);
    const isDue = !before || (await waitForFirstReads(reads, rereads, newerSettings));
    if (isDue && before) await next.indexAll();
    (isDue ? before : next)?.supersede();
    this.#next = undefined;
    if (isDue) this.#edition = next;
    this.#noteGeneration();
    return isDue;
  }

  // Sources keep this. Made inside `#apply`, it would keep the editions of that moment in memory for as long.
  readonly #publish = async (source: Source): Promise<void> => {
    const edition = this.#edition!;
    const before = edition.generation.snapshot;
    await Promise.all([edition.index(source), this.#next?.index(source)]);
    if (this.#isReady) warnOfNewOwners(before, edition.generation.snapshot, source, this.host.log);
    this.#noteGeneration();
  };

  #noteGeneration(): void {
    this.#lasting.searcher.noteChange();
    this.#events.emit('generation');
    void this.#sources.keepOnly(this.#sourcesInUse());
    clearTimeout(this.#settleTimer);
    if (this.#edition!.isSettled || this.#stop.signal.aborted) return;
    const settle = () => void this.#edition!.indexAll().then(() => this.#noteGeneration());
    this.#settleTimer = setTimeout(settle, SETTLE_AGAIN_MS).unref();
  }

  #sourcesInUse(): Source[] {
    return [this.#edition, this.#next].flatMap((edition) => edition?.sourcesInUse() ?? []);
  }

  async #becomeReady(warmUp?: (reader: Reader) => Promise<unknown>): Promise<void> {
    if (this.generation.settings.preload) {
      const warmSources = async () => {
        for (const { source } of this.generation.snapshot.shelves)
          await warmUp?.(this.#edition!.earlyReader(source.id));
      };
      await Promise.all([this.#lasting.searcher.ready(), warmSources()]).catch((error: unknown) => {
        this.host.log.warn({ error: messageOf(error) }, 'Preloading failed, so the rest is built at first use');
      });
    }
    this.#isReady = !this.#stop.signal.aborted;
  }
}
