import { parseArgs } from 'node:util';
import { MACHINE } from '../support/figures.js';
import { moveToClientCore } from '../support/servers.js';
import { peakMemory, peakMemoryInGit, stalledDownloads, startUp } from './footprint.js';
import { longHistory } from './history.js';
import { latencyDuringWork } from './latency.js';
import { costsBeside, ratesBeside } from './side-by-side.js';
import { catalogSize, hotAnswers, otherWork } from './throughput.js';

const { values, positionals } = parseArgs({
  options: { pool: { type: 'string' }, build: { type: 'string' } },
  allowPositionals: true,
});
const { pool, build } = values;

const PARTS = new Map(
  Object.entries({
    hot: hotAnswers,
    other: otherWork,
    size: catalogSize,
    start: startUp,
    memory: peakMemory,
    ...(pool !== undefined && { real: () => peakMemoryInGit(pool) }),
    ...(build !== undefined && { rates: () => ratesBeside(build), costs: () => costsBeside(build) }),
    history: longHistory,
    stalled: stalledDownloads,
    latency: latencyDuringWork,
  }),
);

const wanted = positionals.length > 0 ? positionals : [...PARTS.keys()];
if (!wanted.every((name) => PARTS.has(name))) {
  console.error(`Usage: npm run bench -- [${[...PARTS.keys()].join('] [')}] [--pool FOLDER] [--build FOLDER]`);
  console.error(
    'It needs Linux, two cores, nginx and wrk. With the routing data as --pool there is also the part "real", and with another built checkout as --build the parts "rates" and "costs".',
  );
  process.exit(2);
}

moveToClientCore();
console.log(MACHINE);
for (const name of wanted) console.log(`\n${await PARTS.get(name)!()}`);
