import { Readable } from 'node:stream';
import type { z } from 'zod';
import type { Activation, Collection, Diagnostic, Level, SkillSummary, Version } from '../contract/api.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import type { Menu, MenuRequest } from '../contract/menu.js';
import type { DiscoverOptions, Pin, ResourceContent, SearchOptions, SkillReader } from '../contract/reader.js';
import { checked, searchBodySchema } from '../contract/requests.js';
import type { Scope } from '../contract/scope.js';
import { skillUrl, withQuery } from '../contract/urls.js';
import { visitPaced } from '../runtime/pace.js';
import type { Finding } from '../skill/finding.js';
import type { FoundSkill, ServedSkill } from '../skill/inspect.js';
import { activationOf, summaryOf } from './answers.js';
import type { Audience } from './audience.js';
import type { DenyList } from './deny-list.js';
import { diagnosticsOf } from './diagnostics.js';
import { checkPath, type SkillHandle } from './handle.js';
import { menuTokensOf } from './menu-tokens.js';
import { menuOfView } from './menu.js';
import { Opener } from './opener.js';
import { pageOf, type Page, type PageRequest } from './paging.js';
import { untilSettled } from './recovery.js';
import type { Searcher, SearchResult } from './searcher.js';
import { noCollection, type Snapshot } from './snapshot.js';
import type { SkillStore } from './store.js';
import type { View } from './view.js';

const SKILLS_AT_ONCE = 8;

export type SearchRequest = z.output<typeof searchBodySchema> & Pick<DiscoverOptions, 'include'>;

/** The parts of a catalog that outlive a request. */
export interface Shared {
  readonly baseUrl: string;
  readonly deny: DenyList;
  readonly store: SkillStore;
  readonly searcher: Searcher;
  /** The newest snapshot under the same config. */
  latest(): Promise<Snapshot>;
  /** The snapshot before that one, for a minute after the change. */
  previous(): Snapshot | undefined;
  use(): () => void;
  whyUnavailable(): string | undefined;
}

/**
 * One request's way into the catalog; every surface reads through one. It holds on to one snapshot,
 * and takes a newer one, of the same config, only when it had to wait for a source.
 */
export class Reader implements SkillReader {
  #snapshot: Snapshot;
  readonly #opener: Opener;

  /** Nothing outside `scope` exists for this reader. */
  constructor(
    private readonly shared: Shared,
    snapshot: Snapshot,
    private readonly audience: Audience,
    readonly scope: Scope,
  ) {
    this.#snapshot = snapshot;
    this.#opener = new Opener(this, shared.store, shared.deny);
  }

  get baseUrl(): string {
    return this.shared.baseUrl;
  }

  /** The reader's scope, narrowed further by `scope`. A collection in which nothing is served is not found. */
  view(scope?: Scope): View {
    const view = this.viewEvenIfEmpty(scope);
    const { source, collection } = view.scope;
    if (collection !== undefined && source === undefined && view.listed.length === 0) throw noCollection(collection);
    return view;
  }

  /** The same, but a collection counts if this caller's skills in it are only denied or refused. */
  viewEvenIfEmpty({ source = this.scope.source, collection = this.scope.collection }: Scope = {}): View {
    if (source !== (this.scope.source ?? source))
      throw new CatalogError('source_not_found', `Only the source "${this.scope.source}" is served here.`);
    if (collection !== (this.scope.collection ?? collection))
      throw new CatalogError('collection_not_found', `Only the collection "${this.scope.collection}" is served here.`);
    return this.#snapshot.view(this.audience, { source, collection });
  }

  /** The collections in which this caller may see a skill, in the order of the config. */
  async collections(): Promise<Collection[]> {
    const collections: Collection[] = [];
    for (const { id, description } of this.#snapshot.collections) {
      try {
        const view = this.view({ collection: id });
        const url = withQuery(`${this.baseUrl}/skills`, { collection: id });
        collections.push({
          id,
          description,
          skills: view.listed.length,
          tokens: await menuTokensOf(view, this.baseUrl),
          url,
        });
      } catch (error) {
        if (!hasCode(error, 'collection_not_found')) throw error;
      }
    }
    return collections;
  }

  /** Under a scope, each URL names its skill's source, so that it leads to this very skill. */
  summarize(skills: readonly ServedSkill[], options: DiscoverOptions = {}): SkillSummary[] {
    const view = this.viewEvenIfEmpty(options);
    const isScoped = (view.scope.source ?? view.scope.collection) !== undefined;
    const withFrontmatter = options.include?.includes('frontmatter');
    return skills.map((skill) => {
      const summary = summaryOf(skill, this.baseUrl, isScoped, withFrontmatter);
      const address = view.scope.collection === undefined ? skill.name : view.addressOf(skill);
      if (address !== skill.name) summary.url = skillUrl(this.baseUrl, address, { source: skill.source });
      return summary;
    });
  }

