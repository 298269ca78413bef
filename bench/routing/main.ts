import { adoptGlossary, readGlossary } from '../../src/search/glossary.js';
import { MACHINE } from '../support/figures.js';
import { readRequests, readSkills } from './dataset.js';
import { cost, measure } from './measure.js';
import { baselines, skillCatalog } from './rankers.js';
import { costTable, qualityTable } from './report.js';

const GROWTH = 10;

const folder = process.argv[2];
if (!folder) {
  console.error('Usage: npm run bench:routing -- <folder with skills.jsonl.gz and queries.jsonl>');
  process.exit(2);
}

const skills = readSkills(folder);
const requests = readRequests(folder);
console.log(`${skills.length} skills, ${requests.length} requests`);
console.log(`${MACHINE}\n`);

const glossary = cost(readGlossary);
adoptGlossary(glossary.value);

const own = measure(skillCatalog, skills, requests);
const others = baselines.map((ranker) => measure(ranker, skills, requests));
console.log(`${qualityTable([own, ...others])}\n`);

const grown = measure(skillCatalog, Array.from({ length: GROWTH }, () => skills).flat(), requests);
console.log(`${costTable([own, grown, ...others])}\n`);
console.log(
  `The Chinese glossary adds ${glossary.seconds.toFixed(1)} s and ${glossary.megabytes.toFixed(1)} MB, once for each process.`,
);
