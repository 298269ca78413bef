import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { CatalogSettings } from '../config/schema.js';
import type { SourceStatus } from '../contract/api.js';
import { CatalogError, messageOf } from '../contract/errors.js';
import type { Scope } from '../contract/scope.js';
import type { CacheCounts } from '../runtime/byte-cache.js';
import { within } from '../runtime/deadline.js';
import { quoted } from '../skill/finding.js';
import { makeSource, type Host } from '../sources/make-source.js';
import type { Source } from '../sources/source.js';
import { EVERYONE, type Audience } from './names/audience.js';
import { VersionCache } from './cache.js';
import { logChanges } from './output/log-changes.js';
import { OpenSources } from './open-sources.js';
import { Reader } from './reader.js';
import { Searcher } from './searcher.js';
import { Snapshot } from './snapshot.js';
import { servedContentOf, SourceIndex, type ConfiguredSource } from './source-index.js';
import { configureSources } from './source-set.js';

const OPTIONAL_GRACE_MS = 2000;
const FIRST_FETCH_GRACE_MS = 5000;
// Short, because a denial in the same config must not wait for somebody's remote.
const NEW_SOURCE_GRACE_MS = 600;
const RESCAN_LIMIT_MS = 30_000;
const INDEX_AGAIN_MS = 1000;
const PREVIOUS_KEPT_MS = 60_000;

const isRequiredAndMissing = ({ settings, content }: SourceIndex) => !settings.optional && !content;

/** False if newer settings came before the rescans had ended. Going on without those would serve no skills in their place. */
async function waitForFirstReads(
  all: Promise<void>[],
  rescans: Promise<void>[],
  newerSettings: AbortSignal,
): Promise<boolean> {
  await within(NEW_SOURCE_GRACE_MS, Promise.all(all));
  const overtaken = newerSettings.aborted ? delay(0) : once(newerSettings, 'abort');
  const outcome = Promise.race([Promise.all(rescans).then(() => true), overtaken.then(() => false)]);
  return (await within(RESCAN_LIMIT_MS, outcome)) ?? true;
}

/** The sources, the snapshot in force, and what all readers share. */
export class Catalog<Settings extends CatalogSettings = CatalogSettings> {
  readonly cache = new VersionCache();
  readonly searcher: Searcher;
  #snapshot: Snapshot<Settings> | undefined;
  #previous: { snapshot: Snapshot<Settings>; expiry: NodeJS.Timeout } | undefined;
  readonly #sources = new OpenSources();
  readonly #applying = new PQueue({ concurrency: 1 });
  /** The sources of the config that `apply` is preparing. */
  #pending: readonly ConfiguredSource[] = [];
  #newerSettings = new AbortController();
  #indexAgain: NodeJS.Timeout | undefined;
  #isReady = false;
  readonly #events = new EventEmitter();
  readonly #stop = new AbortController();

