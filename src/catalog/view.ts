import { readSkillName } from '../contract/names.js';
import type { Scope, SkillRef } from '../contract/scope.js';
import { isServed, type FoundSkill, type ServedSkill } from '../skill/inspect.js';
import { standingOf } from '../skill/precedence.js';
import type { Source } from '../sources/source.js';
import type { Audience } from './audience.js';
import { holdersOf } from './naming.js';
import { byName, type SourceIndex } from './source-index.js';

/** A configured source, with its content once it has loaded. */
export interface Shelf {
  readonly source: Source;
  readonly optional: boolean;
  readonly unlisted: boolean;
  readonly keepDeletedDays: number;
  readonly index?: SourceIndex;
}

export interface Owner {
  skill: FoundSkill;
  source: Source;
  index: SourceIndex;
  /** The skill is gone from its source, and is served only until `keepDeletedDays` have passed. */
  isDeleted?: true;
}

/** What a scope takes from a snapshot. */
export interface Selection {
  readonly shelves: readonly Shelf[];
  /** Of the skills that share a name the lowest wins, and -1 is outside the scope. */
  placeOf(skill: SkillRef): number;
}

interface Claim extends Owner {
  /** The lowest wins, and among equals the earliest source. */
  rank: number;
}

// Above any standing, so that a collection's order comes first.
const PLACE_WEIGHT = 1000;

const isListed = (owner: Owner | undefined): owner is Owner & { skill: ServedSkill } =>
  owner !== undefined && isServed(owner.skill) && !owner.index.denied.has(owner.skill.name);

let lastViewId = 0;

/** A snapshot narrowed to one audience and one scope. Nothing outside it exists for its reader. */
export class View {
  /** Unique in this process, so that an answer can be cached under it. */
  readonly id = ++lastViewId;
  readonly shelves: readonly Shelf[];
  #listed: readonly ServedSkill[] | undefined;
  #unserved: readonly Owner[] | undefined;
  #plugins: Set<string | undefined> | undefined;

