import type { CatalogSettings, Hold, SourceSettings } from '../config/schema.js';
import type { Diagnostic, SourceStatus } from '../contract/api.js';
import type { SkillVersion, ServedVersion } from '../skill/skill.js';
import { withoutFolders } from '../skill/files/load.js';
import type { Source, SourceContent } from '../sources/source.js';
import type { VersionCache } from './cache.js';
import { isServedEntry, plainEntryOf, refOf, relisted, type Entry, type ServedEntry } from './entry.js';
import { DenyList } from './names/deny-list.js';
import { areIdentical, hasSuffix, ownerAndCopies, skillsCalled, suffixedNameOf, type Names } from './names/naming.js';
import { innerSkillsOf, type InnerSkill } from './versions/nested.js';
import { nameContent, type NamedContent } from './names/content.js';
import { firstOf, formsOf, RevisionSearch } from './versions/past.js';

/** A source, and the entry of the config that it serves. */
export interface ConfiguredSource {
  readonly source: Source;
  readonly settings: SourceSettings;
  /** The source that had this place before. It is served until its successor has loaded. */
  readonly previous?: ConfiguredSource;
  /** The access rules that it was last served under. */
  readonly accessRules: string;
}

// Names are ASCII, so this is their byte order.
export const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

export const servedContentOf = ({ source, previous }: ConfiguredSource): SourceContent | undefined =>
  source.content ?? previous?.source.content;

const addressOf = (skill: Entry) => `${skill.plugin}:${refOf(skill).name}`;

/** One source's content by name, under one config's denials and holds. It never changes once it is made. */
export class SourceIndex implements Names {
  readonly id: string;
  readonly source: Source;
  readonly owners: Names['owners'];
  readonly copies: Names['copies'];
  readonly aliases: Names['aliases'];
  readonly clashes: Names['clashes'];
  readonly unnamed: Names['unnamed'];
  /** The skills that are denied, as a whole or by the revision that they would be served at. */
  readonly denied = new Map<string, Entry>();
  /** The owners that are neither refused nor denied, sorted by name. */
  listed: readonly ServedEntry[] = [];
  /** Of each hold whose revision was not found. */
  readonly unresolved: readonly Diagnostic[];
  /** False if some skill could not be read, so that it was withheld to be safe. Indexing again may mend that. */
  isComplete: boolean;
  readonly #innerSkills = new Map<SkillVersion, InnerSkill[]>();
  #byPath: Map<string, Entry> | undefined;
  #bySuffixedName: Map<string, Entry> | undefined;

  private constructor(
    readonly configured: ConfiguredSource,
    /** Unset until the source has loaded. */
    readonly content: SourceContent | undefined,
    readonly deny: DenyList,
    readonly holds: readonly Hold[],
    private readonly cache: VersionCache,
    { names, unresolved, isComplete }: NamedContent,
  ) {
    this.source = configured.source;
    this.id = this.source.id;
    this.owners = names.owners;
    this.copies = names.copies;
    this.aliases = names.aliases;
    this.clashes = names.clashes;
    this.unnamed = names.unnamed;
    this.unresolved = unresolved;
    this.isComplete = isComplete;
  }

  /**
   * The index of what the source holds now, which is `before` if nothing that bears on it has changed. It never
   * rejects: a config must take hold even while a source's files are changing or out of reach.
   */
  static async of(
    configured: ConfiguredSource,
    settings: Pick<CatalogSettings, 'deny' | 'hold'>,
    cache: VersionCache,
    before?: SourceIndex,
  ): Promise<SourceIndex> {
    const { id } = configured.source;
    const denials = settings.deny.filter(({ source = id }) => source === id);
    const holds = settings.hold.filter(({ source }) => source === id);
    const inputs = JSON.stringify([configured.settings, denials, holds]);
    if (
      before?.isCurrent(configured) &&
      inputs === JSON.stringify([before.settings, before.deny.denials, before.holds])
    )
      return before;
    const content = servedContentOf(configured);
    const named = await nameContent(content, holds, cache);
    const index = new SourceIndex(configured, content, new DenyList(denials), holds, cache, named);
    await index.#applyDenials();
    return index;
  }

  get settings(): SourceSettings {
    return this.configured.settings;
  }

  /** `loading` lasts for the first attempt. A source that has not loaded is stale while the one before it is served. */
  get state(): SourceStatus['state'] | 'loading' {
    if (!this.content) return this.source.error === null ? 'loading' : 'failed';
    return this.source.state === 'failed' ? 'stale' : this.source.state;
  }

  isCurrent(configured: ConfiguredSource): boolean {
    return this.isComplete && this.source === configured.source && this.content === servedContentOf(configured);
  }

