import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { ConfigStatus, Version } from '../../src/contract/api.js';
import { table } from '../support/figures.js';
import { getJson, startService } from '../support/servers.js';
import { scratchFolder, skillName } from '../support/skills.js';

const COMMITS = 20_000;
const SKILLS = 200;
const HOLDS = 6;

/** Every tenth commit edits a shared file, and each of the others one skill. */
function makeHistory(): string {
  const folder = scratchFolder();
  const data = (text: string) => `data ${text.length}\n${text}\n`;
  const commits = Array.from({ length: COMMITS }, (_, at) => {
    const name = skillName(Math.floor(at * 0.9) % SKILLS);
    const [path, text] =
      at % 10 === 9
        ? [`docs/${at % 7}.md`, `Edition ${at}`]
        : [`skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: Use it.\n---\n\nEdition ${at}`];
    const head = `commit refs/heads/main\ncommitter bench <bench@example.com> ${1.7e9 + at} +0000\n${data('Edit')}`;
    return `${head}M 100644 inline ${path}\n${data(text)}`;
  });
  execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main', folder]);
  execFileSync('git', ['fast-import', '--quiet'], { cwd: folder, input: commits.join('') });
  return folder;
}

/** The processor time of a process and its finished children. */
function cpuMs(pid: number): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 17);
  return ticks.reduce((sum, each) => sum + Number(each), 0) * 10;
}

/** Unknown pins, and a reload with holds, on a source that shares files and has a long history. */
export async function longHistory(): Promise<string> {
  const file = join(scratchFolder(), 'config.yaml');
  const config = {
    cacheDir: scratchFolder(),
    sources: [{ id: 'skills', git: pathToFileURL(makeHistory()).href, share: ['docs'] }],
  };
  writeFileSync(file, JSON.stringify(config));
  const { url, pid, stop } = await startService('--config', file);
  const rows: string[][] = [];
  const measure = async (name: string, work: () => Promise<unknown>) => {
    const before = cpuMs(pid);
    await work();
    rows.push([name, String(cpuMs(pid) - before)]);
  };
  const askUnknown = async (skill: number, digit: string) => {
    const { status } = await fetch(`${url}/skills/${skillName(skill)}?revision=${digit.repeat(64)}`);
    if (status !== 404) throw new Error(`An unknown pin answered ${status}`);
  };
  const reload = async (more: object) => {
    const { digest } = await getJson<ConfigStatus>(`${url}/config`);
    writeFileSync(file, JSON.stringify({ ...config, ...more }));
    while ((await getJson<ConfigStatus>(`${url}/config`)).digest === digest) await delay(200);
  };

  await measure('The first unknown pin, which reads the log', () => askUnknown(0, '0'));
  await measure('Another of that skill', () => askUnknown(0, '1'));
  await measure('The first of another skill', () => askUnknown(1, '0'));
  const hold: object[] = [];
  for (let skill = 0; skill < HOLDS; skill++) {
    const { versions } = await getJson<{ versions: Version[] }>(`${url}/skills/${skillName(skill)}/versions`);
    hold.push({ name: skillName(skill), source: 'skills', revision: versions.at(-1)!.revision });
  }
  await reload({ hold });
  await measure('A reload with six unchanged holds', () => reload({ hold, logMissedQueries: true }));
  await measure('Another unknown pin of the first skill', () => askUnknown(0, '2'));
  await stop();
  return table(['20,000 commits, with shared files', 'Processor ms'], rows);
}
