import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { MACHINE, median, table } from '../support/figures.js';
import { childrenOf, memoryOf, startService } from '../support/servers.js';
import { agentTasks, fillCaches, installTasks, oneOf } from './tasks.js';
import { World } from './world.js';

const AGENTS = 8;
const ROWS = 10;
const CONFIG_EVERY_MS = 5000;
/** From the third fifth of the run to the last. Before that the heap is still finding its size. */
const MOST_GROWTH = 1.05;
const minutes = Number(process.argv[2] ?? 10);

const world = new World();
const service = await startService('--config', world.configFile);
const { url, pid } = service;
await fillCaches(url, world.key);
const deadline = Date.now() + minutes * 60_000;
const failures: string[] = [];

/** Gives how often it ran. */
async function repeat(step: () => unknown, pauseMs = 0): Promise<number> {
  let count = 0;
  for (; Date.now() < deadline; count++) {
    try {
      await step();
    } catch (error) {
      failures.push((error as Error).message);
    }
    if (pauseMs > 0) await delay(pauseMs);
  }
  return count;
}

const samples: number[][] = [];
function sampleUsage(): void {
  // Files that vanish under `du` make it fail, though it still prints a total.
  const cacheKib = parseInt(
    execFileSync('sh', ['-c', 'du -sk "$0" 2>/dev/null; true', world.cache], { encoding: 'utf8' }),
  );
  samples.push([memoryOf(pid, 'VmRSS'), readdirSync(`/proc/${pid}/fd`).length, childrenOf(pid).length, cacheKib]);
}

const tasks = agentTasks(url, world.key);
const [byAgent, [clones, pulls]] = await Promise.all([
  Promise.all(Array.from({ length: AGENTS }, () => repeat(() => oneOf(tasks)()))),
  Promise.all(installTasks(url, world.key).map((task) => repeat(task, 2000))),
  repeat(() => world.changeSkills(), 1000),
  repeat(() => world.changeConfig(), CONFIG_EVERY_MS),
  repeat(sampleUsage, 1000),
]);
await service.stop();

const memoryInFifth = (fifth: number) =>
  median(samples.slice(((fifth - 1) * samples.length) / 5, (fifth * samples.length) / 5).map(([memory]) => memory!));
if (memoryInFifth(5) > MOST_GROWTH * memoryInFifth(3)) failures.unshift('Memory kept growing');

const rows = Array.from({ length: ROWS }, (_, row) => {
  const part = samples.slice((row * samples.length) / ROWS, ((row + 1) * samples.length) / ROWS);
  const medians = part[0]!.map((_value, column) => median(part.map((sample) => sample[column]!)).toFixed(0));
  return [(((row + 1) * minutes) / ROWS).toFixed(1), ...medians];
});
console.log(`${MACHINE}\n\n${table(['Minute', 'Memory MB', 'Descriptors', 'Children', 'Cache KiB'], rows)}\n`);
const done = `${byAgent.reduce((sum, count) => sum + count)} tasks, ${clones} clones and ${pulls} pulls`;
console.log(`${done}, during ${world.edition} commits and ${world.configs} configs: ${failures.length} failures`);
for (const failure of failures.slice(0, 10)) console.log(failure);
process.exitCode = failures.length > 0 ? 1 : 0;