  /** Adds each entry's revision, which takes a read of the skill once. An entry that cannot be activated gets none. */
  async withRevisions(entries: SkillSummary[]): Promise<SkillSummary[]> {
    await visitPaced(entries, SKILLS_AT_ONCE, async (entry) => {
      const { name, source } = entry;
      const owner = this.viewEvenIfEmpty({ source }).owner(name);
      entry.revision = owner && this.shared.store.knownRevisionOf(owner.skill);
      entry.revision ??= await this.open(name, { source }).then(
        ({ revision }) => revision,
        (error: unknown) => {
          if (hasCode(error, 'unavailable') || !(error instanceof CatalogError)) throw error;
          return undefined;
        },
      );
    });
    return entries;
  }

  async discover(options: DiscoverOptions = {}): Promise<SkillSummary[]> {
    const entries = this.summarize(this.view(options).listed, options);
    return options.include?.includes('revision') ? this.withRevisions(entries) : entries;
  }

  /** Every skill in scope that a model may use, in the richest form that fits the limits. */
  async menu(request: MenuRequest = {}): Promise<Menu> {
    return menuOfView(this.view(request), request);
  }

  async search(query: string, options: SearchOptions = {}): Promise<SkillSummary[]> {
    return (await this.rank(query, options)).skills;
  }

  async rank(query: string, options: SearchOptions & DiscoverOptions = {}): Promise<SearchResult> {
    return this.rankChecked({ ...checked(searchBodySchema, { ...options, q: query }), include: options.include });
  }

  /** For a request that has been through its schema already. */
  async rankChecked(request: SearchRequest): Promise<SearchResult> {
    const { searcher } = this.shared;
    this.view(request);
    await searcher.ready();
    // A first build takes a while, and the answer must not name a skill that went away during it.
    await this.moveOn();
    const result = await searcher.search(this.view(request), request, (skills) => this.summarize(skills, request));
    if (request.include?.includes('revision')) await this.withRevisions(result.skills);
    return result;
  }

  /** Resolves a name, as a caller writes it, to one version of one skill. */
  open(name: string, pin: Pin = {}): Promise<SkillHandle> {
    return this.#opener.open(name, pin);
  }

  async activate(name: string, pin?: Pin): Promise<Activation> {
    return activationOf(await this.open(name, pin), this.baseUrl);
  }

  async readResource(name: string, path: string, pin?: Pin): Promise<ResourceContent> {
    checkPath(path);
    return untilSettled(async () => {
      const skill = await this.open(name, pin);
      const file = skill.file(path);
      const content = await skill.read(file);
      const stream = Buffer.isBuffer(content) ? Readable.from([Buffer.from(content)], { objectMode: false }) : content;
      return {
        stream,
        size: file.size,
        mediaType: file.mediaType,
        digest: `sha256:${file.digest}`,
        revision: skill.revision,
      };
    });
  }

  versions(name: string, scope: Scope = {}): Promise<Version[]> {
    return this.#opener.versions(name, scope);
  }

  diagnostics({ level, limit, cursor, ...scope }: PageRequest & Scope & { level?: Level } = {}): Page<Diagnostic> {
    const all = diagnosticsOf(this.viewEvenIfEmpty(scope), this.#snapshot.view(this.audience), this.shared.store);
    const matching = level ? all.filter(({ diagnostic }) => diagnostic.level === level) : all;
    const { items, ...rest } = pageOf(matching, ({ key }) => key, { limit, cursor });
    return { items: items.map(({ diagnostic }) => diagnostic), ...rest };
  }

  /** Whether this caller may still have a version that was served before. It reads nothing, and the skill may be gone. */
  allows(skill: FoundSkill, revision: string): boolean {
    const view = this.viewEvenIfEmpty();
    const index = view.shelves.find(({ source }) => source.id === skill.source)?.index;
    return index !== undefined && view.admits(skill) && !this.shared.deny.denies(skill, index, revision);
  }

  /** Adds to a skill's diagnostics what only a surface can find, such as why its protocol leaves the skill out. */
  report(skill: ServedSkill, finding: Finding): void {
    this.shared.store.report(skill, finding);
  }

  /** This reader as it was before the last change of a source, which a replica that lags may still be serving. */
  earlier(): Reader | undefined {
    const previous = this.shared.previous();
    return previous && new Reader(this.shared, previous, this.audience, this.scope);
  }

  /** Takes the newest snapshot, after a wait for a source. */
  async moveOn(): Promise<void> {
    this.#snapshot = await this.shared.latest();
  }
}