  constructor(private readonly host: Host) {
    this.searcher = new Searcher(() => this.snapshot, host.log, this.#stop.signal);
  }

  /** For a program: fails if a required source does not load at the first try. */
  static async open(settings: CatalogSettings, host: Host): Promise<Catalog> {
    const catalog = new Catalog(host);
    await catalog.apply(settings);
    const missing = () => catalog.snapshot.sources.filter(isRequiredAndMissing);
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
  get snapshot(): Snapshot<Settings> {
    if (!this.#snapshot) throw new CatalogError('unavailable', 'The catalog has no settings yet.');
    return this.#snapshot;
  }

  get isReady(): boolean {
    return this.#isReady;
  }

  get isClosed(): boolean {
    return this.#stop.signal.aborted;
  }

  get caches(): CacheCounts[] {
    return [this.cache.counts];
  }

  /** The catalog as one audience sees it. Nothing outside `scope` exists for the reader. */
  reader(audience: Audience = EVERYONE, scope: Scope = {}, snapshot: Snapshot = this.snapshot): Reader {
    return new Reader(this, snapshot, audience, scope);
  }

  /** The newest snapshot of the same config, so that a request which had to wait never sees a mix of two. */
  async newest(snapshot: Snapshot): Promise<Snapshot> {
    return snapshot.settings === this.snapshot.settings ? this.snapshot : snapshot.refreshed();
  }

  /** The snapshot of the same config before the last change of a source, for a minute after that. */
  previous({ settings }: Snapshot): Snapshot | undefined {
    return this.#previous?.snapshot.settings === settings ? this.#previous.snapshot : undefined;
  }

  /** Keeps the sources open until the function that it returns is called, even if a new config drops them. */
  use(): () => void {
    return this.#sources.use();
  }

  /**
   * Puts settings in force, all at once, and starts to read the sources that are new. The first settings are refused
   * if a required source can never load. False if newer settings came while these were waiting for a source, and took
   * their place.
   */
  apply(settings: Settings): Promise<boolean> {
    this.#newerSettings.abort();
    const { signal } = (this.#newerSettings = new AbortController());
    return this.#applying.add(() => this.#apply(settings, signal));
  }

  /**
   * For a server: resolves once every required source has loaded, however many tries that takes.
   * Under `preload`, `warmUp` is given each source to read before the catalog counts as ready.
   */
  async whenReady(warmUp?: (reader: Reader) => Promise<unknown>): Promise<void> {
    while (this.snapshot.sources.some(isRequiredAndMissing)) await once(this.#events, 'snapshot');
    const optional = this.snapshot.sources.map(({ source }) => Promise.race([source.loaded, source.idle()]));
    await within(OPTIONAL_GRACE_MS, Promise.all(optional));
    await this.#becomeReady(warmUp);
  }

  /** Resolves when the reads that are under way have ended. */
  async idle(): Promise<void> {
    await Promise.all(this.snapshot.sources.map(({ source }) => source.idle()));
  }

  /** Resolves once the result is being served, whether the sync worked or not. */
  async sync(sourceId: string, audience?: Audience): Promise<SourceStatus> {
    const { snapshot } = this;
    await this.#sourceNamed(sourceId).sync();
    return (await this.newest(snapshot)).statuses(audience).find(({ id }) => id === sourceId)!;
  }

  /** Has a source read soon. Calls that come together share one read, so anyone may cause one. */
  catchUp(sourceId: string): void {
    void this.#sourceNamed(sourceId).catchUp();
  }

  async close(): Promise<void> {
    this.#isReady = false;
    this.#stop.abort();
    clearTimeout(this.#indexAgain);
    await this.#sources.closeAll();
  }

  #sourceNamed(sourceId: string): Source {
    const source = this.snapshot.sources.find(({ id }) => id === sourceId)?.source;
    if (!source) throw new CatalogError('source_not_found', `There is no source ${quoted(sourceId)}.`);
    return source;
  }

  async #apply(settings: Settings, newerSettings: AbortSignal): Promise<boolean> {
    if (this.isClosed) return false;
    const before = this.#snapshot;
    const configured = configureSources(settings, before?.configured ?? [], (entry) =>
      makeSource(before ? { ...entry, optional: true } : entry, settings, this.host, this.#publish),
    );
    this.#pending = configured;
    const added = configured.filter(({ source }) => this.#sources.add(source));
    const reads = added.map(({ source }) => Promise.race([source.loaded, source.sync()]));
    const rescans = reads.filter((_, at) => added[at]!.isRescan);
    const isDue = !before || (await waitForFirstReads(reads, rescans, newerSettings));

    let next = isDue ? await Snapshot.of(this.cache, settings, configured, this.#snapshot) : this.snapshot;
    while (isDue && next.sources.some(({ content }, at) => content !== servedContentOf(configured[at]!)))
      next = await next.refreshed();
    this.#pending = [];
    this.#advance(next);
    return isDue;
  }

  /** Resolves once what the source holds now is being served. */
  readonly #publish = async (source: Source): Promise<void> => {
    for (let snapshot = this.#snapshot; snapshot; snapshot = this.#snapshot) {
      const configured = snapshot.configured.find((each) => [each, each.previous].some((it) => it?.source === source));
      if (!configured) return;
      const index = await snapshot.indexOf(configured);
      const compared = new Set<SourceIndex>();
      // Other sources may be published meanwhile, and each of those is compared too.
      for (let other; (other = this.snapshot.sources.find((each) => !compared.has(each))); compared.add(other))
        await index.compareWith(other);
      if (this.snapshot.settings === snapshot.settings && index.content === servedContentOf(configured))
        return this.#advance(this.snapshot.with([index]));
    }
  };

  #advance(next: Snapshot<Settings>): void {
    const before = this.#snapshot;
    this.#snapshot = next;
    if (before && before !== next) {
      clearTimeout(this.#previous?.expiry);
      const expiry = setTimeout(() => (this.#previous = undefined), PREVIOUS_KEPT_MS).unref();
      this.#previous = before.settings === next.settings ? { snapshot: before, expiry } : undefined;
      logChanges(before, next, this.#isReady, this.host.log);
    }
    this.searcher.noteChange();
    this.#events.emit('snapshot');
    void this.#sources.keepOnly([...next.sourcesInUse(), ...this.#pending.map(({ source }) => source)]);

    clearTimeout(this.#indexAgain);
    const incomplete = next.sources.filter(({ isComplete }) => !isComplete);
    if (incomplete.length === 0 || this.isClosed) return;
    const indexAgain = () => incomplete.forEach(({ source }) => void this.#publish(source));
    this.#indexAgain = setTimeout(indexAgain, INDEX_AGAIN_MS).unref();
  }

  async #becomeReady(warmUp?: (reader: Reader) => Promise<unknown>): Promise<void> {
    if (this.snapshot.settings.preload) {
      const warmSources = async () => {
        for (const { id, content } of this.snapshot.sources)
          if (content) await warmUp?.(this.reader(EVERYONE, { source: id }));
      };
      await Promise.all([this.searcher.ready(), warmSources()]).catch((error: unknown) => {
        this.host.log.warn({ error: messageOf(error) }, 'Preloading failed, so the rest is built at first use');
      });
    }
    this.#isReady = !this.isClosed;
  }
}
