import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Activation } from '../../src/contract/api.js';
import { get, MAIN } from '../support/servers.js';
import { prose, scratchFolder, skillName } from '../support/skills.js';
import { anySkill, PLUGIN_SKILLS, PLUGINS, SECRET, SKILLS } from './world.js';

type Task = () => Promise<unknown>;

const run = promisify(execFile);
export const oneOf = <Item>(items: readonly Item[]): Item => items[randomInt(items.length)]!;

function checkOneVersion(texts: string[]): void {
  const editions = new Set(texts.map((text) => /^Edition \d+$/m.exec(text)?.[0]));
  if (editions.size !== 1 || editions.has(undefined)) throw new Error(`A mix of versions: ${[...editions].join(', ')}`);
}

function checkNoSecret(text: string): string {
  if (text.includes(SECRET)) throw new Error('A hidden skill was seen');
  return text;
}

function checkInstalled(folder: string): void {
  const names = readdirSync(folder);
  if (names.length !== 3 + PLUGINS.length * PLUGIN_SKILLS.length && names.length !== 3 + PLUGIN_SKILLS.length)
    throw new Error(`The collection came as ${names.join(', ')}`);
  for (const name of names.map(checkNoSecret)) {
    const files = readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' }).filter((path) =>
      path.endsWith('.md'),
    );
    checkOneVersion(files.map((path) => readFileSync(join(folder, name, path), 'utf8')));
  }
}

/** Left to the tasks, the caches would go on filling for a quarter of an hour, and hide a leak behind their growth. */
export async function fillCaches(url: string, key: string): Promise<void> {
  const headers = { authorization: `Bearer ${key}` };
  for (let number = 0; number < SKILLS; number++) {
    const skill = `/skills/${skillName(number)}`;
    // A cache may take only what is asked for twice.
    for (const path of [`${skill}/archive.zip`, `${skill}/archive.zip`, `${skill}?source=local`, `/ui${skill}`])
      await get(url + path, { headers });
  }
  // Together these pages are larger than the response cache.
  for (let limit = SKILLS; limit > SKILLS - 100; limit--)
    for (let asked = 0; asked < 2; asked++) await get(`${url}/skills?limit=${limit}`, { headers });
}

/** What agents do. Each task throws on a failure, a mix of versions or a sight of the hidden skill. */
export function agentTasks(url: string, key: string): Task[] {
  const headers = { authorization: `Bearer ${key}` };
  const read = async (path: string, init?: RequestInit) =>
    checkNoSecret((await get(path.startsWith('/') ? url + path : path, { headers, ...init })).toString());

  async function readPinned(name: string): Promise<void> {
    const { instructions, resources } = JSON.parse(await read(`/skills/${name}`)) as Activation;
    await delay(randomInt(20));
    checkOneVersion([instructions, await read(resources[0]!.url)]);
  }

  async function callMcp(): Promise<void> {
    const params = { name: 'activate_skill', arguments: { name: anySkill() } };
    const answer = await read('/mcp', {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    });
    if (!answer.includes('<skill_content')) throw new Error(`MCP did not activate: ${answer}`);
  }

  async function askFor(name: string): Promise<void> {
    const response = await fetch(`${url}/skills/${name}`, { headers });
    // Until a source that a config adds has loaded, no name is known to be missing.
    const isUnknown = (await response.text()).includes('still loading');
    if (!(isUnknown ? [503] : [404, 410]).includes(response.status))
      throw new Error(`${name} answered ${response.status}`);
  }

  return [
    () => readPinned(anySkill()),
    () => readPinned(anySkill()),
    () => readPinned(`${oneOf(PLUGINS)}:${oneOf(PLUGIN_SKILLS)}`),
    callMcp,
    () => read(`/skills/${anySkill()}?source=local`),
    () => read(`/skills?limit=${randomInt(1, 200)}`),
    () => read('/skills?collection=desk&include=revision'),
    () => read('/collections/desk/.well-known/agent-skills/index.json'),
    () => read(`/skills?q=${encodeURIComponent(`steps ${prose(randomInt(1e6), 60)}`)}`),
    () => read(`/skills/${anySkill()}/versions`),
    () => read(`/ui/skills/${anySkill()}`),
    async () => (await fetch(`${url}/skills/${anySkill()}/archive.zip`, { headers })).body?.cancel(),
    () => askFor(oneOf([SECRET, `missing-${randomInt(1e6)}`])),
  ];
}

/** What editors do: a clone with git, which is never tried again. */
export function cloneTask(url: string, key: string): Task {
  const cwd = scratchFolder();
  return async () => {
    rmSync(join(cwd, 'clone'), { recursive: true, force: true });
    const settings = [`http.extraHeader=Authorization: Bearer ${key}`, `protocol.version=${oneOf([0, 2])}`];
    const args = ['clone', '--quiet', '--depth=1', `${url}/git/collections/desk.git`, 'clone'];
    await run('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd });
    checkInstalled(join(cwd, 'clone/skills'));
  };
}

/** What sandboxes do: a `pull` into a folder that is kept. */
export function pullTask(url: string, key: string): Task {
  const cwd = scratchFolder();
  const env = { ...process.env, SKILL_CATALOG_TOKEN: key, HOME: scratchFolder() };
  return async () => {
    await run(process.execPath, [MAIN, 'pull', url, '--collection', 'desk', '--to', 'pulled'], { cwd, env });
    checkInstalled(join(cwd, 'pulled'));
  };
}
