import type { Reader } from '../../catalog/reader.js';
import type { Version } from '../../contract/api.js';
import { within } from '../../runtime/deadline.js';
import type { CompareChoice, VersionTable, Superseded } from '../model/skill.js';
import { PageUrls } from '../urls.js';
import type { SkillHandle } from '../../catalog/handle.js';
import { CatalogError, hasCode } from '../../contract/errors.js';
import { REVISION_PATTERN } from '../../contract/names.js';

const HISTORY_WAIT_MS = 3000;

/** A pin can outlive its skill, or the version that agents get, and its page then has no history. */
function noneIfGone(error: unknown): Version[] {
  if (hasCode(error, 'skill_not_found') || hasCode(error, 'skill_invalid') || hasCode(error, 'skill_denied')) return [];
  throw error;
}

/** `shown` is the revision on the page, and `from` the one that it is compared with. */
export async function versionTableOf(
  reader: Reader,
  name: string,
  shown: string,
  from?: string,
): Promise<VersionTable> {
  const versions = await within(HISTORY_WAIT_MS, reader.versions(name).catch(noneIfGone));
  if (!versions) return { versions, choice: undefined };
  const urls = new PageUrls(reader.baseUrl, reader.scope);
  // After a revert two commits have one revision. The newer stands for it.
  const placeOf = (wanted: string) => versions.findIndex(({ revision }) => revision === wanted);
  const distinct = versions.filter(({ revision }, index) => placeOf(revision) === index);

  const rows = versions.map((version, index) => {
    const { revision } = version;
    const before = versions[index + 1]?.revision;
    return {
      ...version,
      url: urls.skill(name, { revision }),
      changesUrl: before && before !== revision ? urls.skill(name, { revision, from: before }) : undefined,
      isShown: index === placeOf(shown),
      isRestored: index !== placeOf(revision),
    };
  });
  const choice: CompareChoice = {
    action: urls.within({}).skill(name),
    scope: reader.scope,
    versions: distinct,
    from: from ?? versions[placeOf(shown) + 1]?.revision ?? shown,
    to: shown,
  };
  return { versions: rows, choice: distinct.length > 1 ? choice : undefined };
}

/** The list of versions has no denied one, so such a revision is neither reached nor a cause of doubt. */
async function inFull(reader: Reader, name: string, start: string): Promise<string> {
  const revisions = new Set((await reader.versions(name)).map(({ revision }) => revision));
  const matches = [...revisions].filter((revision) => revision.startsWith(start));
  if (matches.length > 1)
    throw new CatalogError('invalid_request', `Several revisions start with ${start}.`, { suggestions: matches });
  if (matches.length === 0) throw new CatalogError('revision_not_found', `No revision starts with ${start}.`);
  return matches[0]!;
}

/** `reader.withSkill` for a revision as the pages print it: whole, or only its start. */
export async function withVersion<Result>(
  reader: Reader,
  name: string,
  revision: string | undefined,
  work: (skill: SkillHandle) => Promise<Result>,
): Promise<Result> {
  const isShort = revision !== undefined && !REVISION_PATTERN.test(revision);
  return reader.withSkill(name, { revision: isShort ? await inFull(reader, name, revision) : revision }, work);
}

/** Undefined if `skill` is the version that agents get for `name`. */
export function supersededOf(
  reader: Reader,
  name: string,
  skill: SkillHandle,
  currentUrl: string,
): Superseded | undefined {
  const view = reader.view();
  const current = view.find(name);
  if (current?.skill.version?.key === skill.entry.version.key) return undefined;
  const isOffered = current && !view.unserved.some(({ skill }) => skill.key === current.skill.key);
  return { isByHold: current?.skill.held === true, currentUrl: isOffered ? currentUrl : undefined };
}
