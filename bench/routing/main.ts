import { MACHINE } from '../support/figures.js';
import { capabilityTable, confidenceRows, contextRows, paraphraseTable, typingRows } from './capabilities.js';
import { index, TrialCatalog } from './catalogs.js';
import { commitCost, distinctWordsMemory, longQueries } from './costs.js';
import { readDataset } from './dataset.js';
import { measure } from './measure.js';
import { baselines, skillCatalog, type Ranker } from './rankers.js';
import { costTable, qualityTable } from './report.js';
import { routingTable } from './routing.js';

const [folder, ...chosen] = process.argv.slice(2);
const data = readDataset(folder, 'npm run bench:routing --');
const { skills, requests } = data;

let indexed: TrialCatalog | undefined;
const pool = () => (indexed ??= new TrialCatalog(index(skills)));

async function compare(rankers: Ranker[]): Promise<string> {
  const measurements = [];
  for (const ranker of rankers) measurements.push(await measure(ranker, skills, requests));
  return `${qualityTable(measurements)}\n\n${costTable(measurements)}`;
}

const PARTS: Record<string, () => Promise<string>> = {
  routing: () => routingTable(data, pool()),
  ranking: () => compare([skillCatalog]),
  confidence: () => capabilityTable(data, pool(), confidenceRows(data)),
  typing: () => capabilityTable(data, pool(), typingRows()),
  context: () => capabilityTable(data, pool(), contextRows(data)),
  paraphrases: () => paraphraseTable(data),
  long: () => longQueries(pool(), skills),
  commit: () => commitCost(skills),
  distinct: distinctWordsMemory,
  // Takes minutes, so it runs only when it is named.
  baselines: () => compare([skillCatalog, ...baselines]),
};

if (chosen.some((part) => !(part in PARTS))) {
  console.error(`After the folder, name any of these parts: ${Object.keys(PARTS).join(', ')}`);
  process.exit(2);
}
console.log(`${skills.length} skills, ${data.typed.length} typed requests, ${requests.length} of authors\n${MACHINE}`);
for (const part of chosen.length > 0 ? chosen : Object.keys(PARTS).filter((part) => part !== 'baselines'))
  console.log(`\n${await PARTS[part]!()}`);
