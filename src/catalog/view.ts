import { isServed, type FoundSkill, type ServedSkill } from '../skill/inspect.js';
import type { Source } from '../sources/source.js';
import type { Audience } from './audience.js';
import { byName, type SourceIndex } from './source-index.js';

/** A configured source, with its content once it has loaded. */
export interface Shelf {
  readonly source: Source;
  readonly optional: boolean;
  readonly unlisted: boolean;
  readonly index?: SourceIndex;
}

export interface Owner {
  skill: FoundSkill;
  source: Source;
  index: SourceIndex;
}

let lastViewId = 0;

/** A snapshot narrowed to one audience and, optionally, one source. Nothing outside it exists for its reader. */
export class View {
  /** Unique in this process, so that an answer can be cached under it. */
  readonly id = ++lastViewId;
  #listed: readonly ServedSkill[] | undefined;

  constructor(
    readonly shelves: readonly Shelf[],
    readonly audience: Audience,
    /** The source that the caller named, if any. */
    readonly source: string | undefined,
  ) {}

  /** The first source that has the name owns it, even if its skill is refused or denied. */
  owner(name: string): Owner | undefined {
    for (const { source, index } of this.shelves) {
      const skill = index?.owners.get(name);
      if (index && skill && this.audience.sees(source.id, name)) return { skill, source, index };
    }
    return undefined;
  }

  /** The skill of this name, if it is among `listed`. */
  listedAs(name: string): ServedSkill | undefined {
    const owner = this.owner(name);
    return owner && isServed(owner.skill) && !owner.index.denied.has(owner.skill) ? owner.skill : undefined;
  }

  /** Sorted by name. */
  get listed(): readonly ServedSkill[] {
    return (this.#listed ??= this.shelves
      .flatMap(({ index }) => index?.listed.filter((skill) => this.owner(skill.name)?.skill === skill) ?? [])
      .sort(byName));
  }
}
