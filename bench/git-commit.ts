import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import type { Activation } from '../src/contract/api.js';
import { MACHINE, median, table } from './support/figures.js';
import { get, getJson, startService } from './support/servers.js';
import { commitAll, makeCatalog, scratchFolder, skillName, writeSkill } from './support/skills.js';

const dir = makeCatalog(5000);
commitAll(dir);
// A forge keeps its repositories packed, which makes a first clone cheaper and this comparison harder.
execFileSync('git', ['gc', '--quiet'], { cwd: dir });

const [loads, commits]: [number[], number[]] = [[], []];
for (let edition = 1; edition <= 5; edition++) {
  const service = await startService(pathToFileURL(dir).href, '--cache-dir', scratchFolder());
  loads.push(service.readyMs);
  writeSkill(dir, 7, edition);
  commitAll(dir);
  const started = performance.now();
  await get(`${service.url}/sources/skills/sync`, { method: 'POST' });
  const { instructions } = await getJson<Activation>(`${service.url}/skills/${skillName(7)}`);
  commits.push(performance.now() - started);
  if (!instructions.startsWith(`Edition ${edition}\n`)) throw new Error('The commit was not served');
  await service.stop();
}

const [load, commit] = [median(loads), median(commits)];
console.log(`${MACHINE}\n`);
console.log(
  table(
    ['First load of 5,000 skills, ms', 'A one-skill commit, ms', 'Ratio'],
    [[load.toFixed(0), commit.toFixed(0), (commit / load).toFixed(2)]],
  ),
);
