import type { Reader } from '../../catalog/reader.js';
import { byteOrder } from '../../contract/names.js';
import type { ServedCommit, Commits } from './commits.js';
import type { RepositorySkill } from './contents.js';
import type { UploadRequest } from './wire.js';

// A client offers its newest commits first.
const MAX_HAVES = 32;
const MAX_MIXES = 16;

/** The lists of skills that take each source from any of these commits. None if there are too many to try. */
function mixesOf(commits: readonly ServedCommit[]): RepositorySkill[][] {
  let mixes: RepositorySkill[][] = [[]];
  for (const id of new Set(commits.flatMap(({ skills }) => skills.map(({ source }) => source)))) {
    const states = commits.map(({ skills }) => skills.filter(({ source }) => source === id));
    const distinct = new Map(
      states.map((skills) => [skills.map(({ name, revision }) => name + revision).join(), skills]),
    );
    mixes = mixes.flatMap((mix) => [...distinct.values()].map((skills) => mix.concat(skills)));
    if (mixes.length > MAX_MIXES) return [];
  }
  return mixes
    .filter((mix) => new Set(mix.map(({ name }) => name)).size === mix.length)
    .map((mix) => mix.sort((a, b) => byteOrder(a.name, b.name)));
}

/**
 * Looks for a commit that another replica has offered. That one may be behind this one, ahead of it, or both, since
 * each source's webhook reaches only one. It never hears of a failed clone, and would offer the same to every retry.
 */
async function findOffered(id: string, reader: Reader, commits: Commits): Promise<ServedCommit | undefined> {
  const states = new Map<string, ServedCommit>();
  const look = async (at: Reader | undefined) => {
    const commit = at && (await commits.current(at));
    if (!commit || states.has(commit.id)) return undefined;
    states.set(commit.id, commit);
    for (const mix of mixesOf([...states.values()])) if ((await commits.add(mix, reader)).id === id) break;
    return commits.recent(id, reader);
  };
  return (
    (await look(reader)) ?? (await look(reader.earlier()).catch(() => undefined)) ?? reader.catchUp(() => look(reader))
  );
}

/** All that git is shown to answer one request. The reader may have both. */
export interface Negotiated {
  sent: ServedCommit;
  /** One that the client has, so that git can leave out what has not changed since. */
  base: ServedCommit | undefined;
}

/** A clone takes several requests. The skills may change between them, and each may reach another replica. */
export async function negotiate(
  { wants: [want], haves }: UploadRequest,
  reader: Reader,
  commits: Commits,
): Promise<Negotiated> {
  let sent = await commits.current(reader);
  if (want !== undefined && want !== sent.id)
    sent =
      (await commits.recent(want, reader)) ??
      (await findOffered(want, reader, commits)) ??
      (await commits.current(reader));
  let base: ServedCommit | undefined;
  if (!haves.includes(sent.id)) for (const id of haves.slice(0, MAX_HAVES)) base ??= await commits.recent(id, reader);
  return { sent, base };
}
