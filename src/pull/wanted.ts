import { hash } from 'node:crypto';
import { pinnedVersionSchema } from '../client/disk/copy.js';
import type { SkillSummary } from '../contract/api.js';
import { CatalogError, hasCode, messageOf } from '../contract/errors.js';
import { isName } from '../contract/names.js';
import { scopeOf } from '../contract/scope.js';
import { isSameVersion, namesIn, sortedNames, type Lock, type Selection } from './lock.js';
import { asResult, forEachAtOnce, type RemoteCatalog } from './remote.js';
import {
  collision,
  emptyWanted,
  hasScope,
  isSameScope,
  Resolver,
  type Listed,
  type Offer,
  type Wanted,
} from './resolver.js';

/** A name from the server becomes a folder's, and the rest goes into the lock. */
function byName(entries: SkillSummary[]): Listed {
  const listed = new Map<string, Offer>();
  for (const { name, source, revision, path } of entries.filter((entry) => entry.revision !== undefined)) {
    const version = pinnedVersionSchema.safeParse({ source, revision }).data;
    if (!isName(name) || !version)
      throw new Error(`The server lists ${JSON.stringify(name)} with a name, source or revision that is not valid.`);
    if (!isSameVersion(listed.get(name) ?? version, version)) throw collision(name);
    listed.set(name, { ...version, path });
  }
  // Such a list is more likely a proxy's doing than the truth, and would empty the folder.
  if (entries.length > 0 && listed.size === 0) throw new Error('The server lists no skill with a revision.');
  return listed;
}

/** The selection with more names, which may lie outside its collection or source. */
function widened(selection: Selection, { names = [], ...scope }: Selection, listed: Listed): Selection {
  const isInside = (name: string) => (selection.names && !hasScope(selection)) || listed.has(name);
  const outside = names.filter((name) => !isInside(name) && (hasScope(selection) || hasScope(scope)));
  const added = sortedNames([...(selection.added ?? []), ...outside]);
  return {
    ...selection,
    names: selection.names && sortedNames([...selection.names, ...names.filter(isInside)]),
    added: added.length > 0 ? added : undefined,
  };
}

/** The same list and the same lock give the same fingerprint. */
export function fingerprintOf(listDigest: string | undefined, { selection, skills }: Lock): string | undefined {
  const versions = sortedNames(skills.keys()).map((name) => [
    name,
    skills.get(name)!.source,
    skills.get(name)!.revision,
  ]);
  return listDigest && hash('sha256', JSON.stringify([listDigest, namesIn(selection), scopeOf(selection), versions]));
}

export interface SelectionRequest {
  lock: Lock | undefined;
  selection: Selection;
  /** Names to select as well, and where to look for them. */
  addition?: Selection;
  /** That of the last pull. */
  fingerprint?: string;
}

async function resolveOnce(remote: RemoteCatalog, { lock, selection, addition, fingerprint }: SelectionRequest) {
  const { skills: entries, missingSources } = await remote.list(scopeOf(selection)).catch((error: unknown) => {
    // A collection whose skills are all refused or denied is not found either. Asking for the locked ones tells which.
    const isLocked = lock !== undefined && lock.skills.size > 0 && isSameScope(selection, lock.selection);
    if (!isLocked || !hasCode(error, 'collection_not_found')) throw error;
    return { skills: [], missingSources: new Set<string>() };
  });
  const needed = [selection.source, ...[...(lock?.skills.values() ?? [])].map(({ source }) => source)];
  const late = needed.find((source) => source !== undefined && missingSources.has(source));
  if (late !== undefined)
    throw new Error(`The server has not loaded the source "${late}", so its skills would be lost. Try again later.`);
  const listed = byName(entries);
  const listDigest = hash('sha256', JSON.stringify([...listed]));

  // Each name would cost a request, for its links.
  if (lock && selection.names && !addition && fingerprint === fingerprintOf(listDigest, { ...lock, selection })) {
    const skills = new Map([...listed].filter(([name]) => lock.skills.has(name)));
    return { wanted: { ...emptyWanted(selection), skills, listDigest }, isListStale: false };
  }

  const resolver = new Resolver(remote, listed, lock, addition ? widened(selection, addition, listed) : selection);
  const isChosen = addition && (hasScope(addition) || !hasScope(selection));
  await resolver.run(new Map(isChosen ? addition.names?.map((name) => [name, scopeOf(addition)]) : []));
  const { wanted, isListStale } = resolver;
  for (const { name } of selection.names ? [] : entries)
    if (!listed.has(name) && !wanted.skills.has(name) && !wanted.failures.has(name))
      wanted.warnings.push(`Left out ${name}, which the catalog lists but cannot serve. Its /diagnostics say why.`);
  for (const source of selection.names ? [] : missingSources)
    wanted.warnings.push(
      `The server has not loaded the source "${source}", so its skills are lacking. Pull again later.`,
    );
  const isAsListed = [...wanted.skills].every(
    ([name, offer]) => isSameVersion(listed.get(name), offer) && listed.get(name)!.path === offer.path,
  );
  return { wanted: isAsListed && wanted.failures.size === 0 ? { ...wanted, listDigest } : wanted, isListStale };
}

/** What a selection comes to today. */
export async function resolveSelection(remote: RemoteCatalog, request: SelectionRequest): Promise<Wanted> {
  const first = await resolveOnce(remote, request);
  const { wanted } = first.isListStale ? await resolveOnce(remote, request) : first;

  // A name that was typed just now and leads nowhere is not recorded, and costs no skill that is selected already.
  const { lock, selection, addition } = request;
  const asked = addition ?? selection;
  const isMistaken = (name: string) =>
    wanted.failures.has(name) && !lock?.skills.has(name) && !namesIn(lock?.selection).includes(name);
  const mistaken = new Map(asked.names?.filter(isMistaken).map((name) => [name, wanted.failures.get(name)!]));
  if (mistaken.size === 0) return wanted;
  const rest = { ...scopeOf(asked), names: asked.names!.filter((name) => !mistaken.has(name)) };
  if (rest.names.length === 0) throw [...mistaken.values()][0]!;
  const again = await resolveSelection(
    remote,
    lock ? { lock, selection: lock.selection, addition: rest } : { lock, selection: rest },
  );
  return { ...again, failures: new Map([...again.failures, ...mistaken]) };
}

/** The locked versions, less those that the catalog says are denied. If it cannot be asked, none is. */
export async function resolveLock(remote: RemoteCatalog, lock: Lock): Promise<Wanted> {
  const wanted = { ...emptyWanted(lock.selection), skills: new Map<string, Offer>(lock.skills) };
  try {
    await remote.ping();
    const listed = byName((await remote.list({})).skills);
    await forEachAtOnce(lock.skills, async ([name, locked]) => {
      const entry = listed.get(name);
      const answer =
        entry && isSameVersion(entry, locked) ? entry : await remote.manifest(name, locked).catch(asResult);
      if (hasCode(answer, 'skill_denied')) {
        wanted.skills.delete(name);
        wanted.failures.set(name, answer);
      } else if (!(answer instanceof CatalogError)) {
        wanted.skills.set(name, { ...locked, path: locked.path ?? answer.path });
      }
    });
  } catch (error) {
    if (error instanceof Error && error.name === 'AbortError') throw error;
    wanted.warnings.push(`Could not ask whether a locked skill is denied. ${messageOf(error)}`);
  }
  return wanted;
}
