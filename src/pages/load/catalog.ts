import { CONFIDENT } from '../../contract/api.js';
import { RECOMMENDED_BUDGET } from '../../contract/menu.js';
import { MAX_PAGE } from '../../contract/requests.js';
import { scopeOf } from '../../contract/scope.js';
import type { CatalogModel, SkillCard } from '../model/catalog.js';
import type { CatalogQuery } from '../queries.js';
import { readerOf, urlsOf, type AdmittedVisit } from '../visit.js';
import { collectionCardOf, scopeChoiceOf } from './scopes.js';
import { costOf } from './cost.js';
import { paged } from './paging.js';
import { failingSources } from './sources.js';
import { absencesIn } from './folder-problems.js';

const PAGE_SIZE = 48;

type CardPage = Pick<CatalogModel, 'total' | 'fitting' | 'paging' | 'absences' | 'cost'> & {
  items: SkillCard[];
};

async function list(visit: AdmittedVisit, query: CatalogQuery): Promise<CardPage> {
  const reader = readerOf(visit, scopeOf(query));
  const listed = reader.listed();
  const urlOf = (page: number) => urlsOf(visit, query).catalog({ page });
  const { items, paging } = paged(listed, { size: PAGE_SIZE, wanted: query.page, urlOf });
  const total = listed.length;
  const cost = await costOf(reader.view(), reader.baseUrl);
  return { items: reader.summarize(items), paging, total, fitting: total, absences: [], cost };
}

async function search(visit: AdmittedVisit, query: CatalogQuery, q: string): Promise<CardPage> {
  const reader = readerOf(visit, scopeOf(query));
  const urls = urlsOf(visit, query);
  const { page: wanted = 1 } = query;
  const { skills, total, isMiss } = await reader.rank(q, { limit: Math.min(wanted * PAGE_SIZE, MAX_PAGE) });
  visit.audit.search = { query: q, isMiss };
  const reachable = Math.min(total, MAX_PAGE);
  return {
    ...paged(skills, { size: PAGE_SIZE, wanted, total: reachable, urlOf: (page) => urls.catalog({ q, page }) }),
    total,
    fitting: (await reader.rank(q, { limit: 1, minConfidence: CONFIDENT })).total,
    absences: wanted === 1 ? await absencesIn(visit, scopeOf(query), q) : [],
    cost: undefined,
  };
}

export async function loadCatalog(visit: AdmittedVisit, query: CatalogQuery): Promise<CatalogModel> {
  const scope = scopeOf(query);
  const reader = readerOf(visit);
  const urls = urlsOf(visit, scope);
  const q = query.q?.trim() || undefined;
  visit.audit.scoped(scope);
  const { items, ...results } = await (q ? search(visit, query, q) : list(visit, query));
  const cards = items.map((skill) => ({ ...skill, url: urls.skill(skill.name) }));
  const isWeak = ({ confidence = 1 }: SkillCard) => confidence < CONFIDENT;

  return {
    title: q ? 'Search' : (scope.collection ?? 'Skills'),
    tab: scope.collection === undefined ? 'Skills' : 'Collections',
    scope,
    query: q,
    choice: await scopeChoiceOf(reader, scope, urlsOf(visit).catalog()),
    collection: await collectionCardOf(visit, scope.collection),
    menu: scope.collection === undefined || q ? undefined : await reader.menu({ ...scope, budget: RECOMMENDED_BUDGET }),
    connectUrl: urls.connect(),
    problemsUrl: urls.problems(),
    ...results,
    skills: cards.filter((card) => !isWeak(card)),
    weak: cards.filter(isWeak),
    failing: failingSources(visit, scope),
    errors: reader.diagnostics({ ...scope, level: 'error', limit: 1 }).total,
  };
}
