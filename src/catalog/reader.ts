import { Readable } from 'node:stream';
import { estimateTokenCount } from 'tokenx';
import type { z } from 'zod';
import type { Activation, Collection, Diagnostic, Level, SkillSummary, Version } from '../contract/api.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import type { Explanation } from '../contract/explain.js';
import type { Menu, MenuRequest } from '../contract/menu.js';
import type { DiscoverOptions, Pin, ResourceContent, SearchOptions, SkillReader } from '../contract/reader.js';
import { checked, searchBodySchema } from '../contract/requests.js';
import type { Scope, SkillRef } from '../contract/scope.js';
import { skillUrl, withQuery } from '../contract/urls.js';
import { visitPaced } from '../runtime/pace.js';
import { outsidePathsOf } from '../skill/files/outside-paths.js';
import type { Finding } from '../skill/finding.js';
import { activationOf, summaryOf } from './output/answers.js';
import { limitedTo, type Audience } from './names/audience.js';
import type { VersionCache } from './cache.js';
import { findAfterFetch } from './versions/catch-up.js';
import { diagnosticsOf } from './output/diagnostics.js';
import { isServedEntry, refOf, type ServedEntry } from './entry.js';
import { denied, noCollection, stillLoading } from './errors.js';
import { explain } from './output/explain.js';
import { checkPath, type SkillHandle } from './handle.js';
import { examplesOf, siblingLinksOf } from './output/included.js';
import { menuOfView, menuTokensOf } from './output/menu.js';
import { pageOf, type Page, type PageRequest } from './output/paging.js';
import { retryOnChange } from './versions/retry.js';
import { relatedTo, type Related } from './output/related.js';
import type { Searcher, SearchResult } from './searcher.js';
import type { Snapshot } from './snapshot.js';
import { findRemoval, historyOf, listVersions, type Removal } from './versions/list.js';
import { load, ownerOf, recover, resolve } from './versions/open.js';
import type { Owner, View } from './view.js';

const SKILLS_AT_ONCE = 16;
const NOT_SERVED = ['skill_invalid', 'skill_denied', 'skill_not_found'] as const;

export type SearchRequest = z.output<typeof searchBodySchema> & Pick<DiscoverOptions, 'include'>;

/** The part of a catalog that its readers use. */
interface ReaderHost {
  readonly cache: VersionCache;
  readonly searcher: Searcher;
  readonly isReady: boolean;
  readonly isClosed: boolean;
  newest(snapshot: Snapshot): Promise<Snapshot>;
  previous(snapshot: Snapshot): Snapshot | undefined;
}

/**
 * One request's way into the catalog; every surface reads through one. It holds on to one snapshot,
 * and takes a newer one, of the same config, only when it had to wait for a source.
 */
export class Reader implements SkillReader {
  /** Nothing outside `scope` exists for this reader. */
  constructor(
    private readonly catalog: ReaderHost,
    private snapshot: Snapshot,
    private readonly audience: Audience,
    readonly scope: Scope,
  ) {}

  get baseUrl(): string {
    return this.snapshot.settings.baseUrl ?? '';
  }

  /** The reader's scope, narrowed further by `scope`. */
  view({ source = this.scope.source, collection = this.scope.collection }: Scope = {}): View {
    if (source !== (this.scope.source ?? source))
      throw new CatalogError('source_not_found', `Only the source "${this.scope.source}" is served here.`);
    if (collection !== (this.scope.collection ?? collection))
      throw new CatalogError('collection_not_found', `Only the collection "${this.scope.collection}" is served here.`);
    if (this.catalog.isClosed) throw new CatalogError('unavailable', 'The catalog is closed.');
    // Until every required source is in, a name may belong to one that is not. A loaded source can speak for itself.
    const isAnswerable =
      this.catalog.isReady ||
      this.snapshot.sources.some(({ id, content }) => id === source && content && this.audience.seesSource(id));
    if (!isAnswerable) throw new CatalogError('unavailable', 'The catalog is still loading its sources.');
    return this.snapshot.view(this.audience, { source, collection });
  }

  /** The skills that a list, a menu or a search is of. A collection in which nothing is served is not found. */
  listed(scope?: Scope): readonly ServedEntry[] {
    const {
      listed,
      missingSources,
      scope: { source, collection },
    } = this.view(scope);
    if (collection !== undefined && source === undefined && listed.length + missingSources.length === 0)
      throw noCollection(collection);
    return listed;
  }

