import type { Scope } from '../../contract/scope.js';
import type { SourceRow } from '../model/problems.js';
import { urlsOf, type PageVisit } from '../visit.js';

/** The sources in a scope that the caller's rules reach, and that are not in sync. It works before the catalog is ready. */
export function failingSources({ snapshot, caller }: PageVisit, scope: Scope): SourceRow[] {
  const sources = caller ? snapshot.view(caller.audience, scope).sources : [];
  return sources.map(({ id, state }) => ({ id, state })).filter(({ state }) => state !== 'ok');
}

/** Every source for an operator, and the failing ones for anyone else. */
export function sourceRows(visit: PageVisit, scope: Scope): SourceRow[] {
  const { snapshot, caller } = visit;
  if (!caller?.isOperator) return failingSources(visit, scope);
  return snapshot.statuses(caller.audience).map((status, index) => {
    const urls = urlsOf(visit, { source: status.id });
    const details = { ...status, catalogUrl: urls.catalog(), problemsUrl: urls.problems() };
    return { id: status.id, state: snapshot.sources[index]!.state, details };
  });
}
