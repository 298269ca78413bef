import { CatalogError, messageOf } from '../contract/errors.js';
import type { SkillRef } from '../contract/scope.js';
import { within } from '../runtime/deadline.js';
import type { Log } from '../runtime/log.js';
import { deprecationOf, isInvocable } from '../skill/format/frontmatter-flags.js';
import { HintsFile } from './hints/file.js';
import { Corpus, type DocumentRef } from './index/corpus.js';
import type { SearchSkill } from './index/documents.js';
import { indexThread, LiveIndex } from './index/live-index.js';
import { rank, type Hit, type RankOptions } from './query/ranking.js';
import { BY_NAME } from './query/reasons.js';
import { queryAsName } from './tokens.js';

/** How long after a change searches wait for the index to hold it. That is enough for a usual commit. */
const PATIENCE_MS = 200;
/** How soon a search may try again to index what could not be. */
const RETRY_MS = 1000;
/** The share of its score that a deprecated skill keeps: it loses to an equal, and still beats a poor match. */
const DEPRECATED_PRIOR = 0.75;
const NO_HINTS: readonly string[] = [];

/** What search needs to know of a source. */
export interface SearchSource {
  id: string;
  hintsFile: string | undefined;
  /** Every skill that some view may list. Undefined while the source has not loaded. */
  skills(): readonly SearchSkill[] | undefined;
  /** The same with those that are refused or denied, for which a hint is no mistake. */
  named(): readonly SkillRef[] | undefined;
}

/** The skills that one caller may see, and a place to keep what is derived from them. */
export interface SearchView<Skill> {
  readonly listed: readonly Skill[];
  memo<Value>(key: string, make: () => Value): Value;
}

export interface FindOptions extends Pick<RankOptions, 'limit' | 'minConfidence' | 'context'> {
  invocableOnly?: boolean;
}

export interface SearchResults<Skill> {
  found: (Omit<Hit, 'position'> & { skill: Skill })[];
  /** How many reach `minConfidence`. */
  total: number;
  /** No skill fits, whatever weak results there are. */
  isMiss: boolean;
}

/** A view's part of the index, at one revision of it. */
interface ViewCorpus<Skill> {
  revision: number;
  corpus: Corpus;
  /** In the order of the corpus's positions. */
  skills: Skill[];
  /** By name, the skills that the index does not hold under that name: new ones, and those that the view renames. */
  notIndexed: Map<string, Skill>;
  priors: { all?: Float32Array; invocable?: Float32Array };
}

const unlessAllOne = (priors: Float32Array) => (priors.every((prior) => prior === 1) ? undefined : priors);

function corpusOf<Skill extends SearchSkill>(index: LiveIndex, listed: readonly Skill[]): ViewCorpus<Skill> {
  const documents: DocumentRef[] = [];
  const skills: Skill[] = [];
  const notIndexed = new Map<string, Skill>();
  for (const skill of listed) {
    const document = index.documentOf(skill);
    if (document) documents[skills.push(skill) - 1] = document;
    if (document?.name !== skill.name) notIndexed.set(skill.name, skill);
  }
  const all = Float32Array.from(skills, (skill) => (deprecationOf(skill.version) === undefined ? 1 : DEPRECATED_PRIOR));
  const invocable = all.map((prior, at) => (isInvocable(skills[at]!.version) ? prior : 0));
  return {
    revision: index.revision,
    corpus: new Corpus(documents),
    skills,
    notIndexed,
    priors: { all: unlessAllOne(all), invocable: unlessAllOne(invocable) },
  };
}

/** The catalog's one way into search. It indexes every source from the first search on, and answers for one view at a time. */
export class Search {
  readonly #thread = indexThread();
  readonly #index = new LiveIndex(this.#thread);
  #sources: readonly SearchSource[] = [];
  /** By source. */
  #hints = new Map<string, HintsFile>();
  #isBuilt = false;
  #isBehind = false;
  #isClosed = false;
  #updating: Promise<void> | undefined;
  #updateBeganAt = 0;

  constructor(private readonly log: Log) {}

