import { readSkillName } from '../contract/names.js';
import { ownNameOf, type Scope, type SkillRef } from '../contract/scope.js';
import { placed, refusal } from '../skill/finding.js';
import type { Audience } from './names/audience.js';
import type { VersionCache } from './cache.js';
import { isServedEntry, refOf, relisted, type Entry, type ServedEntry } from './entry.js';
import { comparedVersionOf, ownerAndCopies, longNameOf, suffixedNameOf } from './names/naming.js';
import { byName, type SourceIndex } from './source-index.js';
import type { InnerSkill } from './versions/nested.js';

/** A skill, and the source that has it. */
export interface Owner {
  skill: Entry;
  index: SourceIndex;
}

/** What a scope takes from a snapshot. */
export interface ScopeFilter {
  readonly sources: readonly SourceIndex[];
  /** Of the skills that share a name the lowest wins, and -1 is outside the scope. */
  orderOf(skill: SkillRef): number;
}

const HELD_ELSEWHERE = refusal(
  'hold-unresolved',
  'The config holds this skill at a version from another plugin, which you may not see. Ask the operators to hold a newer one.',
);

const isListed = (owner: Owner | undefined): owner is Owner & { skill: ServedEntry } =>
  owner !== undefined && isServedEntry(owner.skill) && !owner.index.isDenied(owner.skill);

let lastViewId = 0;

/** A snapshot narrowed to one audience and one scope. Nothing outside it exists for its reader. */
export class View {
  /** Unique in this process, so that an answer can be cached under it. */
  readonly id = ++lastViewId;
  readonly sources: readonly SourceIndex[];
  readonly #memos = new Map<string, unknown>();

  constructor(
    private readonly filter: ScopeFilter,
    readonly audience: Audience,
    readonly scope: Scope,
    private readonly cache: VersionCache,
  ) {
    this.sources = filter.sources.filter(({ id }) => this.#isFromSource(id));
  }

  /** The sources in scope that have not loaded, so that their skills are lacking. */
  get missingSources(): string[] {
    return this.sources.flatMap(({ id, content }) => (content ? [] : id));
  }

  /** Sorted by name. */
  get listed(): readonly ServedEntry[] {
    return this.#owners().listed;
  }

  /** The owners that are refused or denied. */
  get unserved(): readonly Owner[] {
    return this.#owners().unserved;
  }

  /** The same scope for another audience, even if that one may see nothing in it. */
  for(audience: Audience): View {
    return new View(this.filter, audience, this.scope, this.cache);
  }

  /** Makes a value once, and keeps it as long as the view. A promise that rejects is not kept. */
  memo<Value>(key: string, make: () => Value): Value {
    if (!this.#memos.has(key)) {
      const value = make();
      this.#memos.set(key, value);
      if (value instanceof Promise) value.catch(() => this.#memos.delete(key));
    }
    return this.#memos.get(key) as Value;
  }

  /** Whether the rules and the scope have room for this skill, whichever skill holds its name. */
  admits(skill: SkillRef): boolean {
    return this.#isFromSource(skill.source) && this.#orderOf(refOf(skill)) !== -1;
  }

  /** Whether the scope has room for it, whoever asks. */
  covers(skill: SkillRef): boolean {
    return this.#isFromSource(skill.source) && this.filter.orderOf(refOf(skill)) !== -1;
  }

  /** Whether a change of one of these sources could change what the view holds. */
  dependsOn(sourceIds: Pick<ReadonlySet<string>, 'has'>): boolean {
    return this.filter.sources.some(({ id }) => sourceIds.has(id));
  }

  /** The skill that holds a listed name, even if it is refused or denied. */
  owner(name: string): Owner | undefined {
    const found = this.#resolve(name);
    return found?.skill.name === name ? found : undefined;
  }

  /** The skill of this name, if it is among `listed`. */
  listedAs(name: string): ServedEntry | undefined {
    const owner = this.owner(name);
    return isListed(owner) ? owner.skill : undefined;
  }

  /** The skill that a caller means by a listed name, `<plugin>:<name>` or `<plugin>-<name>`. */
  find(written: string): Owner | undefined {
    const found = this.#resolve(written);
    const { plugin, name } = (!found && readSkillName(written)) || {};
    if (plugin === undefined || name === undefined) return found;
    const bare = this.#resolve(name);
    const ofPlugin = this.#resolve(`${plugin}:${name}`) ?? (bare?.skill.plugin === plugin ? bare : undefined);
    if (ofPlugin || this.#plugins().has(plugin)) return ofPlugin;
    // Hosts put a prefix of their own before skills that belong to no plugin.
    return bare?.skill.plugin === undefined && !bare?.skill.isPluginUnknown ? bare : undefined;
  }

  /** The name that leads to this very skill within its source. A copy's listed name leads to the skill that it copies. */
  addressOf(skill: SkillRef): string {
    const owner = this.sources.find(({ id }) => id === skill.source)?.owners.get(skill.name);
    return owner && owner.plugin !== skill.plugin ? `${skill.plugin}:${skill.name}` : skill.name;
  }

  /** One of a source's skills as this view has it, whether or not another source shadows it. */
  entryOf({ skill, index }: Owner): Entry {
    const name = this.#longNameOf({ skill, index });
    return this.#narrowed(
      name ? relisted(skill, { name, ownName: ownNameOf(skill), nameInSource: skill.name }) : skill,
      index,
    );
  }

  /** The folders of the inner skills that are denied, or hidden from this audience. */
  withheldOf(inner: readonly InnerSkill[]): string[] | undefined {
    const withheld = inner.filter(({ isDenied, ref }) => isDenied || (ref && !this.audience.sees(ref)));
    return withheld.length > 0 ? withheld.map(({ folder }) => folder) : undefined;
  }

  #narrowed(entry: Entry, index: SourceIndex): Entry {
    if (!entry.version) return entry;
    if (entry.formerRefs?.every((ref) => !this.audience.sees(ref))) {
      const path = entry.current?.path ?? entry.name;
      const faults = entry.held ? placed([HELD_ELSEWHERE], { source: entry.source, path }) : entry.faults;
      return relisted(entry, { version: undefined, stale: undefined, path, faults });
    }
    const without = entry.version.innerSkills.length > 0 && this.withheldOf(index.innerSkillsOf(entry.version));
    return without ? relisted(entry, { without }) : entry;
  }

  #resolve(written: string): Owner | undefined {
    const claim = this.#claim(written);
    return claim && this.#isFromSource(claim.index.id) ? { skill: this.entryOf(claim), index: claim.index } : undefined;
  }

