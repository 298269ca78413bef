import type { Problem } from '../../contract/api.js';
import type { ErrorCode } from '../../contract/error-codes.js';
import { CatalogError } from '../../contract/errors.js';
import { isResourcePath, readSkillName, REVISION_PATTERN } from '../../contract/names.js';
import type { Scope } from '../../contract/scope.js';
import type { Link } from '../model/frame.js';
import type { ErrorModel } from '../model/problems.js';
import { readerOf, urlsOf, type AdmittedVisit, type PageVisit } from '../visit.js';
import { accountLinksOf } from './frame.js';
import { failingSources, sourceRows } from './sources.js';
import { absencesIn } from './folder-problems.js';

/** What the address asked for, as far as that can be told. None of it has been validated. */
export interface Asked {
  scope: Scope;
  name?: string;
  path?: string;
  revision?: string;
}

type ErrorHelp = Partial<Pick<ErrorModel, 'suggestions' | 'absences' | 'sources' | 'waysOn' | 'removal'>>;

/** Where the API's words are meant for a program. */
const FOR_PEOPLE: Partial<Record<ErrorCode, Partial<Problem>>> = {
  unauthorized: {
    title: 'Sign in',
    detail: 'You are not signed in. Give your API key as the password, with any user name.',
  },
  not_found: { detail: 'There is no such page.' },
  revision_not_found: { detail: 'No skill of this name has this revision. A folder keeps only its current one.' },
  skill_invalid: { title: 'Refused', detail: 'No agent gets this skill until it is fixed.' },
  skill_denied: { title: 'Withdrawn' },
};
const ABOUT_A_SKILL: ErrorCode[] = [
  'invalid_request',
  'invalid_path',
  'skill_not_found',
  'resource_not_found',
  'revision_not_found',
  'skill_denied',
  'skill_invalid',
];
const WORTH_A_RETRY: ErrorCode[] = ['rate_limited', 'unavailable', 'internal'];

const ABOUT_A_PARAMETER = /^([\w.[\]-]+): (must (?:be|have) .*)?/;

/** The API words a bad parameter for a programmer, as `limit: Invalid input: expected number`. */
function inPlainWords(detail: string): string {
  const [, parameter, rule] = ABOUT_A_PARAMETER.exec(detail.split('; ', 1)[0]!) ?? [];
  if (parameter === undefined) return detail;
  return `In this address, “${parameter}” ${rule?.replace(/\.$/, '') ?? 'is not given in a way that can be used'}.`;
}

function suggestionsFor(visit: AdmittedVisit, { code, suggestions = [] }: Problem, asked: Asked, name: string): Link[] {
  const urls = urlsOf(visit, asked.scope);
  const view = readerOf(visit, asked.scope).view();
  return suggestions.flatMap((label) => {
    if (code === 'resource_not_found') return { label, url: urls.file(name, label, { revision: asked.revision }) };
    if (view.listedAs(label)) return { label, url: urls.skill(label) };
    return REVISION_PATTERN.test(label) ? { label, url: urls.skill(name, { revision: label }) } : [];
  });
}

/** The skill that the name does lead to, in this scope or else in the whole catalog. */
function waysToSkill(visit: AdmittedVisit, { code }: Problem, { scope, path }: Asked, name: string): Link[] {
  const reader = readerOf(visit);
  for (const where of [scope, {}]) {
    const view = reader.view(where);
    const owner = view.find(name);
    if (!owner || !view.listedAs(owner.skill.name) || code === 'skill_invalid') continue;
    const urls = urlsOf(visit, where);
    const label = where === scope ? owner.skill.name : `${owner.skill.name} in the whole catalog`;
    const isFileOutdated = code === 'revision_not_found' && path !== undefined && isResourcePath(path);
    return [
      ...(isFileOutdated ? [{ label: 'This file as it is now', url: urls.file(name, path) }] : []),
      { label: `Open ${label}`, url: urls.skill(name) },
    ];
  }
  return [];
}

async function explainSkill(visit: AdmittedVisit, problem: Problem, asked: Asked, name: string): Promise<ErrorHelp> {
  const isUnknown = problem.code === 'skill_not_found';
  const removal = isUnknown ? await readerOf(visit, asked.scope).removal(name) : undefined;
  if (removal) {
    const { renamedTo } = removal;
    const waysOn = renamedTo ? [{ label: `Open ${renamedTo}`, url: urlsOf(visit, asked.scope).skill(renamedTo) }] : [];
    // A rename can leave a refused skill behind, and the name can live on outside the scope.
    const absences = await absencesIn(visit, asked.scope, name);
    return {
      removal: { name, ...removal },
      absences,
      waysOn: [...waysOn, ...waysToSkill(visit, problem, asked, name)],
    };
  }
  const isAboutFile = problem.code === 'resource_not_found' || problem.code === 'invalid_path';
  return {
    suggestions: suggestionsFor(visit, problem, asked, name),
    absences: isAboutFile ? [] : await absencesIn(visit, asked.scope, name),
    sources: isUnknown ? failingSources(visit, asked.scope) : [],
    waysOn: readSkillName(name) ? waysToSkill(visit, problem, asked, name) : [],
  };
}

async function explain(visit: PageVisit, problem: Problem, asked: Asked): Promise<ErrorHelp> {
  const { caller } = visit;
  const urls = urlsOf(visit);
  if (problem.code === 'unauthorized') return { waysOn: [{ label: 'Enter a key', url: urls.signIn(visit.here) }] };
  if (problem.code === 'collection_not_found')
    return { waysOn: [{ label: 'All collections', url: urls.collections() }] };
  if (WORTH_A_RETRY.includes(problem.code)) {
    const sources = problem.code === 'unavailable' ? sourceRows(visit, {}) : [];
    // An empty address is the page's own.
    return { sources, waysOn: [{ label: 'Try again', url: '' }] };
  }
  if (!caller || asked.name === undefined || !ABOUT_A_SKILL.includes(problem.code)) return {};
  // The scope may be what is wrong with the address, and the page must still come.
  return explainSkill({ ...visit, caller }, problem, asked, asked.name).catch((error: unknown) => {
    if (error instanceof CatalogError) return {};
    throw error;
  });
}

export async function loadError(visit: PageVisit, problem: Problem, asked: Asked): Promise<ErrorModel> {
  const { title, detail, status, code, requestId, diagnostics = [] } = { ...problem, ...FOR_PEOPLE[problem.code] };
  const { suggestions = [], absences = [], sources = [], waysOn = [], removal } = await explain(visit, problem, asked);
  const urls = urlsOf(visit);
  return {
    title: removal ? (removal.renamedTo ? 'Renamed' : 'Removed') : title,
    removal,
    detail: code === 'invalid_request' ? inPlainWords(detail) : detail,
    status,
    code,
    requestId,
    suggestions,
    absences,
    diagnostics: diagnostics.filter((each) => !absences.some(({ path }) => path === each.path)),
    sources,
    waysOn: [
      ...waysOn,
      { label: 'All skills', url: urls.catalog() },
      ...(code === 'skill_not_found' && !removal ? [{ label: 'Skills that were refused', url: urls.problems() }] : []),
    ],
    // Whether or not something is hidden here, so that the offer gives nothing away.
    signIn: status === 404 && visit.caller?.credential === 'none' ? accountLinksOf(visit)[0] : undefined,
    searchUrl: status === 404 ? urls.catalog() : undefined,
  };
}
