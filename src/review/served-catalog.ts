import type { z } from 'zod';
import { createClient } from '../client/client.js';
import { parsed } from '../client/failures.js';
import type { ClientOptions } from '../client/options.js';
import { Transport } from '../client/transport.js';
import {
  activationSchema,
  diagnosticListSchema,
  skillListSchema,
  versionListSchema,
  type Activation,
  type SkillSummary,
} from '../contract/api.js';
import { CatalogError, hasCode } from '../contract/errors.js';
import type { Pin } from '../contract/reader.js';
import { withQuery } from '../contract/urls.js';
import type { Side } from './side.js';

type ListQuery = Record<string, string | undefined>;

/** A running catalog, read through its public API, and the one source of it that is under review. */
export class ServedCatalog {
  /** The other sources that had not loaded, so that nothing could be checked against them. */
  readonly missingSources = new Set<string>();
  readonly #transport: Transport;

  constructor(
    private readonly options: ClientOptions,
    readonly source: string,
  ) {
    this.#transport = new Transport(options);
  }

  /** The source as it is served. A held skill counts at its newest version, since the hold is no part of the change. */
  async side(): Promise<Side> {
    const { source } = this;
    const listed = await this.#list({ source, include: 'frontmatter,revision' });
    if (this.missingSources.has(source))
      throw new CatalogError('unavailable', `The catalog has not loaded the source "${source}".`);
    for (const entry of listed.filter(({ held }) => held)) {
      const { versions } = await this.#get(versionListSchema, `/skills/${entry.name}/versions`, { source });
      entry.revision = versions[0]?.revision;
    }
    const pages = await this.#pages(diagnosticListSchema, '/diagnostics', { source });
    const client = createClient(this.options);
    return {
      skills: listed.filter(({ revision }) => revision !== undefined),
      diagnostics: pages.flatMap((page) => page.diagnostics),
      denies: (skill) =>
        this.#denies(
          skill,
          listed.some(({ name, held }) => held && name === skill.name),
        ),
      reader: {
        activate: (name, pin) => this.activate(name, pin),
        readResource: (...args) => client.readResource(...args),
      },
    };
  }

  /** The skills of the other sources. */
  async others(include?: 'links' | 'examples'): Promise<SkillSummary[]> {
    return (await this.#list({ include })).filter(({ source }) => source !== this.source);
  }

  skillsOf(source: string): Promise<SkillSummary[]> {
    return this.#list({ source });
  }

  /** It does not count as a use of the skill. */
  activate(name: string, pin?: Pin): Promise<Activation> {
    return this.#get(activationSchema, `/skills/${name}`, { ...pin, purpose: 'download' });
  }

  async #denies({ name, plugin, revision }: SkillSummary, isHeld: boolean): Promise<boolean> {
    const written = plugin === undefined ? name : `${plugin}:${name}`;
    const isDenied = (pin: Pin) =>
      this.activate(written, { source: this.source, ...pin }).then(
        () => false,
        (error: unknown) => hasCode(error, 'skill_denied'),
      );
    // An unknown pin makes the catalog fetch, so it is tried only for a skill that is known to be denied or held.
    return (isHeld || (await isDenied({}))) && isDenied({ revision });
  }

  async #list(query: ListQuery): Promise<SkillSummary[]> {
    const pages = await this.#pages(skillListSchema, '/skills', query);
    for (const id of pages.flatMap((page) => page.missingSources ?? [])) this.missingSources.add(id);
    return pages.flatMap((page) => page.skills);
  }

  async #pages<Page extends { next: string | null }>(schema: z.ZodType<Page>, path: string, query: ListQuery) {
    const pages: Page[] = [];
    // A set, so that a cache that ignores the query cannot make this go on for ever.
    const cursors = new Set<string | undefined>([undefined]);
    for (const cursor of cursors) {
      const page = await this.#get(schema, path, { ...query, cursor });
      pages.push(page);
      cursors.add(new URLSearchParams(page.next?.split('?')[1]).get('cursor') ?? undefined);
    }
    return pages;
  }

  async #get<Answer>(schema: z.ZodType<Answer>, path: string, query: ListQuery): Promise<Answer> {
    return parsed(schema, await this.#transport.get(withQuery(path, query), this.#transport.begin()));
  }
}