  /** Tells it what the sources hold now. */
  follow(sources: readonly SearchSource[]): void {
    if (this.#isClosed) return;
    const before = this.#hints;
    this.#sources = sources;
    this.#hints = new Map();
    for (const { id, hintsFile } of sources) {
      if (hintsFile === undefined) continue;
      const known = before.get(id);
      this.#hints.set(id, known?.path === hintsFile ? known : this.#openHints(id, hintsFile));
    }
    for (const [id, file] of before) if (this.#hints.get(id) !== file) file.close();
    this.#noteChange();
  }

  /** Waits for the first build, and briefly for a change. After that the index answers with what it has. */
  async ready(): Promise<void> {
    if (!this.#isBuilt) return this.#update();
    const isLacking = this.#isBehind || this.#index.hasGaps;
    if (isLacking && performance.now() > this.#updateBeganAt + RETRY_MS) this.#noteChange();
    const patience = this.#updateBeganAt + PATIENCE_MS - performance.now();
    if (this.#updating && patience > 0)
      await within(
        patience,
        this.#updating.catch(() => undefined),
      );
  }

  /** Ranks a view's skills. Call `ready` first. */
  async find<Skill extends SearchSkill>(
    view: SearchView<Skill>,
    query: string,
    { invocableOnly, limit, minConfidence, context }: FindOptions,
  ): Promise<SearchResults<Skill>> {
    const kept = view.memo<{ viewCorpus?: ViewCorpus<Skill> }>('search', () => ({}));
    if (kept.viewCorpus?.revision !== this.#index.revision) kept.viewCorpus = corpusOf(this.#index, view.listed);
    const { corpus, skills, notIndexed, priors } = kept.viewCorpus;
    const ranking = await rank(corpus, query, {
      limit,
      minConfidence,
      context,
      priors: invocableOnly ? priors.invocable : priors.all,
    });
    const found = ranking.hits.map(({ position, confidence, matched, reason }) => ({
      skill: skills[position]!,
      confidence,
      matched,
      reason,
    }));

    const named = notIndexed.size > 0 ? notIndexed.get(queryAsName(query)) : undefined;
    if (!named || (invocableOnly && !isInvocable(named.version)))
      return { found, total: ranking.total, isMiss: ranking.isMiss };
    const others = found.filter(({ skill }) => skill !== named);
    return {
      found: [{ skill: named, matched: [], confidence: 1, reason: BY_NAME }, ...others].slice(0, limit),
      total: ranking.total + Number(others.length === found.length),
      isMiss: false,
    };
  }

  /** A sentence for each hints file that is bad, and for each entry of one that matches no skill. */
  async warnings(): Promise<string[]> {
    await this.#hintsRead();
    return this.#sources.flatMap(({ id }) => this.#warningsOf(id));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const file of this.#hints.values()) file.close();
    await this.#thread.close();
  }

  #openHints(source: string, path: string): HintsFile {
    const onChange = () => {
      if (this.#isClosed) return;
      for (const warning of this.#warningsOf(source)) this.log.warn({ source }, warning);
      this.#noteChange();
    };
    return new HintsFile(path, (text) => this.#thread.run('parseHints', text), onChange);
  }

  #warningsOf(source: string): string[] {
    return this.#hints.get(source)?.warnings(source, this.#sources.find(({ id }) => id === source)!.named()) ?? [];
  }

  async #hintsRead(): Promise<void> {
    await Promise.all([...this.#hints.values()].map(({ idle }) => idle));
  }

  #noteChange(): void {
    this.#isBehind = true;
    // A failure has been logged, and a later search tries again.
    if (this.#isBuilt && !this.#isClosed) this.#update().catch(() => undefined);
  }

  #update(): Promise<void> {
    return (this.#updating ??= this.#catchUp().then(
      () => {
        this.#updating = undefined;
        if (this.#isBehind) this.#noteChange();
      },
      (error: unknown) => {
        this.#updating = undefined;
        this.#isBehind = true;
        if (!this.#isClosed) this.log.warn({ error: messageOf(error) }, 'The search index could not be built');
        throw new CatalogError('unavailable', 'The search index could not be built. Try again.', { cause: error });
      },
    ));
  }

  async #catchUp(): Promise<void> {
    this.#updateBeganAt = performance.now();
    this.#isBehind = false;
    await this.#hintsRead();
    const hinted = (source: SearchSource) => {
      const file = this.#hints.get(source.id);
      return (source.skills() ?? []).map((skill) => ({ skill, hints: file?.phrasesFor(skill) ?? NO_HINTS }));
    };
    const skills = await this.#index.update(new Map(this.#sources.map((source) => [source.id, hinted(source)])));
    const buildMs = Math.round(performance.now() - this.#updateBeganAt);
    if (!this.#isBuilt) this.log.info({ skills, buildMs }, 'Built the search index');
    else if (skills > 0) this.log.info({ skills, buildMs }, 'Updated the search index');
    this.#isBuilt = true;
  }
}