  /** The skill that a name leads to. One that a clash between sources renamed keeps that name when its source is named. */
  find(name: string, scope?: Scope): Owner | undefined {
    const view = this.view(scope);
    const owner = view.find(name);
    const bare = name.slice(name.indexOf(':') + 1);
    if (!owner || owner.skill.name === bare || view.scope.source === this.scope.source) return owner;
    const listed = this.snapshot.view(this.audience, { ...view.scope, source: this.scope.source }).owner(bare);
    return listed?.index === owner.index && listed.skill.current === owner.skill.current ? listed : owner;
  }

  /** For a listing whose readers delete what it leaves out: throws while a source in scope is on its first attempt. */
  requireComplete(scope?: Scope): void {
    const error = stillLoading(this.view(scope));
    if (error) throw error;
  }

  /** The collections in which this caller may see a skill, in the order of the config. */
  async collections(): Promise<Collection[]> {
    const collections: Collection[] = [];
    this.view();
    for (const { id, description } of this.snapshot.collections) {
      try {
        const view = this.view({ collection: id });
        if (view.listed.length === 0) continue;
        const url = withQuery(`${this.baseUrl}/skills`, { collection: id });
        const tokens = await menuTokensOf(view, this.baseUrl);
        collections.push({ id, description, skills: view.listed.length, tokens, url });
      } catch (error) {
        if (!hasCode(error, 'collection_not_found')) throw error;
      }
    }
    return collections;
  }

  /** Under a scope, each URL names its skill's source, so that it leads to this very skill. */
  summarize(skills: readonly ServedEntry[], options: DiscoverOptions = {}): SkillSummary[] {
    const view = this.view(options);
    const isScoped = (view.scope.source ?? view.scope.collection) !== undefined;
    const withFrontmatter = options.include?.includes('frontmatter');
    return skills.map((skill) => {
      const summary = summaryOf(skill, this.baseUrl, isScoped, withFrontmatter);
      const address = view.scope.collection === undefined ? skill.name : view.addressOf(skill);
      if (address !== skill.name) summary.url = skillUrl(this.baseUrl, address, { source: skill.source });
      return summary;
    });
  }