  /** Every skill, whether or not a name leads to it. */
  *entries(): Generator<Entry> {
    for (const entry of this.owners.values()) if (!this.clashes.has(entry.ownName ?? entry.name)) yield entry;
    for (const rivals of this.clashes.values()) yield* rivals;
    yield* this.unnamed;
  }

  /** The skill that the source has in this folder now. */
  entryAt(path: string): Entry | undefined {
    this.#byPath ??= new Map([...this.entries()].map((entry) => [entry.current?.path ?? entry.path, entry]));
    return this.#byPath.get(path);
  }

  isDenied(entry: Entry): boolean {
    return this.denied.size > 0 && this.denied.has(addressOf(entry));
  }

  /** The plugin's skill that a spelling leads to. A clash with another source may have listed it under a suffix. */
  aliasOf(written: string): Entry | undefined {
    const aliased = this.aliases.get(written);
    if (aliased || this.aliases.size === 0 || !hasSuffix(written) || this.owners.has(written)) return aliased;
    const plainlyNamed = () => [...new Set(this.aliases.values())].filter(({ ownName }) => ownName === undefined);
    this.#bySuffixedName ??= new Map(plainlyNamed().map((entry) => [suffixedNameOf(entry, this), entry]));
    return this.#bySuffixedName.get(written);
  }

  /** Whether some name leads to it. */
  isNamed(entry: Entry): boolean {
    return ownerAndCopies(this, entry.name).includes(entry);
  }

  /** The skill as it would be served if a hold had not refused it. */
  withoutHold<Skill extends { skill: Entry }>(owner: Skill): Skill {
    const { version, current } = owner.skill;
    return version || !current ? owner : { ...owner, skill: plainEntryOf(current) };
  }

  /** Of a version that this index lists. */
  innerSkillsOf(version: ServedVersion): readonly InnerSkill[] {
    return this.#innerSkills.get(version) ?? [];
  }

  /** Whether a denial names the skill as a whole, or the revision of this version in any form that was handed out. */
  async denies(entry: Entry): Promise<boolean> {
    const denials = this.deny.denialsOf(refOf(entry), this);
    if (denials.length === 0) return false;
    if (this.deny.denies(refOf(entry), this)) return true;
    if (!entry.version) return false;
    const forms = await formsOf(entry.version, this.content, this.cache);
    const revisions = await Promise.all(forms.map((form) => this.cache.revisionOf(form)));
    const loaded = entry.without && (await this.cache.load(entry.version));
    if (loaded && !('refusals' in loaded)) revisions.push(withoutFolders(loaded, entry.without).revision);
    return denials.some(({ revision }) => revisions.includes(revision));
  }

  /** Whether a skill has this revision, now or in its history. */
  async hasHad(entry: Entry, revision: string): Promise<boolean> {
    const { content, cache } = this;
    return (
      content !== undefined &&
      (await firstOf(new RevisionSearch(revision, content, cache).ofSkill(entry))) !== undefined
    );
  }

  /**
   * Reads the skills that may be identical to one of another source, so that a view can tell without waiting. The
   * two are then one skill.
   */
  async compareWith(other: SourceIndex): Promise<void> {
    if (other.id === this.id) return;
    const [fewer, more] = this.owners.size < other.owners.size ? [this, other] : [other, this];
    for (const entry of fewer.owners.values()) {
      if (entry.plugin === undefined) continue;
      for (const rival of skillsCalled(more, entry.name))
        if (rival.plugin !== undefined && rival.plugin !== entry.plugin) await areIdentical(entry, rival, this.cache);
    }
  }

  async #applyDenials(): Promise<void> {
    const { cache } = this;
    const onFailure = () => void (this.isComplete = false);
    const named = [...this.owners.values(), ...[...this.copies.values()].flat()];
    for (const { version, past } of named) {
      if (!version?.innerSkills.length) continue;
      this.#innerSkills.set(version, await innerSkillsOf({ version, past }, this, cache, onFailure));
    }
    for (const entry of this.deny.denials.length > 0 ? named : []) {
      if (this.deny.denialsOf(entry, this).length === 0) continue;
      const inner = entry.version ? this.innerSkillsOf(entry.version).filter(({ isDenied }) => isDenied) : [];
      const served = inner.length > 0 ? relisted(entry, { without: inner.map(({ folder }) => folder) }) : entry;
      if ((await this.denies(served).catch(onFailure)) ?? true) this.denied.set(addressOf(entry), entry);
    }
    this.listed = [...this.owners.values()]
      .filter((entry): entry is ServedEntry => isServedEntry(entry) && !this.isDenied(entry))
      .sort(byName);
  }
}
