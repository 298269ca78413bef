import { CatalogError } from '../../contract/errors.js';
import { readSkillName, REVISION_PATTERN } from '../../contract/names.js';
import type { Pin } from '../../contract/reader.js';
import type { Scope } from '../../contract/scope.js';
import { within } from '../../runtime/deadline.js';
import { withoutFolders } from '../../skill/files/load.js';
import { ChangedError, UnreadableError } from '../../skill/tree.js';
import type { VersionCache } from '../cache.js';
import { CATCH_UP_MS } from './catch-up.js';
import { isServedEntry, refOf } from '../entry.js';
import { denied, outOfReach, refused, skillNotFound, stillLoading } from '../errors.js';
import { SkillHandle } from '../handle.js';
import { Outdated } from './retry.js';
import type { SourceIndex } from '../source-index.js';
import type { Owner, View } from '../view.js';
import { findPinned } from './pins.js';

/** Every pin that the catalog hands out names its source. One that does not is not worth more fetches than this. */
const MAX_FETCHES_FOR_PIN = 8;

/** The part of a reader that it takes to get from a name to a handle. */
interface NameLookup {
  view(scope: Scope): View;
  find(name: string, scope: Scope): Owner | undefined;
  refresh(): Promise<void>;
  catchUp<Found>(look: () => Promise<Found | undefined>, sources: readonly SourceIndex[]): Promise<Found | undefined>;
}

export function ownerOf(name: string, scope: Scope, reader: NameLookup): Owner {
  const owner = reader.find(name, scope);
  if (!owner) throw skillNotFound(name, reader.view(scope));
  return owner;
}

/** Turns a failed read of a skill into a fresh look at its source, and throws what makes `retryOnChange` start over. */
export async function recover(error: unknown, { skill, index: { source } }: Owner, reader: NameLookup): Promise<never> {
  const version = skill.current ?? skill.version;
  if (!version || !(error instanceof ChangedError || error instanceof UnreadableError)) throw error;
  const recheck = source.recheck(version).then(() => source.error === null);
  const isMended = await within(CATCH_UP_MS, recheck);
  if (isMended) await reader.refresh();
  throw outOfReach(skill.name, error, isMended ? Outdated : CatalogError);
}

/** Reads the version of an entry. Throws if it is denied or refused. */
export async function load(owner: Owner, reader: NameLookup, cache: VersionCache): Promise<SkillHandle> {
  const { skill, index } = owner;
  const onFailure = (error: unknown) => recover(error, owner, reader);
  if (index.deny.denies(refOf(skill), index)) throw denied(skill.name);
  if (!isServedEntry(skill)) throw refused(skill.name, skill.faults);
  try {
    const loaded = await cache.load(skill.version);
    if ('refusals' in loaded) {
      const error = refused(skill.name, loaded.refusals);
      if (!(await index.source.replaceRefused?.(skill.version, loaded.refusals))) throw error;
      await reader.refresh();
      throw new Outdated(error.code, error.message, error);
    }
    if (index.deny.denials.length > 0 && (await index.denies(skill))) throw denied(skill.name);
    return new SkillHandle(skill, skill.without ? withoutFolders(loaded, skill.without) : loaded, cache, onFailure);
  } catch (error) {
    return onFailure(error);
  }
}

async function findKnownPin(name: string, revision: string, scope: Scope, reader: NameLookup, cache: VersionCache) {
  const owner = reader.find(name, scope);
  if (owner?.index.deny.denies(refOf(owner.skill), owner.index, revision)) throw denied(owner.skill.name);
  try {
    return await findPinned(name, revision, owner, reader.view(scope), cache);
  } catch (error) {
    if (owner) return recover(error, owner, reader);
    throw error instanceof ChangedError ? outOfReach(name, error) : error;
  }
}

/** The entry that a name and a pin lead to. A pin that is not known here may be another replica's, so it causes a fetch. */
export async function resolve(name: string, pin: Pin, reader: NameLookup, cache: VersionCache): Promise<Owner> {
  const { revision } = pin;
  if (revision === undefined) return ownerOf(name, pin, reader);
  if (!REVISION_PATTERN.test(revision))
    throw new CatalogError('invalid_request', 'revision: must be 64 lower-case hex digits');
  const look = () => findKnownPin(name, revision, pin, reader, cache);
  const known = await look();
  if (known) return known;

  const view = reader.view(pin);
  const [owner, wanted] = [view.find(name), readSkillName(name)];
  const lagging = view.sources.filter(({ source }) => source.canLag);
  if (!wanted || (!owner && lagging.length === 0)) throw skillNotFound(name, view);
  const sources = owner ? [owner.index] : lagging.filter(({ id }) => view.admits({ source: id, ...wanted }));
  const fetched = sources.length <= MAX_FETCHES_FOR_PIN && (await reader.catchUp(look, sources));
  if (fetched) return fetched;
  const message = `No skill named "${name}" has this revision. Activate the skill again to get its current one.`;
  throw (!owner && stillLoading(reader.view(pin))) || new CatalogError('revision_not_found', message);
}
