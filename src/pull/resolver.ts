import type { PlacedVersion } from '../client/disk/copy.js';
import { findLinked } from '../client/download.js';
import type { Activation } from '../contract/api.js';
import { CatalogError, hasCode, messageOf } from '../contract/errors.js';
import { scopeOf, type Scope } from '../contract/scope.js';
import { isSameVersion, namesIn, type Lock, type Selection } from './lock.js';
import { asResult, forEachAtOnce, type RemoteCatalog } from './remote.js';

/** A version that the folder is to hold. Its `path` in the source is given in either layout, where it is known. */
export type Offer = Pick<PlacedVersion, 'source' | 'revision' | 'path'> &
  Partial<Pick<Activation, 'plugin' | 'linkedSkills'>>;

/** What a selection comes to. */
export interface Wanted {
  selection: Selection;
  skills: Map<string, Offer>;
  /** Why a skill that is selected cannot be had. Each makes the pull exit 1. */
  failures: Map<string, CatalogError>;
  /** The skills among those that were selected by name. */
  named: Set<string>;
  /** For a skill that was not selected, the one that links to it. */
  linkedFrom: Map<string, string>;
  warnings: string[];
  /** Of the list, if nothing but the list decided. While it stays the same, so does all that it decided. */
  listDigest?: string;
}

export type Listed = ReadonlyMap<string, Offer>;

export const hasScope = ({ source, collection }: Scope) => (source ?? collection) !== undefined;
export const isSameScope = (a: Scope, b: Scope) => a.source === b.source && a.collection === b.collection;
const isUnservable = ({ code }: CatalogError) => code === 'skill_invalid' || code === 'skill_denied';
const offerOf = ({ source, revision, path, plugin, linkedSkills }: Activation): Offer => ({
  source,
  revision,
  path,
  plugin,
  linkedSkills,
});

export function emptyWanted(selection: Selection): Wanted {
  return { selection, skills: new Map(), failures: new Map(), named: new Set(), linkedFrom: new Map(), warnings: [] };
}

export const collision = (name: string) => new Error(`Two different skills would collide in the folder "${name}".`);

/**
 * Works out a selection against one list. The list alone is believed only where it agrees with the lock. For any other
 * locked skill its own source is asked, by a request that a replica answers only once it has caught up with the lock.
 */
export class Resolver {
  readonly wanted: Wanted;
  /** An answer was newer than the list. */
  isListStale = false;
  readonly #locked: Lock['skills'];
  /** The skills whose links are to be followed, each with its scope. */
  readonly #linking: [name: string, Scope][] = [];
  #isAnyKept = false;

  constructor(
    private readonly remote: RemoteCatalog,
    private readonly listed: Listed,
    private readonly lock: Lock | undefined,
    selection: Selection,
  ) {
    this.wanted = emptyWanted(selection);
    this.#locked = lock?.skills ?? new Map();
  }

