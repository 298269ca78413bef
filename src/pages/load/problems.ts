import { scopeOf } from '../../contract/scope.js';
import { STATES, type ProblemsModel } from '../model/problems.js';
import type { ProblemsQuery } from '../queries.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { foldersOf } from './folders.js';
import { paged } from './paging.js';
import { scopeChoiceOf } from './scopes.js';
import { sourceRows } from './sources.js';
import { problemOf } from './folder-problems.js';

const PAGE_SIZE = 50;

export async function loadProblems(visit: AdmittedVisit, query: ProblemsQuery): Promise<ProblemsModel> {
  const scope = scopeOf(query);
  visit.audit.scoped(scope);
  const folders = foldersOf(readerOf(visit, scope));
  const urlOf = (page: number) => urlsOf(visit, scope).problems({ page });
  const { items, paging } = paged(folders, { size: PAGE_SIZE, wanted: query.page, urlOf });
  const withProblems = new Set(foldersOf(readerOf(visit)).map(({ source }) => source));
  const counts = STATES.map((state) => ({ state, count: folders.filter((folder) => folder.state === state).length }));

  return {
    title: 'Problems',
    tab: 'Problems',
    scope,
    choice: await scopeChoiceOf(readerOf(visit), scope, urlsOf(visit).problems(), (source) => withProblems.has(source)),
    sources: sourceRows(visit, scope),
    counts: counts.filter(({ count }) => count > 0),
    problems: await Promise.all(items.map((folder) => problemOf(visit, folder))),
    paging,
  };
}
