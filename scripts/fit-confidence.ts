// Fits the weights of the search's confidence, prints how they do on requests that the fit did not see,
// and writes them to src/search/confidence-weights.ts. Run it after any change to scores or features.
import { writeFileSync } from 'node:fs';
import {
  CUTOFF,
  dealt,
  index,
  mixedCatalogs,
  seeded,
  shuffled,
  SMALL_CATALOG,
  teamCatalogs,
  TrialCatalog,
} from '../bench/routing/catalogs.js';
import { readDataset, type Request } from '../bench/routing/dataset.js';
import { keywords, topicsAmong } from '../bench/routing/typing.js';
import { mean, table } from '../bench/support/figures.js';
import { CONFIDENT } from '../src/contract/api.js';
import { chanceOf, confidenceAt, type Features } from '../src/search/confidence.js';
import { judgeTurn } from '../src/search/conversation.js';
import { inSlices } from '../src/search/slices.js';
import { keyOf } from '../src/search/keys.js';
import { fitLogistic } from './fit-logistic.js';

const FOLDS = 5;
/** How much each set of requests counts within a kind of catalog. `elsewhere` are requests for a skill that it lacks. */
const SET_WEIGHTS: Record<string, number> = {
  english: 3.6,
  chinese: 1.4,
  paraphrases: 3,
  keyword: 0.25,
  topic: 0.25,
  'small-talk': 4,
  errands: 2,
  general: 1.4,
  'zh-chat': 0.6,
  elsewhere: 0.4,
};
const GROUPED_AS: Record<string, string> = {
  'en-request': 'english',
  'en-task': 'english',
  'zh-en': 'chinese',
  'zh-zh': 'chinese',
};

interface Sample {
  kind: string;
  set: string;
  /** All the requests for one skill are in one fold, and so is a request in every catalog. */
  fold: number;
  fits: boolean;
  /** Undefined if nothing matched. */
  features: Features | undefined;
  shareOfBest: number;
}

const data = readDataset(process.argv[2], 'npm run fit:confidence --');
const random = seeded(7);
const pool = new TrialCatalog(index(data.skills));
const described = shuffled(index(data.tools.map((tool) => ({ ...tool, examples: [] }))), random);
const paraphrases = data.tools.flatMap(({ name, queries }) =>
  queries.slice(0, 3).map((query) => ({ set: 'paraphrases', query, relevant: [name] })),
);
const topicOf = topicsAmong(data.skills, random);
const mixed = (size: number) => mixedCatalogs(pool, data, size, random);

/** `lacksOthers` is for catalogs so small that a request for a skill of another is unlikely to fit one of theirs. */
const KINDS: Record<string, { weight: number; catalogs: TrialCatalog[]; lacksOthers?: true }> = {
  'The pool': { weight: 1.2, catalogs: [pool] },
  '300, mixed': { weight: 0.3, catalogs: mixed(300) },
  '40, mixed': { weight: 0.7, catalogs: [...mixed(SMALL_CATALOG), ...mixed(SMALL_CATALOG)], lacksOthers: true },
  '40, one team': { weight: 0.7, catalogs: teamCatalogs(pool, data) },
  '4, mixed': { weight: 0.4, catalogs: mixed(4), lacksOthers: true },
  'One skill': { weight: 0.15, catalogs: mixed(1), lacksOthers: true },
  '40, no bodies': { weight: 0.15, catalogs: dealt(described, SMALL_CATALOG) },
  '4, no bodies': { weight: 0.15, catalogs: dealt(described, 4) },
  '40, examples': { weight: 0.1, catalogs: dealt(shuffled(index(data.tools), random), SMALL_CATALOG) },
  '4, examples': { weight: 0.1, catalogs: dealt(shuffled(index(data.tools), random), 4) },
};

/** Undefined for a request whose skill is not in the first ten, since no confidence can mend that. */
async function sampleOf(kind: string, { corpus, skills }: TrialCatalog, { set, query, relevant }: Request) {
  const { scores, leaders, best, features } = await inSlices(
    judgeTurn(query, { corpus, limit: CUTOFF, isExact: false }),
  );
  const right = leaders.documents.find((document) => relevant.includes(skills[corpus.positions[document]!]!.name));
  const fits = relevant.length > 0;
  if (fits && right === undefined) return undefined;
  const shareOfBest = fits ? scores[right!]! / best : 1;
  return { kind, set: GROUPED_AS[set] ?? set, fold: keyOf(relevant[0] ?? query) % FOLDS, fits, features, shareOfBest };
}

const samples: Sample[] = [];
for (const [kind, { catalogs, lacksOthers }] of Object.entries(KINDS)) {
  const some = <Item>(items: Item[], inAll: number) =>
    shuffled(items, random).slice(0, Math.ceil(inAll / catalogs.length));
  for (const catalog of catalogs) {
    const others = lacksOthers ? data.requests.filter((request) => !catalog.fits(request)) : [];
    const names = some(catalog.skills, 300).map(({ name }) => name);
    const requests = [
      ...[...data.requests, ...paraphrases].filter((request) => catalog.fits(request)),
      ...keywords(names, random),
      ...names.flatMap(topicOf),
      ...some(data.noSkill, 3000),
      ...some(others, 400).map(({ query }) => ({ set: 'elsewhere', query, relevant: [] })),
    ];
    for (const request of requests) {
      const sample = await sampleOf(kind, catalog, request);
      if (sample) samples.push(sample);
    }
  }
}

const cellOf = (kind: string, set: string) => samples.filter((sample) => sample.kind === kind && sample.set === set);
const rows = Object.entries(KINDS).flatMap(([kind, { weight }]) =>
  Object.entries(SET_WEIGHTS).flatMap(([set, setWeight]) =>
    cellOf(kind, set).flatMap(({ features, fits, fold }, _, cell) =>
      features
        ? { inputs: Object.values(features), isTrue: fits, fold, weight: (weight * setWeight) / cell.length }
        : [],
    ),
  ),
);
const totalWeight = rows.reduce((sum, { weight }) => sum + weight, 0);
for (const row of rows) row.weight /= totalWeight;

function fitWithout(fold?: number): Features {
  const weights = fitLogistic(rows.filter((row) => row.fold !== fold));
  const names = Object.keys(samples.find(({ features }) => features)!.features!);
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at]!.toFixed(2))])) as Features;
}

const heldOut = Array.from({ length: FOLDS }, (_, fold) => fitWithout(fold));
const isJudgedRightly = ({ features, fold, shareOfBest, fits }: Sample) =>
  fits === (features !== undefined && confidenceAt(chanceOf(features, heldOut[fold]), shareOfBest) >= CONFIDENT);
const percentRight = (cell: Sample[]) =>
  cell.length === 0 ? '' : (100 * mean(cell.map((sample) => Number(isJudgedRightly(sample))))).toFixed(1);
const sets = Object.keys(SET_WEIGHTS);
console.log(`Percent judged rightly at ${CONFIDENT}, by ${FOLDS}-fold cross-validation\n`);
console.log(
  table(
    ['Catalog', ...sets],
    Object.keys(KINDS).map((kind) => [kind, ...sets.map((set) => percentRight(cellOf(kind, set)))]),
  ),
);

const lines = Object.entries(fitWithout()).map(([name, weight]) => `  ${name}: ${weight},\n`);
writeFileSync(
  new URL('../src/search/confidence-weights.ts', import.meta.url),
  `// Written by scripts/fit-confidence.ts.\nexport const WEIGHTS = {\n${lines.join('')}};\n`,
);
