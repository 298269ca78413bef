// npm run soak [-- MINUTES]. Three replicas serve behind deploy/nginx.conf, so nginx must be on the PATH.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { startNginx } from '../../test/support/nginx.js';
import { freePort } from '../../test/support/ports.js';
import { MACHINE, median, table } from '../support/figures.js';
import { childrenOf, get, memoryOf, startService } from '../support/servers.js';
import { scratchFolder } from '../support/skills.js';
import { agentTasks, cloneTask, fillCaches, oneOf, pullTask } from './tasks.js';
import { World } from './world.js';

const REPLICAS = 3;
const AGENTS = 8;
const ROWS = 10;
const CONFIG_EVERY_MS = 5000;
/** From the third fifth of the run to the last. Before that the heap is still finding its size. */
const MAX_GROWTH = 1.05;
const minutes = Number(process.argv[2] ?? 10);

const port = await freePort();
const url = `http://127.0.0.1:${port}/catalog`;
const world = new World(url);
const replicas = await Promise.all(
  Array.from({ length: REPLICAS }, async () => {
    const cache = scratchFolder();
    const replica = await startService('--config', world.configFile, '--cache-dir', cache);
    await fillCaches(replica.url, world.key);
    return { ...replica, cache };
  }),
);
const proxy = await startNginx(scratchFolder(), [
  port,
  ...replicas.map((replica) => Number(new URL(replica.url).port)),
]);
process.prependListener('exit', () => void proxy.stop());
while (!(await get(`${url}/readyz`).catch(() => undefined))) await delay(50);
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

function usageOf({ pid, cache }: { pid: number; cache: string }): number[] {
  // Files that vanish under `du` make it fail, though it still prints a total.
  const cacheKib = parseInt(execFileSync('sh', ['-c', 'du -sk "$0" 2>/dev/null; true', cache], { encoding: 'utf8' }));
  return [memoryOf(pid, 'VmRSS'), readdirSync(`/proc/${pid}/fd`).length, childrenOf(pid).length, cacheKib];
}

/** Each figure is that of the replica with the most. */
const samples: number[][] = [];
function sampleUsage(): void {
  samples.push(replicas.map(usageOf).reduce((a, b) => a.map((value, column) => Math.max(value, b[column]!))));
}

/** As with a git host's webhook, one replica hears of a commit at once and the others at their next poll. */
async function commitAndNotify(): Promise<void> {
  world.changeSkills();
  await get(`${url}/sources/team/sync`, { method: 'POST', headers: { authorization: `Bearer ${world.operatorKey}` } });
}

const tasks = agentTasks(url, world.key);
const [byAgent, byEditor, pulls] = await Promise.all([
  Promise.all(Array.from({ length: AGENTS }, () => repeat(() => oneOf(tasks)()))),
  Promise.all(world.editorKeys.map((key) => repeat(cloneTask(url, key), 2000))),
  repeat(pullTask(url, world.key), 2000),
  repeat(commitAndNotify, 1000),
  repeat(() => world.changeConfig(), CONFIG_EVERY_MS),
  repeat(sampleUsage, 1000),
]);
await Promise.all([proxy, ...replicas].map((server) => server.stop()));

const memoryInFifth = (fifth: number) =>
  median(samples.slice(((fifth - 1) * samples.length) / 5, (fifth * samples.length) / 5).map(([memory]) => memory!));
if (memoryInFifth(5) > MAX_GROWTH * memoryInFifth(3)) failures.unshift('Memory kept growing');

const rows = Array.from({ length: ROWS }, (_, row) => {
  const part = samples.slice((row * samples.length) / ROWS, Math.ceil(((row + 1) * samples.length) / ROWS));
  const medians = part[0]!.map((_value, column) => median(part.map((sample) => sample[column]!)).toFixed(0));
  return [(((row + 1) * minutes) / ROWS).toFixed(1), ...medians];
});
console.log(`${MACHINE}\n\n${table(['Minute', 'Memory MB', 'Descriptors', 'Children', 'Cache KiB'], rows)}\n`);
const sum = (counts: number[]) => counts.reduce((a, b) => a + b);
const done = `${sum(byAgent)} tasks, ${sum(byEditor)} clones and ${pulls} pulls`;
console.log(`${done}, during ${world.edition} commits and ${world.configs} configs: ${failures.length} failures`);
for (const failure of failures.slice(0, 10)) console.log(failure);
process.exitCode = failures.length > 0 ? 1 : 0;
