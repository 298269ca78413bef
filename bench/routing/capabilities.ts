import { mean, table } from '../support/figures.js';
import { index, mixedCatalogs, seeded, shuffled, SMALL_CATALOG, teamCatalogs, TrialCatalog } from './catalogs.js';
import type { Dataset, Request } from './dataset.js';
import { longWords, withTypo } from './typing.js';

const AT_HALF = { minConfidence: 0.5 };
const FIRST_FIVE = { limit: 5 };
const PREFIX_LETTERS = 6;
/** Model-written. */
const FOLLOW_UPS = [
  'yes please',
  'go on',
  'try that once more',
  'now do it for the other file too',
  'great, and the next one?',
  'can you make it shorter',
  'that did not work, have another look',
  'same for last month',
  '继续',
  '好的，再来一次',
];

/** Whether a request came out well, or undefined if it does not count. */
type Trial = (request: Request, catalog: TrialCatalog, number: number) => Promise<boolean | undefined>;
type Row = [title: string, requestsIn: (catalog: TrialCatalog) => Request[], trial: Trial];

const holds = (found: string[], { relevant }: Request) => found.some((name) => relevant.includes(name));

async function percentOf([, requestsIn, trial]: Row, catalogs: TrialCatalog[]): Promise<string> {
  const outcomes: number[] = [];
  for (const catalog of catalogs) {
    for (const request of requestsIn(catalog)) {
      const outcome = await trial(request, catalog, outcomes.length);
      if (outcome !== undefined) outcomes.push(Number(outcome));
    }
  }
  return `${(100 * mean(outcomes)).toFixed(1)} (${outcomes.length})`;
}

const fitting = (requests: Request[]) => (catalog: TrialCatalog) => requests.filter((request) => catalog.fits(request));

export function confidenceRows({ requests, noSkill }: Dataset): Row[] {
  const isKept: Trial = async (request, catalog) =>
    holds(await catalog.find(request.query), request)
      ? holds(await catalog.find(request.query, AT_HALF), request)
      : undefined;
  const isEmpty: Trial = async ({ query }, catalog) => (await catalog.find(query, AT_HALF)).length === 0;
  return [
    ['At 0.5, still in the first ten', fitting(requests), isKept],
    ['The same, Chinese requests', fitting(requests.filter(({ set }) => set.startsWith('zh'))), isKept],
    ...[...new Set(noSkill.map(({ set }) => set))].map((name): Row => [
      `At 0.5, no result for ${name}`,
      () => noSkill.filter(({ set }) => set === name),
      isEmpty,
    ]),
  ];
}

export function typingRows(): Row[] {
  const random = seeded(11);
  const words = ({ skills }: TrialCatalog) =>
    longWords(
      skills.map(({ name }) => name),
      FIRST_FIVE.limit,
    );
  const typed =
    (type: (word: string) => string): Trial =>
    async (request, catalog) =>
      holds(await catalog.find(type(request.query), FIRST_FIVE), request);
  return [
    ['A long word of the name, in five', words, typed((word) => word)],
    ['The same, with one typo', words, typed((word) => withTypo(word, random))],
    ['The same, its first six letters', words, typed((word) => word.slice(0, PREFIX_LETTERS))],
  ];
}

export function contextRows({ requests }: Dataset): Row[] {
  const random = seeded(13);
  const unrelatedTo = (request: Request) =>
    shuffled(
      requests.filter(({ relevant }) => !holds(relevant, request)),
      random,
    )
      .slice(0, 4)
      .map(({ query }) => query);
  const said =
    (turnsOf: (request: Request, number: number) => string[], options = {}): Trial =>
    async (request, catalog, number) => {
      const context = turnsOf(request, number);
      return holds(await catalog.find(context.pop()!, { limit: 1, context, ...options }), request);
    };
  const again = 'ok, do the same again';
  const all = fitting(requests);
  return [
    ['Hit@1, the request alone', all, said(({ query }) => [query])],
    [`Hit@1, then "${again}"`, all, said(({ query }) => [query, again])],
    ['The same, at 0.5', all, said(({ query }) => [query, again], AT_HALF)],
    [
      'Hit@1, then one of ten other follow-ups',
      all,
      said(({ query }, number) => [query, FOLLOW_UPS[number % FOLLOW_UPS.length]!]),
    ],
    ['Hit@1, after four unrelated requests', all, said((request) => [...unrelatedTo(request), request.query])],
    [`The same, then "${again}"`, all, said((request) => [...unrelatedTo(request), request.query, again])],
  ];
}

/** Each cell is a percentage, with the number of trials. */
export async function capabilityTable(data: Dataset, pool: TrialCatalog, rows: Row[]): Promise<string> {
  const kinds = [[pool], mixedCatalogs(pool, data.requests, SMALL_CATALOG, seeded(5)), teamCatalogs(pool, data)];
  const lines = [];
  for (const row of rows) {
    const cells = [];
    for (const catalogs of kinds) cells.push(await percentOf(row, catalogs));
    lines.push([row[0], ...cells]);
  }
  return table(['Percent (of trials)', 'The pool', '40, mixed', '40, one team'], lines);
}

export async function paraphraseTable({ tools }: Dataset): Promise<string> {
  const requests = tools.flatMap(({ name, queries }) => queries.map((query) => ({ set: '', query, relevant: [name] })));
  const row: Row = [
    '',
    () => requests,
    async (request, catalog) => holds(await catalog.find(request.query, { limit: 1 }), request),
  ];
  const hits = (skills: typeof tools) => percentOf(row, [new TrialCatalog(index(skills))]);
  return table(
    ['Paraphrases', 'Hit@1 (of trials)'],
    [
      ['Name and description', await hits(tools.map((tool) => ({ ...tool, examples: [] })))],
      ['With five examples each', await hits(tools)],
    ],
  );
}
