import { pathToFileURL } from 'node:url';
import type { Activation } from '../../src/contract/api.js';
import { median, table } from '../support/figures.js';
import { get, getJson, PROJECT, startBuild, type Server } from '../support/servers.js';
import { commitAll, makeCatalog, scratchFolder, writeSkill } from '../support/skills.js';
import { ACTIVATION, otherLoads } from './throughput.js';
import { compare, type Load } from './wrk.js';

const TURNS = 5;

/** The rates of this build and of another, which take turns. */
export async function ratesBeside(build: string): Promise<string> {
  const [few, many] = [makeCatalog(2000), makeCatalog(20_000)];
  const servers: Server[] = [];
  const loads: Record<string, Load>[] = [];
  for (const project of [PROJECT, build]) {
    const [small, large] = [
      await startBuild(project, few, '--preload'),
      await startBuild(project, many, '--poll', '0'),
    ];
    const { resources } = await getJson<Activation>(small.url + ACTIVATION);
    const hot = {
      'One file': { url: small.url + resources[0]!.url },
      'One page': { url: `${small.url}/skills?limit=50` },
    };
    servers.push(small, large);
    loads.push({ ...hot, ...(await otherLoads(small, large)) });
  }
  const rows = [];
  for (const [name, own] of Object.entries(loads[0]!)) {
    const { rate, ratio } = await compare({ own, other: loads[1]![name]! });
    rows.push([name, rate('own'), rate('other'), ratio('own', 'other')]);
  }
  await Promise.all(servers.map((server) => server.stop()));
  return table(['Requests/s', 'This build', 'The other', 'Ratio'], rows);
}

/** What a start and a commit cost this build and another, which take turns. */
export async function costsBeside(build: string): Promise<string> {
  const [folder, repository] = [makeCatalog(20_000), makeCatalog(5000)];
  commitAll(repository);
  const times = new Map<string, [number[], number[]]>();
  const note = (name: string, side: number, ms: number) => {
    if (!times.has(name)) times.set(name, [[], []]);
    times.get(name)![side]!.push(ms);
  };

  for (let turn = 0; turn < 2 * TURNS; turn++) {
    const [side, project] = [turn % 2, turn % 2 === 0 ? PROJECT : build];
    const onFolder = await startBuild(project, folder);
    note('Start on a folder of 20,000 skills', side, onFolder.readyMs);
    await onFolder.stop();

    const onGit = await startBuild(project, pathToFileURL(repository).href, '--cache-dir', scratchFolder());
    note('First start on 5,000 skills in git', side, onGit.readyMs);
    writeSkill(repository, 7, turn + 1);
    commitAll(repository);
    const started = performance.now();
    await get(`${onGit.url}/sources/skills/sync`, { method: 'POST' });
    const { instructions } = await getJson<Activation>(onGit.url + ACTIVATION);
    note('A one-skill commit among them', side, performance.now() - started);
    if (!instructions.startsWith(`Edition ${turn + 1}\n`)) throw new Error('The commit was not served');
    await onGit.stop();
  }
  const rows = [...times].map(([name, sides]) => {
    const [own, other] = sides.map(median) as [number, number];
    return [name, own.toFixed(0), other.toFixed(0), (own / other).toFixed(2)];
  });
  return table(['Milliseconds', 'This build', 'The other', 'Ratio'], rows);
}
