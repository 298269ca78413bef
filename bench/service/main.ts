import { execFileSync } from 'node:child_process';
import { MACHINE } from '../support/figures.js';
import { CLIENT_CORE } from '../support/servers.js';
import { peakMemory, stalledDownloads, startUp } from './footprint.js';
import { latencyDuringWork } from './latency.js';
import { catalogSize, hotAnswers, otherWork } from './throughput.js';

const PARTS = new Map(
  Object.entries({
    hot: hotAnswers,
    other: otherWork,
    size: catalogSize,
    start: startUp,
    memory: peakMemory,
    stalled: stalledDownloads,
    latency: latencyDuringWork,
  }),
);

const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...PARTS.keys()];
if (!wanted.every((name) => PARTS.has(name))) {
  console.error(
    `Usage: npm run bench -- [${[...PARTS.keys()].join('] [')}]\nIt needs Linux, two cores, nginx and wrk.`,
  );
  process.exit(2);
}

execFileSync('taskset', ['--all-tasks', '--pid', ...CLIENT_CORE, String(process.pid)]);
console.log(MACHINE);
for (const name of wanted) console.log(`\n${await PARTS.get(name)!()}`);
