// Fits the weights of the search's confidence, prints how they do on requests that the fit did not see,
// and writes them to src/search/query/confidence-weights.ts. Run it after any change to scores or features.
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
import { nameWords, topicsAmong } from '../bench/routing/typing.js';
import { mean, table } from '../bench/support/figures.js';
import { CONFIDENT } from '../src/contract/api.js';
import { chanceOf, confidenceAt, type Evidence, type Features } from '../src/search/query/confidence.js';
import { judgeTurn } from '../src/search/query/conversation.js';
import { termKeyOf } from '../src/search/index/keys.js';
import { fitLogistic } from './fit-logistic.js';

const FOLDS = 5;
/** How much each set of requests counts within a kind of catalog. `elsewhere` are requests for a skill that it lacks. */
const SET_WEIGHTS: Record<string, number> = {
  'typed-en': 6,
  'typed-zh': 2,
  'keywords-en': 0.5,
  english: 1.5,
  chinese: 0.7,
  paraphrases: 3,
  'name-words': 0.4,
  'description-words': 0.6,
  'small-talk': 10,
  errands: 11,
  general: 1,
  'zh-chat': 2,
  'typed-chat': 0.3,
  elsewhere: 0.4,
};
const CUTS = [CONFIDENT, 0.1];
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
  evidence: Evidence | undefined;
  /** Of the first right result. 0 if none is in the first ten, which no confidence can mend. */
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
const labelled = [...data.typed, ...data.requests];
const hinted = new TrialCatalog(index(data.skills.map((skill) => ({ ...skill, hints: data.hints.get(skill.name) }))));
const mixed = (size: number) => mixedCatalogs(pool, labelled, size, random);

/** `lacksOthers` is for catalogs so small that a request for a skill of another is unlikely to fit one of theirs. */
const KINDS: Record<string, { weight: number; catalogs: TrialCatalog[]; lacksOthers?: true }> = {
  'The pool': { weight: 3, catalogs: [pool] },
  'The pool, with hints': { weight: 0.4, catalogs: [hinted] },
  '300, mixed': { weight: 0.3, catalogs: mixed(300) },
  '40, mixed': { weight: 0.7, catalogs: [...mixed(SMALL_CATALOG), ...mixed(SMALL_CATALOG)], lacksOthers: true },
  '40, one team': { weight: 0.5, catalogs: teamCatalogs(pool, data) },
  '4, mixed': { weight: 0.4, catalogs: mixed(4), lacksOthers: true },
  'One skill': { weight: 0.15, catalogs: mixed(1), lacksOthers: true },
  '40, no bodies': { weight: 0.15, catalogs: dealt(described, SMALL_CATALOG) },
  '4, no bodies': { weight: 0.15, catalogs: dealt(described, 4) },
  '40, examples': { weight: 0.1, catalogs: dealt(shuffled(index(data.tools), random), SMALL_CATALOG) },
  '4, examples': { weight: 0.1, catalogs: dealt(shuffled(index(data.tools), random), 4) },
};

async function sampleOf(
  kind: string,
  { corpus, skills }: TrialCatalog,
  { set, query, relevant }: Request,
): Promise<Sample> {
  const { scores, top, best, evidence } = await judgeTurn(query, { corpus, limit: CUTOFF, isExact: false });
  const right = top.documents.find((document) => relevant.includes(skills[corpus.positions[document]!]!.name));
  const fits = relevant.length > 0;
  const shareOfBest = !fits ? 1 : right === undefined ? 0 : scores[right]! / best;
  return {
    kind,
    set: GROUPED_AS[set] ?? set,
    fold: termKeyOf(relevant[0] ?? query) % FOLDS,
    fits,
    evidence,
    shareOfBest,
  };
}

const samples: Sample[] = [];
for (const [kind, { catalogs, lacksOthers }] of Object.entries(KINDS)) {
  const some = <Item>(items: Item[], inAll: number) =>
    shuffled(items, random).slice(0, Math.ceil(inAll / catalogs.length));
  for (const catalog of catalogs) {
    const others = lacksOthers ? labelled.filter((request) => !catalog.fits(request)) : [];
    const names = some(catalog.skills, 300).map(({ name }) => name);
    const requests = [
      ...[...labelled, ...data.keywords, ...paraphrases].filter((request) => catalog.fits(request)),
      ...nameWords(names, random),
      ...names.flatMap(topicOf),
      ...some(data.noSkill, 3000),
      ...some(others, 400).map(({ query }) => ({ set: 'elsewhere', query, relevant: [] })),
    ];
    for (const request of requests) samples.push(await sampleOf(kind, catalog, request));
  }
}

const cellOf = (kind: string, set: string) => samples.filter((sample) => sample.kind === kind && sample.set === set);
const rows = Object.entries(KINDS).flatMap(([kind, { weight }]) =>
  Object.entries(SET_WEIGHTS).flatMap(([set, setWeight]) =>
    cellOf(kind, set)
      .filter(({ shareOfBest }) => shareOfBest > 0)
      .flatMap(({ evidence, fits, fold }, _, cell) =>
        evidence
          ? { inputs: Object.values(evidence.features), isTrue: fits, fold, weight: (weight * setWeight) / cell.length }
          : [],
      ),
  ),
);
const totalWeight = rows.reduce((sum, { weight }) => sum + weight, 0);
for (const row of rows) row.weight /= totalWeight;

function fitWithout(fold?: number): Features {
  const weights = fitLogistic(rows.filter((row) => row.fold !== fold));
  const names = Object.keys(samples.find(({ evidence }) => evidence)!.evidence!.features);
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at]!.toFixed(2))])) as Features;
}

const heldOut = Array.from({ length: FOLDS }, (_, fold) => fitWithout(fold));
function percentRight(cell: Sample[], cut: number): string {
  const isRight = ({ evidence, fold, shareOfBest, fits }: Sample) =>
    fits === (evidence !== undefined && confidenceAt(chanceOf(evidence, heldOut[fold]), shareOfBest) >= cut);
  return cell.length === 0 ? '' : (100 * mean(cell.map((sample) => Number(isRight(sample))))).toFixed(1);
}
const sets = Object.keys(SET_WEIGHTS);
for (const cut of CUTS) {
  const rows = Object.keys(KINDS).map((kind) => [kind, ...sets.map((set) => percentRight(cellOf(kind, set), cut))]);
  console.log(`Percent with a right skill in ten, or rightly with none, at ${cut}, by ${FOLDS}-fold cross-validation`);
  console.log(`\n${table(['Catalog', ...sets], rows)}\n`);
}

const lines = Object.entries(fitWithout()).map(([name, weight]) => `  ${name}: ${weight},\n`);
writeFileSync(
  new URL('../src/search/query/confidence-weights.ts', import.meta.url),
  `// Written by scripts/fit-confidence.ts.\nexport const WEIGHTS = {\n${lines.join('')}};\n`,
);
