import { createHash } from 'node:crypto';
import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import type { Audit } from '../access/audit.js';
import type { Audience } from '../catalog/names/audience.js';
import type { Snapshot } from '../catalog/snapshot.js';
import type { ConfigStatus } from '../contract/api.js';
import type { CacheCounts } from '../runtime/byte-cache.js';
import { pace } from '../runtime/pace.js';
import { RequestCounts } from './request-counts.js';
import type { Answer } from './responder.js';
import { SkillCounts } from './skill-counts.js';

const SOURCE_STATES = ['ok', 'stale', 'failed'];

const described = (registry: Registry, name: string, help: string, ...labelNames: string[]) => ({
  name,
  help,
  labelNames,
  registers: [registry],
});

function addSources(scrape: Registry, snapshot: Snapshot, audience: Audience): void {
  const gauge = (name: string, help: string, ...labels: string[]) =>
    new Gauge(described(scrape, `skill_source_${name}`, help, 'source', ...labels));
  const served = gauge('skills', 'Skills being served.');
  const refused = gauge('refused_skills', 'Skills whose current version is refused.');
  const states = gauge('state', '1 for the state that the source is in.', 'state');
  const age = gauge('age_seconds', 'Time since the last successful sync.');
  const commits = gauge('commit_info', 'The commit that a git source is served from.', 'commit');
  for (const [source, count] of snapshot.refusedCounts(audience)) refused.set({ source }, count);
  for (const { id: source, skills, state: current, syncedAt, commit } of snapshot.statuses(audience)) {
    served.set({ source }, skills);
    for (const state of SOURCE_STATES) states.set({ source, state }, Number(state === current));
    if (syncedAt !== null) age.set({ source }, (Date.now() - Date.parse(syncedAt)) / 1000);
    if (commit !== null) commits.set({ source, commit }, 1);
  }
}

function addConfig(scrape: Registry, { digest, appliedAt, error }: ConfigStatus): void {
  const gauge = (name: string, help: string, ...labels: string[]) =>
    new Gauge(described(scrape, `skill_config_${name}`, help, ...labels));
  const info = gauge('info', 'The SHA-256 of the config file in force.', 'digest');
  if (digest !== null) info.set({ digest }, 1);
  gauge('last_reload_successful', '0 while the config file is refused.').set(Number(error === null));
  gauge('applied_timestamp_seconds', 'When the config was put in force.').set(Date.parse(appliedAt) / 1000);
}

function addCaches(scrape: Registry, caches: readonly CacheCounts[]): void {
  const hits = new Counter(described(scrape, 'skill_cache_hits_total', 'Reads answered from memory.', 'cache'));
  const misses = new Counter(
    described(scrape, 'skill_cache_misses_total', 'Reads that had to load or serialise.', 'cache'),
  );
  for (const cache of caches) {
    hits.inc({ cache: cache.name }, cache.hits);
    misses.inc({ cache: cache.name }, cache.misses);
  }
}

/** What the service has done, and the state that it is in, for Prometheus. No label holds a caller's text. */
export class Metrics {
  readonly #totals = new Registry();
  readonly #requests = new RequestCounts();
  readonly #searches = this.#counter('skill_searches_total', 'Searches answered.');
  readonly #emptySearches = this.#counter('skill_searches_empty_total', 'Searches in which no skill fits.');
  readonly #reloads = this.#counter('skill_config_reloads_total', 'Changes of the config file.', 'result');
  readonly #activations = new SkillCounts('skill_activations_total', 'Instructions handed to an agent.');
  readonly #downloads = new SkillCounts(
    'skill_downloads_total',
    'Copies handed out as an archive, from an index or in a clone.',
  );

  constructor(private readonly caches: readonly CacheCounts[]) {
    collectDefaultMetrics({ register: this.#totals, eventLoopMonitoringPrecision: 100 });
    for (const result of ['applied', 'refused']) this.#reloads.inc({ result }, 0);
  }

  record(route: string, status: number, elapsedMs: number, audit: Audit): void {
    const { isActivation, source, skill, search, download, code } = audit;
    this.#requests.add(route, status, elapsedMs / 1000);
    if (search) this.#searches.inc();
    if (search?.isMiss) this.#emptySearches.inc();
    if (code !== undefined) return;
    if (isActivation && source !== undefined && skill !== undefined) this.#activations.add(source, skill);
    for (const each of download?.skills ?? []) this.#downloads.add(each.source, each.name);
  }

  noteReload(result: 'applied' | 'refused'): void {
    this.#reloads.inc({ result });
  }

  /** The text for one scraper. It names only the skills that `audience` may see. */
  async render(snapshot: Snapshot, audience: Audience, config: ConfigStatus): Promise<Answer> {
    const [hash, chunks] = [createHash('sha256'), new Array<Buffer>()];
    for await (const text of this.#texts(snapshot, audience, config)) {
      chunks.push(Buffer.from(text));
      hash.update(chunks.at(-1)!);
    }
    return { type: Registry.PROMETHEUS_CONTENT_TYPE, body: Buffer.concat(chunks), digest: hash.digest('hex') };
  }

  async *#texts(snapshot: Snapshot, audience: Audience, config: ConfigStatus): AsyncGenerator<string> {
    yield await this.#totals.metrics();
    yield `\n${[...this.#requests.lines()].join('\n')}\n`;
    const lists = [];
    for (const { id } of snapshot.settings.sources) {
      await pace();
      if (audience.seesSource(id)) lists.push(snapshot.view(audience, { source: id }).listed);
    }
    const scrape = new Registry();
    addSources(scrape, snapshot, audience);
    addConfig(scrape, config);
    addCaches(scrape, this.caches);
    yield `\n${await scrape.metrics()}`;
    yield* this.#activations.render(lists);
    yield* this.#downloads.render(lists);
  }

  #counter(name: string, help: string, ...labels: string[]): Counter {
    return new Counter(described(this.#totals, name, help, ...labels));
  }
}
