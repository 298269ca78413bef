import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { SourceStatus } from '../../src/contract/api.js';
import { percentile, table } from '../support/figures.js';
import { get, startService } from '../support/servers.js';
import { commitAll, makeCatalog, scratchFolder, skillName } from '../support/skills.js';
import { skillText, times, writeFiles } from './files.js';

const listOf = (bytes: number) => `list: [${'a,'.repeat(bytes / 2)}a]\n`;
const keys = (count: number) => times(count, (number) => `k${number}: 1\n`).join('');
const manifestOf = (name: string, paths: number) =>
  JSON.stringify({ name, skills: times(paths, (number) => `./${number}`) });

/** Each gives the files of one skill, by their paths in its folder. */
const SHAPES: Record<string, (name: string) => Record<string, string>> = {
  'Plain frontmatter': (name) => ({ 'SKILL.md': skillText(name) }),
  'A list of 62 KB': (name) => ({ 'SKILL.md': skillText(name, listOf(62_000)) }),
  '6,000 keys': (name) => ({ 'SKILL.md': skillText(name, keys(6000)) }),
  'A list of 280 items that needs repair': (name) => ({ 'SKILL.md': skillText(name, `${listOf(560)}note: a: b\n`) }),
  'An agents/openai.yaml of 62 KB': (name) => ({
    'SKILL.md': skillText(name),
    'agents/openai.yaml': `${listOf(62_000)}policy:\n  allow_implicit_invocation: true\n`,
  }),
  'A manifest of 90,000 paths': (name) => ({
    'SKILL.md': skillText(name),
    '.claude-plugin/plugin.json': manifestOf(name, 90_000),
  }),
};

/** Reads of one source, one after another, while another takes in a commit of awkward skills. */
export async function awkwardFiles(skills: number): Promise<string> {
  const [repository, scratch] = [scratchFolder(), scratchFolder()];
  writeFiles(repository, { 'first/SKILL.md': skillText('first') });
  commitAll(repository);
  const sources = [
    { id: 'calm', dir: makeCatalog(10) },
    { id: 'awkward', git: pathToFileURL(repository).href },
  ];
  writeFiles(scratch, { 'config.yaml': JSON.stringify({ cacheDir: join(scratch, 'cache'), poll: 0, sources }) });
  const { url, stop } = await startService('--config', join(scratch, 'config.yaml'));
  const read = () => get(`${url}/skills/${skillName(7)}`);
  for (let round = 0; round < 200; round++) await read();

  const rows = [];
  for (const [round, [shape, filesOf]] of Object.entries(SHAPES).entries()) {
    const names = times(skills, (number) => `shape-${round}-${number}`);
    rmSync(join(repository, 'shapes'), { recursive: true, force: true });
    for (const name of names) writeFiles(join(repository, 'shapes', name), filesOf(name));
    commitAll(repository);

    const started = performance.now();
    let isSyncing = true;
    const syncing = get(`${url}/sources/awkward/sync`, { method: 'POST' }).finally(() => (isSyncing = false));
    const waits: number[] = [];
    while (isSyncing) {
      const asked = performance.now();
      await read();
      waits.push(performance.now() - asked);
    }
    const { state } = JSON.parse((await syncing).toString()) as SourceStatus;
    const seconds = (performance.now() - started) / 1000;
    const { status } = await fetch(`${url}/skills/${names.at(-1)}`);
    if (status !== (state === 'ok' ? 200 : 404)) throw new Error(`The shape "${shape}" answered ${status}`);
    const outcome = `${state === 'ok' ? 'Served' : 'Refused'} after ${seconds.toFixed(1)} s`;
    rows.push([shape, outcome, percentile(waits, 100).toFixed(0)]);
  }
  await stop();
  return table([`A commit of ${skills} skills with`, 'Outcome', 'Slowest read of another source, ms'], rows);
}