  /** `chosen` has the scopes that were given just now with `--add`. */
  async run(chosen: ReadonlyMap<string, Scope>): Promise<void> {
    const { selection } = this.wanted;
    const scope = scopeOf(selection);
    const isRescoped = this.lock !== undefined && !isSameScope(scope, this.lock.selection);
    // Only a source or a collection that the user names anew may take a name from the lock's source.
    const maySwitch = isRescoped && hasScope(scope);
    const scopes = new Map<string, Scope>([
      ...(selection.added ?? []).map((name) => [name, {}] as const),
      ...(selection.names ?? []).map((name) => [name, scope] as const),
      ...chosen,
    ]);
    await forEachAtOnce(scopes, ([name, within]) =>
      this.#takeNamed(name, within, maySwitch || hasScope(chosen.get(name) ?? {})),
    );

    if (!selection.names)
      await forEachAtOnce(this.#open(this.listed.keys()), (name) =>
        this.#take(name, scope, this.listed.get(name), maySwitch),
      );
    this.#dropSecondCopies();
    await this.#followLinks();

    // A locked skill that the list lacks may be refused, denied, or too new for this replica.
    const isNarrowed = selection.names !== undefined && (isRescoped || !this.#coversLockedNames());
    if (isNarrowed) return;
    await forEachAtOnce(this.#open(this.#locked.keys()), async (name) => {
      if (this.listed.has(name)) return;
      const source = scope.source ?? this.#locked.get(name)!.source;
      const answer = await this.#askLockedSource(name, name, isRescoped ? scope : { ...scope, source });
      if (!(answer instanceof CatalogError)) {
        if (!selection.names && !this.#isRenamed(name, answer)) this.#accept(name, offerOf(answer));
      } else if (isUnservable(answer)) {
        await this.#fail(name, answer);
      }
    });
    // What a skill that cannot be had links to is not known, so all that may be stays.
    if (selection.names && (this.#isAnyKept || this.wanted.failures.size > 0)) {
      const others = this.#open(this.#locked.keys()).filter((name) => this.listed.has(name));
      await forEachAtOnce(others, (name) => this.#take(name, scope, this.listed.get(name), false));
    }
  }

  #open(names: Iterable<string>): string[] {
    return [...names].filter((name) => !this.wanted.skills.has(name) && !this.wanted.failures.has(name));
  }

  /** A skill that is kept under its locked name is not installed again under the one that the catalog now lists. */
  #dropSecondCopies(): void {
    const { skills, named } = this.wanted;
    const placeOf = ({ source, path }: Offer) => `${source}/${path}`;
    const kept = new Set([...skills].flatMap(([name, offer]) => (this.#locked.has(name) ? placeOf(offer) : [])));
    for (const [name, offer] of skills)
      if (!this.#locked.has(name) && !named.has(name) && kept.has(placeOf(offer))) skills.delete(name);
  }

  /** The locked skill, if another plugin of its source has taken its name. */
  async #displacedBy(name: string, answer: Activation): Promise<Activation | undefined> {
    const locked = this.#locked.get(name)!;
    if (!answer.sameName || isSameVersion(locked, answer)) return undefined;
    const pinned = await this.remote.manifest(name, locked).catch(asResult);
    const written = pinned instanceof CatalogError ? '' : `${pinned.plugin}:${name}`;
    if (!answer.sameName.includes(written)) return undefined;
    const rival = answer.plugin === undefined ? 'another skill' : `${answer.plugin}:${name}`;
    const howToSwitch = `To switch, pull with: --add ${name} --source ${locked.source}`;
    this.wanted.warnings.push(`Kept ${name} as ${written}, though ${rival} has that name. ${howToSwitch}`);
    return this.remote.find(written, { source: locked.source }, locked.revision);
  }

  #coversLockedNames(): boolean {
    const names = namesIn(this.wanted.selection);
    return (
      this.lock?.selection.names !== undefined && namesIn(this.lock.selection).every((name) => names.includes(name))
    );
  }

  /** A name that a skill has lost may still lead to it. */
  #isRenamed(name: string, { name: now, source, path }: Activation): boolean {
    return now !== name && [...this.listed.values()].some((entry) => entry.source === source && entry.path === path);
  }

  async #takeNamed(written: string, scope: Scope, maySwitch: boolean): Promise<void> {
    const found = await this.remote.find(written, scope).catch(asResult);
    const isFailure = found instanceof CatalogError;
    const spellings = [written, written.replace(':', '-'), written.slice(written.indexOf(':') + 1)];
    const name = isFailure ? (spellings.find((each) => this.#locked.has(each)) ?? written) : found.name;
    this.wanted.named.add(name);
    if (isFailure && (!this.#locked.has(name) || (maySwitch && found.code === 'skill_not_found')))
      return void this.wanted.failures.set(name, found);
    await this.#take(name, scope, isFailure ? undefined : offerOf(found), maySwitch, written);
    this.#linking.push([name, scope]);
  }

  async #followLinks(): Promise<void> {
    this.#linking.sort(([a], [b]) => (a < b ? -1 : 1));
    for (const [name, scope] of this.#linking) {
      const from = this.wanted.skills.get(name);
      for (const linked of from?.linkedSkills ?? []) {
        const taken = this.wanted.skills.get(linked)?.source;
        if (taken !== undefined && taken !== from!.source)
          this.wanted.warnings.push(`${name} links to ${linked} of ${from!.source}, but ${taken} has that name here.`);
        if (taken !== undefined || this.wanted.failures.has(linked)) continue;
        const found = await findLinked((...args) => this.remote.find(...args), linked, from!, scope).catch(asResult);
        this.wanted.linkedFrom.set(linked, name);
        if (found instanceof CatalogError) await this.#fail(linked, found);
        else await this.#take(linked, scope, offerOf(found), true);
        this.#linking.push([linked, scope]);
      }
    }
  }

  /** Settles one name, for which the catalog may have made an offer. */
  async #take(name: string, scope: Scope, offer: Offer | undefined, maySwitch: boolean, written = name): Promise<void> {
    const locked = this.#locked.get(name);
    const isOfOtherSource = offer !== undefined && offer.source !== locked?.source;
    if (!locked || (offer && isSameVersion(locked, offer)) || (isOfOtherSource && maySwitch))
      return this.#accept(name, offer!);

    // A collection knows only the skill that it chose for a name.
    const collection = isOfOtherSource ? undefined : scope.collection;
    const answer = await this.#askLockedSource(name, written, { collection, source: locked.source });
    const isGone = hasCode(answer, 'skill_not_found') || hasCode(answer, 'source_not_found');
    if (isOfOtherSource && isGone) return this.#accept(name, offer);
    if (isOfOtherSource) {
      const howToSwitch = `To switch, pull with: --add ${name} --source ${offer.source}`;
      this.wanted.warnings.push(
        `Kept ${name} from ${locked.source}, though ${offer.source} has that name. ${howToSwitch}`,
      );
    }
    if (answer instanceof CatalogError) {
      if (isGone && offer) this.isListStale = true;
      if (!isGone || this.wanted.named.has(name)) await this.#fail(name, answer);
    } else {
      if (!isOfOtherSource && offer && !isSameVersion(offer, answer)) this.isListStale = true;
      const own = (maySwitch || written !== name ? undefined : await this.#displacedBy(name, answer)) ?? answer;
      this.#accept(name, offer && isSameVersion(offer, own) ? offer : offerOf(own));
    }
  }

  #askLockedSource(name: string, written: string, scope: Scope): Promise<Activation | CatalogError> {
    return this.remote.find(written, scope, this.#locked.get(name)!.revision).catch(asResult);
  }

  #accept(name: string, offer: Offer): void {
    const taken = this.wanted.skills.get(name);
    if (!isSameVersion(taken ?? offer, offer)) throw collision(name);
    // Identical skills of several plugins share a name, and the order of the answers must not choose among them.
    if (!taken || String(offer.path) < String(taken.path)) this.wanted.skills.set(name, offer);
  }

  /** Where only today's version is refused or denied, which someone will mend, the locked one stays. */
  async #fail(name: string, error: CatalogError): Promise<void> {
    const locked = this.#locked.get(name);
    const pinned = locked && (await this.remote.manifest(name, locked).catch(asResult));
    if (hasCode(pinned, 'skill_denied')) return void this.wanted.failures.set(name, pinned);
    if (!locked || !isUnservable(error)) return void this.wanted.failures.set(name, error);
    this.#isAnyKept = true;
    this.wanted.warnings.push(`Kept ${name} as it is locked. ${messageOf(error.cause)}`);
    this.#accept(name, locked);
  }
}