  /** Adds the fields of `include` that take a read of each skill, once. An entry that cannot be activated gets none. */
  async withIncluded(entries: SkillSummary[], include = ''): Promise<SkillSummary[]> {
    const fields = include.split(',');
    if (fields.every((field) => field === '' || field === 'frontmatter')) return entries;
    await visitPaced(entries, SKILLS_AT_ONCE, async (entry) => {
      const skill = this.view({ source: entry.source }).find(addressOf(entry))?.skill;
      if (!skill || !isServedEntry(skill)) return;
      if (fields.includes('revision')) {
        const known = skill.without ? undefined : this.catalog.cache.factsOf(skill.version).revision;
        entry.revision = known ?? (await this.#ifServed(skill, async ({ revision }) => revision));
      }
      if (fields.includes('links'))
        [entry.links] = await this.deriveAll([skill], 'links', async (opened) =>
          siblingLinksOf(opened, await this.outsidePathsOf(opened)),
        );
      if (fields.includes('examples')) [entry.examples] = await this.deriveAll([skill], 'examples', examplesOf);
    });
    return entries;
  }

  async discover(options: DiscoverOptions = {}): Promise<SkillSummary[]> {
    const entries = this.summarize(this.listed(options), options);
    return this.withIncluded(entries, options.include);
  }

  /** Every skill in scope that a model may use, in the richest form that fits the limits. */
  async menu(request: MenuRequest = {}): Promise<Menu> {
    this.listed(request);
    return menuOfView(this.view(request), request);
  }

  async search(query: string, options: SearchOptions = {}): Promise<SkillSummary[]> {
    const { skills } = await this.rank(query, options);
    const { missingSources } = this.view(options);
    if (missingSources.length > 0) options.onMissingSources?.(missingSources);
    return skills;
  }

  async rank(query: string, options: SearchOptions & DiscoverOptions = {}): Promise<SearchResult> {
    return this.rankChecked({ ...checked(searchBodySchema, { ...options, q: query }), include: options.include });
  }

  /** For a request that has been through its schema already. */
  async rankChecked(request: SearchRequest): Promise<SearchResult> {
    const { searcher } = this.catalog;
    this.listed(request);
    await searcher.ready();
    // A first build takes a while, and the answer must not name a skill that went away during it.
    await this.refresh();
    const result = await searcher.search(this.view(request), request, (skills) => this.summarize(skills, request));
    await this.withIncluded(result.skills, request.include);
    return result;
  }

  /**
   * Resolves a name, as a caller writes it, to one version of one skill, and runs `work` on it. If the skill's files
   * change meanwhile, `work` runs again on the new version, so it must not answer before its last read.
   */
  withSkill<Result>(name: string, pin: Pin, work: (skill: SkillHandle) => Result | Promise<Result>): Promise<Result> {
    return retryOnChange(async () => {
      const skill = await load(await resolve(name, pin, this, this.catalog.cache), this, this.catalog.cache);
      try {
        return await work(skill);
      } catch (error) {
        return skill.recoverFrom(error);
      }
    });
  }

  /** For work that reads no file of the skill. */
  open(name: string, pin: Pin = {}): Promise<SkillHandle> {
    return this.withSkill(name, pin, (skill) => skill);
  }

  activate(name: string, pin: Pin = {}): Promise<Activation> {
    return this.withSkill(name, pin, async (skill) => this.activationOf(skill, await this.relatedTo(skill, pin)));
  }

  /** The part of an activation that depends on the caller. With `skill.entry.key` it settles the whole. */
  async relatedTo(skill: SkillHandle, scope?: Scope): Promise<Related> {
    const view = this.view(scope);
    const anySource = () => this.snapshot.view(this.audience, { ...view.scope, source: this.scope.source });
    return relatedTo(skill.entry, await this.outsidePathsOf(skill), view, anySource);
  }

  /** The paths outside its folder, from its source's root, that a skill's Markdown writes. */
  async outsidePathsOf(skill: SkillHandle): Promise<readonly string[]> {
    if (skill.entry.without) return outsidePathsOf(skill);
    return (this.catalog.cache.factsOf(skill.version).outsidePaths ??= await outsidePathsOf(skill));
  }

  activationOf(skill: SkillHandle, related: Related): Activation {
    const tokens = (this.catalog.cache.factsOf(skill.entry.version).tokens ??= estimateTokenCount(skill.instructions));
    return activationOf(skill, { ...related, tokens }, this.baseUrl);
  }

  async readResource(name: string, path: string, pin: Pin = {}): Promise<ResourceContent> {
    checkPath(path);
    return this.withSkill(name, pin, async (skill) => {
      const file = skill.file(path);
      const content = await skill.read(file);
      const stream = Buffer.isBuffer(content) ? Readable.from([Buffer.from(content)], { objectMode: false }) : content;
      const { size, mediaType, digest } = file;
      return { stream, size, mediaType, digest: `sha256:${digest}`, revision: skill.revision };
    });
  }

  /** A small value that depends only on a version and the name that it is listed under. It is made once. */
  derive<Value>(skill: SkillHandle, kind: string, make: (skill: SkillHandle) => Promise<Value>): Promise<Value> {
    return this.catalog.cache.derive(skill.entry.version, kindFor(skill.entry, kind), () => make(skill));
  }

  /**
   * `derive` for listed skills, in their order, but for those that turn out not to be served. Any other failure fails
   * the whole, since a client would take a gap for a deleted skill. `recall` may know a value without a read.
   */
  async deriveAll<Value extends object>(
    skills: readonly ServedEntry[],
    kind: string,
    make: (skill: SkillHandle) => Promise<Value>,
    recall?: (skill: ServedEntry) => Promise<Value | undefined>,
  ): Promise<Value[]> {
    const { cache } = this.catalog;
    const values = new Array<Value | undefined>(skills.length);
    await visitPaced(skills, SKILLS_AT_ONCE, async (skill, at) => {
      const key = kindFor(skill, kind);
      const known = cache.factsOf(skill.version).derived?.get(key);
      if (known && !(known instanceof Promise)) return void (values[at] = known as Value);
      const recalled = skill.without ? undefined : await recall?.(skill);
      values[at] = await (recalled
        ? cache.derive(skill.version, key, async () => recalled)
        : this.#ifServed(skill, (opened) => this.derive(opened, kind, make)));
    });
    return values.filter((value) => value !== undefined);
  }

  /** A value of any size that depends only on what `key` names, such as revisions. It may have to be made again. */
  async cached<Value extends object>(key: string, make: () => Promise<Value>, bytesOf: (value: Value) => number) {
    return this.catalog.cache.keep(`value ${key}`, make, bytesOf);
  }

  versions(name: string, scope: Scope = {}): Promise<Version[]> {
    return retryOnChange(async () => {
      const owner = ownerOf(name, scope, this);
      const { skill, index } = owner;
      if (index.deny.denies(refOf(skill), index)) throw denied(skill.name);
      const list = async () => {
        const history = await historyOf(owner);
        if (history.length > 0) return listVersions(history, owner, this.view(scope), this.catalog.cache);
        const { revision } = await load(index.withoutHold(owner), this, this.catalog.cache);
        return [{ revision, commit: null, date: null, subject: null, author: null }];
      };
      return list().catch((error: unknown) => recover(error, owner, this));
    });
  }

  /** Who changed a skill on the branch that a commit of its `versions` merged. None if that commit is no merge. */
  async branchAuthors(name: string, commit: string, scope: Scope = {}): Promise<string[]> {
    if (!(await this.versions(name, scope)).some((version) => version.commit === commit)) return [];
    const history = await historyOf(ownerOf(name, scope, this));
    return (await history.find((past) => past.commit.id === commit)?.branchAuthors()) ?? [];
  }

  /** What became of the skill that last had this name, if its source remembers and is within reach. */
  removal(name: string, scope?: Scope): Promise<Removal | undefined> {
    return findRemoval(name, this.view(scope), this.catalog.cache).catch(() => undefined);
  }

  /** What `audience` gets for a name and why, within the skills that this reader may see. */
  async explain(written: string, audience: Audience, scope: Scope = {}): Promise<Explanation> {
    const operator = this.audience;
    const asCaller = limitedTo(operator, audience);
    const whole = this.view(scope);
    const outcome = await new Reader(this.catalog, this.snapshot, asCaller, this.scope)
      .open(written, scope)
      .catch((error: unknown) => {
        if (error instanceof CatalogError) return error;
        throw error;
      });
    const isEmpty =
      outcome instanceof CatalogError && ['source_not_found', 'collection_not_found'].includes(outcome.code);
    const view = isEmpty ? whole.for(asCaller) : this.snapshot.view(asCaller, whole.scope);
    return explain({ written, sources: this.snapshot.sources, operator, audience, view, outcome });
  }

  diagnostics({ level, limit, cursor, ...scope }: PageRequest & Scope & { level?: Level } = {}): Page<Diagnostic> {
    const all = diagnosticsOf(this.view(scope), this.snapshot.view(this.audience), this.catalog.cache);
    const matching = level ? all.filter(({ diagnostic }) => diagnostic.level === level) : all;
    const { items, ...rest } = pageOf(matching, ({ key }) => key, { limit, cursor });
    return { items: items.map(({ diagnostic }) => diagnostic), ...rest };
  }

  /** Whether this caller may still have a version that was served before. It reads nothing, and the skill may be gone. */
  allows(skill: ServedEntry, revision: string): boolean {
    const view = this.view();
    const index = view.sources.find(({ id }) => id === skill.source);
    if (!index?.content || !view.admits(skill) || index.deny.denies(refOf(skill), index, revision)) return false;
    const listed = view.listedAs(skill.name);
    if (listed && !listed.without && this.catalog.cache.factsOf(listed.version).revision === revision) return true;
    // Other rules of the source, or of a skill inside this one, may since have withheld some of it.
    const isPlain = skill.version.innerSkills.length === 0 && !skill.formerRefs;
    return listed?.key === skill.key || (isPlain && skill.version.rules === index.source.rules);
  }

  /** Adds to a skill's diagnostics what only a surface can find. With `rival`, only for callers who may see that one too. */
  report(skill: ServedEntry, finding: Finding, rival?: SkillRef): void {
    this.catalog.cache.report(skill.version, finding, rival && refOf(rival));
  }

  /** This reader as it was before the last change of a source, which a replica that lags may still be serving. */
  earlier(): Reader | undefined {
    const previous = this.catalog.previous(this.snapshot);
    return previous && new Reader(this.catalog, previous, this.audience, this.scope);
  }

  /** Fetches the sources in scope, of which another replica may know more, and looks again as each arrives. */
  catchUp<Found>(look: () => Promise<Found | undefined>, sources = this.view().sources): Promise<Found | undefined> {
    const lagging = sources.flatMap(({ source }) => (source.canLag ? source : []));
    return findAfterFetch(lagging, () => this.refresh().then(look));
  }

  /** Takes the newest snapshot, after a wait for a source. */
  async refresh(): Promise<void> {
    this.snapshot = await this.catalog.newest(this.snapshot);
  }

  /** Undefined for a listed skill that no route serves, so that a listing without it is still complete. */
  #ifServed<Value>(skill: ServedEntry, work: (skill: SkillHandle) => Promise<Value>): Promise<Value | undefined> {
    return this.withSkill(addressOf(skill), { source: skill.source }, work).catch((error: unknown) => {
      if (NOT_SERVED.some((code) => hasCode(error, code))) return undefined;
      const cause = error instanceof CatalogError ? (error.cause ?? error) : error;
      const message = `The listing needs "${skill.name}", which cannot be read now. Try again.`;
      throw new CatalogError('unavailable', message, { cause });
    });
  }
}

/** Within its source this leads to the very skill, and not to another plugin's copy. */
const addressOf = ({ plugin, name }: SkillRef) => (plugin === undefined ? name : `${plugin}:${name}`);

/** The same version may be listed under several names, and with fewer files for some callers. */
const kindFor = ({ name, plugin, without = [] }: ServedEntry, kind: string) =>
  `${kind} ${name} ${plugin} ${String(without)}`;
