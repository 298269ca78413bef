import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Activation } from '../src/contract/api.js';
import { MACHINE, median, table } from './support/figures.js';
import { childrenOf, get, getJson, memoryOf, startService } from './support/servers.js';
import { commitAll, makeCatalog, prose, scratchFolder, skillFolder, skillName, writeSkill } from './support/skills.js';

const SKILLS = 1000;
const AGENTS = 8;
const ROWS = 10;
const minutes = Number(process.argv[2] ?? 10);

const [repository, folder, cache] = [makeCatalog(SKILLS), makeCatalog(SKILLS), scratchFolder()];
commitAll(repository);
const service = await startService(pathToFileURL(repository).href, folder, '--cache-dir', cache, '--poll', '2');
const { url, pid } = service;
const deadline = Date.now() + minutes * 60_000;
const failures: string[] = [];
let [tasks, editions] = [0, 0];

// Changes and half of the traffic go to the same few skills, so that they meet.
const busySkill = () => randomInt(20);
const anySkill = () => skillName(randomInt(2) === 0 ? busySkill() : randomInt(SKILLS));
const firstLine = (text: string) => text.split('\n', 1)[0];

async function readPinnedFromGit(): Promise<void> {
  const { instructions, resources } = await getJson<Activation>(`${url}/skills/${anySkill()}`);
  await delay(randomInt(20));
  const file = (await get(url + resources[0]!.url)).toString();
  if (firstLine(file) !== firstLine(instructions)) throw new Error('An agent got a mix of two versions');
}

async function callMcp(): Promise<void> {
  const params = { name: 'activate_skill', arguments: { name: anySkill() } };
  const answer = await get(`${url}/mcp`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  if (!answer.includes('<skill_content')) throw new Error(`MCP did not activate: ${answer.toString()}`);
}

const TASKS: (() => Promise<unknown>)[] = [
  readPinnedFromGit,
  readPinnedFromGit,
  callMcp,
  () => get(`${url}/skills/${anySkill()}?source=skills-2`),
  () => get(`${url}/skills?limit=${randomInt(1, 200)}`),
  () => get(`${url}/skills?q=${encodeURIComponent(prose(randomInt(1e6), 60))}`),
  () => get(`${url}/skills/${anySkill()}/versions`),
  () => get(`${url}/ui/skills/${anySkill()}`),
  async () => (await fetch(`${url}/skills/${anySkill()}/archive.zip`)).body?.cancel(),
  async () => (await fetch(`${url}/skills/missing-${randomInt(1e6)}`)).arrayBuffer(),
];

async function runAgent(): Promise<void> {
  for (; Date.now() < deadline; tasks++)
    await TASKS[randomInt(TASKS.length)]!().catch((error: Error) => failures.push(error.message));
}

async function changeSkills(): Promise<void> {
  while (Date.now() < deadline) {
    writeSkill(repository, busySkill(), ++editions);
    commitAll(repository);
    writeSkill(folder, busySkill(), editions);
    writeSkill(folder, SKILLS + editions);
    rmSync(skillFolder(folder, SKILLS + editions - 1), { recursive: true, force: true });
    await delay(1000);
  }
}

async function sampleUsage(): Promise<number[][]> {
  const samples = [];
  while (Date.now() < deadline) {
    await delay(1000);
    // Files that vanish under `du` make it fail, though it still prints a total.
    const cacheKib = parseInt(execFileSync('sh', ['-c', 'du -sk "$0" 2>/dev/null; true', cache], { encoding: 'utf8' }));
    samples.push([memoryOf(pid, 'VmRSS'), readdirSync(`/proc/${pid}/fd`).length, childrenOf(pid).length, cacheKib]);
  }
  return samples;
}

const [samples] = await Promise.all([sampleUsage(), changeSkills(), ...Array.from({ length: AGENTS }, runAgent)]);
await service.stop();

const rows = Array.from({ length: ROWS }, (_, row) => {
  const part = samples.slice((row * samples.length) / ROWS, ((row + 1) * samples.length) / ROWS);
  const medians = part[0]!.map((_value, column) => median(part.map((sample) => sample[column]!)).toFixed(0));
  return [String(((row + 1) * minutes) / ROWS), ...medians];
});
console.log(`${MACHINE}\n\n${table(['Minute', 'Memory MB', 'Descriptors', 'Children', 'Git cache KiB'], rows)}\n`);
console.log(`${tasks} tasks, ${editions} commits and as many rounds of folder edits, ${failures.length} failures`);
for (const failure of failures.slice(0, 10)) console.log(failure);
process.exitCode = failures.length > 0 ? 1 : 0;
