import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import { scopeOf } from '../../contract/scope.js';
import type { ComparisonModel, VersionRow } from '../model/skill.js';
import type { SkillQuery } from '../queries.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { changedFiles, changesOf, oneFile } from './changes.js';
import { versionTableOf, withVersion } from './versions.js';
import { loadAdditions } from './inventory.js';
import { paged } from './paging.js';

const FILES_ON_A_PAGE = 100;
// Each may start a git process.
const MAX_COMMITS_WITH_AUTHORS = 20;

/** The versions after the older of two, up to the newer. A revert can list a revision twice. */
function commitsBetween(versions: VersionRow[], from: string, to: string): VersionRow[] {
  const end = versions.findIndex(({ revision }) => revision === to);
  const later = versions.findIndex(({ revision }, index) => index >= end && revision === from);
  const start = later === -1 ? versions.findLastIndex(({ revision }) => revision === from) : later;
  if (start === -1 || end === -1) return [];
  return versions.slice(Math.min(start, end), Math.max(start, end)).map((row) => ({ ...row, isShown: false }));
}

async function withBranchAuthors(reader: Reader, name: string, rows: VersionRow[]): Promise<VersionRow[]> {
  const found: VersionRow[] = [];
  for (const row of rows.slice(0, MAX_COMMITS_WITH_AUTHORS))
    found.push({ ...row, branchAuthors: row.commit ? await reader.branchAuthors(name, row.commit) : [] });
  return [...found, ...rows.slice(found.length)];
}

export function loadComparison(visit: AdmittedVisit, name: string, query: SkillQuery): Promise<ComparisonModel> {
  const scope = scopeOf(query);
  const reader = readerOf(visit, scope);
  const urls = urlsOf(visit, scope);
  const versionOf = ({ revision }: SkillHandle) => ({ revision, url: urls.skill(name, { revision }) });
  const linkTo = (label: string, { revision, files }: SkillHandle, path: string) =>
    files.has(path) ? [{ label, url: urls.file(name, path, { revision }) }] : [];
  visit.audit.asked(name, query);

  async function compare(before: SkillHandle, after: SkillHandle): Promise<ComparisonModel> {
    const both = { from: before.revision, revision: after.revision };
    const pairs =
      query.file === undefined
        ? changedFiles(before, after)
        : [oneFile(before, after, query.file, query['renamed-from'])];
    const urlOf = (page: number) => urls.skill(name, { ...both, page });
    const { items, paging } = paged(pairs, { size: FILES_ON_A_PAGE, wanted: query.page, urlOf });
    const [files, history, additions] = await Promise.all([
      changesOf(items, before, after),
      versionTableOf(reader, name, after.revision, before.revision),
      loadAdditions(reader, urls, name, [before, after]),
    ]);
    visit.audit.served(after);
    return {
      title: `Changes to ${after.entry.name}`,
      skill: { label: after.entry.name, url: urls.skill(name) },
      from: versionOf(before),
      to: versionOf(after),
      choice: history.choice,
      commits: await withBranchAuthors(
        reader,
        name,
        commitsBetween(history.versions ?? [], before.revision, after.revision),
      ),
      additions,
      total: pairs.length - (items.length - files.length),
      allFilesUrl: query.file === undefined ? undefined : urls.skill(name, both),
      files: files.map((change) => ({
        ...change,
        links: [...linkTo('Before', before, change.formerPath ?? change.path), ...linkTo('After', after, change.path)],
        aloneUrl: urls.skill(name, { ...both, file: change.path, 'renamed-from': change.formerPath }),
      })),
      paging,
    };
  }

  return withVersion(reader, name, query.revision, (after) =>
    withVersion(reader, name, query.from, (before) => compare(before, after)),
  );
}