  /** The first source to have a skill that answers to this spelling has it. Only a collection's order comes before that. */
  #claim(written: string): Owner | undefined {
    let best: Owner | undefined;
    let bestOrder = Infinity;
    for (const index of this.filter.sources) {
      const aliased = index.aliasOf(written);
      if (!aliased && !index.owners.has(written)) continue;
      for (const skill of aliased ? [aliased] : ownerAndCopies(index, written)) {
        const order = this.#orderOf(skill);
        if (order === -1 || order >= bestOrder) continue;
        if (aliased && !this.#isChosen({ skill, index })) continue;
        [best, bestOrder] = [{ skill, index }, order];
      }
      if (bestOrder === 0) break;
    }
    return best;
  }

  /** A prefix reaches past an earlier source's skill of the same name, but not past what a collection chose. */
  #isChosen(owner: Owner): boolean {
    if (this.scope.collection === undefined) return true;
    const winner = this.#claim(owner.skill.name);
    return winner?.index === owner.index || this.#isOtherSkill(owner.skill, winner?.skill);
  }

  /** Two plugins' skills of one name are two skills, unless they are identical. In any other case one shadows the other. */
  #isOtherSkill(skill: Entry, rival: Entry | undefined): boolean {
    if (skill.plugin === undefined || rival?.plugin === undefined || rival.plugin === skill.plugin) return false;
    const [revision, other] = [skill, rival]
      .map(comparedVersionOf)
      .map((version) => version && this.cache.factsOf(version).revision);
    return revision === undefined || revision !== other;
  }

  /** Set for a plugin's skill whose name a plugin of an earlier source has. */
  #longNameOf({ skill, index }: Owner): string | undefined {
    if (skill.plugin === undefined || skill.ownName !== undefined || this.filter.sources.length === 1) return undefined;
    const winner = this.#claim(skill.name);
    if (winner?.index === index || !this.#isOtherSkill(skill, winner?.skill)) return undefined;
    return [longNameOf(skill, index), suffixedNameOf(skill, index)].find((name) => this.#claim(name)?.skill === skill);
  }

  #owners(): { listed: ServedEntry[]; unserved: Owner[] } {
    return this.memo('owners', () => {
      const contested = this.#contestedNames();
      const listed: ServedEntry[] = [];
      const unserved: Owner[] = [];
      const add = (owner: Owner) => (isListed(owner) ? listed.push(owner.skill) : unserved.push(owner));
      for (const index of this.sources) {
        for (const [name, first] of index.owners) {
          if (!contested.has(name) && !index.copies.has(name)) {
            if (this.#orderOf(first) !== -1) add({ skill: this.#narrowed(first, index), index });
            continue;
          }
          const winner = this.#claim(name);
          const isWinner = winner?.index === index;
          const skill = isWinner
            ? winner.skill
            : ownerAndCopies(index, name).find((each) => this.#orderOf(each) !== -1);
          if (skill && (isWinner || this.#longNameOf({ skill, index })))
            add({ skill: this.entryOf({ skill, index }), index });
        }
      }
      return { listed: listed.sort(byName), unserved };
    });
  }

  /** The spellings that several sources answer to. Asking every source about every name would take too long. */
  #contestedNames(): Set<string> {
    const [seen, contested] = [new Set<string>(), new Set<string>()];
    for (const { owners, aliases } of this.filter.sources.length > 1 ? this.filter.sources : [])
      for (const spellings of [owners.keys(), aliases.keys()])
        for (const spelling of spellings) (seen.has(spelling) ? contested : seen).add(spelling);
    return contested;
  }

  #plugins(): Set<string | undefined> {
    const visible = () =>
      this.sources.flatMap(({ aliases }) => [...aliases.values()].filter((skill) => this.admits(skill)));
    return this.memo('plugins', () => new Set(visible().map(({ plugin }) => plugin)));
  }

  #orderOf(skill: SkillRef): number {
    return this.audience.sees(skill) ? this.filter.orderOf(skill) : -1;
  }

  #isFromSource(id: string): boolean {
    return (this.scope.source ?? id) === id;
  }
}