  constructor(
    private readonly selection: Selection,
    readonly audience: Audience,
    readonly scope: Scope,
  ) {
    this.shelves = selection.shelves.filter(({ source }) => this.#isFromSource(source.id));
  }

  /** Whether the rules and the scope have room for this skill, whichever skill holds its name. */
  admits(skill: SkillRef): boolean {
    return this.#isFromSource(skill.source) && this.audience.sees(skill) && this.selection.placeOf(skill) !== -1;
  }

  /** Whether a change of this source could change what the view holds. */
  dependsOn(sourceId: string): boolean {
    return this.selection.shelves.some(({ source }) => source.id === sourceId);
  }

  /** The skill that holds a listed name, even if it is refused or denied. */
  owner(name: string): Owner | undefined {
    let best: Claim | undefined;
    for (const shelf of this.selection.shelves) {
      const claim = this.#claim(shelf, name);
      if (claim && (!best || claim.rank < best.rank)) best = claim;
      if (best?.rank === 0) break;
    }
    return best && this.#isFromSource(best.source.id) ? best : undefined;
  }

  /** The skill that a caller means by a listed name, `<plugin>:<name>` or `<plugin>-<name>`. */
  find(written: string): Owner | undefined {
    const found = this.owner(written) ?? this.#byAlias(written);
    const { plugin, name } = (!found && readSkillName(written)) || {};
    if (plugin === undefined || name === undefined) return found;
    const ofPlugin = this.#byAlias(`${plugin}:${name}`);
    if (ofPlugin || this.#hasPlugin(plugin)) return ofPlugin;
    // Hosts put a prefix of their own before skills that belong to no plugin.
    const bare = this.owner(name);
    return bare?.skill.plugin === undefined ? bare : undefined;
  }

  /** The name that leads to this very skill within its source. A copy's listed name leads to the skill that it copies. */
  addressOf(skill: FoundSkill): string {
    const { index } =
      (skill.plugin !== undefined && this.shelves.find(({ source }) => source.id === skill.source)) || {};
    return index?.copies.get(skill.name)?.includes(skill) ? `${skill.plugin}:${skill.name}` : skill.name;
  }

  /** The skill of this name, if it is among `listed`. */
  listedAs(name: string): ServedSkill | undefined {
    const owner = this.owner(name);
    return isListed(owner) ? owner.skill : undefined;
  }

  /** Sorted by name. */
  get listed(): readonly ServedSkill[] {
    if (!this.#listed) this.#sortOut();
    return this.#listed!;
  }

  /** The owners that are refused or denied. */
  get unserved(): readonly Owner[] {
    if (!this.#unserved) this.#sortOut();
    return this.#unserved!;
  }

  /** Most names have one holder, whose source has it in order already. Only the others are settled one by one. */
  #sortOut(): void {
    const seen: ServedSkill[] = [];
    const contested = new Set<string>();
    for (const { index } of this.selection.shelves) {
      if (!index) continue;
      for (const skill of index.listed)
        if (this.audience.sees(skill) && this.selection.placeOf(skill) !== -1) seen.push(skill);
      for (const name of index.copies.keys()) contested.add(name);
      if (index.owners.size === index.listed.length) continue;
      for (const skill of index.owners.values())
        if (!isServed(skill) || index.denied.has(skill.name)) contested.add(skill.name);
    }
    if (this.selection.shelves.length > 1) {
      seen.sort(byName);
      for (let at = 1; at < seen.length; at++) if (seen[at]!.name === seen[at - 1]!.name) contested.add(seen[at]!.name);
    }

    const owners = [...contested].flatMap((name) => this.owner(name) ?? []);
    const isAllListed = contested.size === 0 && this.shelves.length === this.selection.shelves.length;
    const listed = isAllListed
      ? seen
      : seen.filter(({ name, source }) => !contested.has(name) && this.#isFromSource(source));
    const winners = owners.filter(isListed).map(({ skill }) => skill);
    this.#listed = winners.length === 0 ? listed : listed.concat(winners).sort(byName);
    this.#unserved = owners.filter((owner) => !isListed(owner));
  }

  #claim({ source, index }: Shelf, name: string): Claim | undefined {
    if (!index?.owners.has(name)) return undefined;
    let best: Claim | undefined;
    for (const skill of holdersOf(index, name)) {
      const place = this.audience.sees(skill) ? this.selection.placeOf(skill) : -1;
      if (place === -1) continue;
      // A name that was made up for a plugin's skill gives way to one that an author chose.
      const standing = skill.ownName === undefined ? standingOf(skill.origin ?? skill) : PLACE_WEIGHT - 1;
      const rank = place * PLACE_WEIGHT + standing;
      if (!best || rank < best.rank) best = { skill, source, index, rank };
    }
    return best;
  }

  #byAlias(alias: string): Owner | undefined {
    let best: Claim | undefined;
    for (const { source, index } of this.shelves) {
      const target = index?.aliases.get(alias);
      const skill = index && target && holdersOf(index, target.name).find(({ plugin }) => plugin === target.plugin);
      if (!skill || !this.admits(skill)) continue;
      // A prefix reaches past an earlier source's skill of the same name, but not past what a collection chose.
      if (this.scope.collection !== undefined && this.owner(skill.name)?.source !== source) continue;
      const rank = this.selection.placeOf(skill);
      if (!best || rank < best.rank) best = { skill, source, index, rank };
    }
    return best;
  }

  #hasPlugin(plugin: string): boolean {
    this.#plugins ??= new Set(
      this.shelves.flatMap(({ index }) =>
        [...(index?.aliases.values() ?? [])]
          .flatMap(({ name }) => holdersOf(index!, name))
          .filter((skill) => this.admits(skill))
          .map((skill) => skill.plugin),
      ),
    );
    return this.#plugins.has(plugin);
  }

  #isFromSource(id: string): boolean {
    return (this.scope.source ?? id) === id;
  }
}
