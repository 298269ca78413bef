import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashKey, makeKey } from '../../src/access/keys.js';
import type { Activation } from '../../src/contract/api.js';
import { table } from '../support/figures.js';
import { activateAll, get, getJson, startService, untilIdle, type Server } from '../support/servers.js';
import { makeCatalog, prose, scratchFolder, skillName } from '../support/skills.js';
import { startFastify, startNginx } from './baselines.js';
import { compare, type Load } from './wrk.js';

export const ACTIVATION = `/skills/${skillName(7)}`;
export const everySkill = (count: number) =>
  Array.from({ length: count }, (_, number) => `/skills/${skillName(number)}`);

/** Every feature that a hot request passes: a key that expires, rules, a limit, CORS, a denial, a hold and a collection. */
function guardedConfig(dir: string, key: string, { name, revision }: Activation): string {
  const file = join(scratchFolder(), 'config.yaml');
  const config = {
    sources: [{ id: 'skills', dir, share: ['docs/**'] }],
    deny: [{ name: skillName(1999) }],
    hold: [{ name, source: 'skills', revision }],
    collections: [{ id: 'desk', skills: ['skills/skill-1*'] }],
    corsOrigins: ['https://portal.example.com'],
    rateLimit: { perMinute: 1e9 },
    access: {
      keys: [{ id: 'agent', sha256: hashKey(key), groups: ['agents'], expires: '2999-01-01' }],
      rules: [{ groups: ['agents'], allow: ['skills/garden:*', 'skills/release-*', 'skills/skill-*'] }],
    },
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

/** Hot answers on 2,000 skills, beside both baselines and with every feature on. */
export async function hotAnswers(): Promise<string> {
  const [dir, key] = [makeCatalog(2000), makeKey()];
  const open = await startService(dir);
  const activation = await getJson<Activation>(open.url + ACTIVATION);
  const guarded = await startService('--config', guardedConfig(dir, key, activation));
  const paths = { activation: ACTIVATION, file: activation.resources[0]!.url, page: '/skills?limit=50' };
  const bodies: Record<string, Buffer> = {};
  for (const [name, path] of Object.entries(paths)) bodies[name] = await get(open.url + path);
  const [nginx, fastify] = [await startNginx(bodies), await startFastify(bodies)];

  const rows = [];
  for (const [name, path] of Object.entries(paths)) {
    const { rate, ratio } = await compare({
      fastify: { url: `${fastify.url}/${name}` },
      nginx: { url: `${nginx.url}/${name}` },
      open: { url: open.url + path },
      guarded: { url: guarded.url + path, headers: { Authorization: `Bearer ${key}` } },
    });
    rows.push([
      `${name}, ${bodies[name]!.length} bytes`,
      ...(['nginx', 'fastify', 'open'] as const).map(rate),
      ratio('open', 'nginx'),
      ratio('open', 'fastify'),
      ratio('guarded', 'nginx'),
    ]);
  }
  await Promise.all([open, guarded, nginx, fastify].map((server) => server.stop()));
  return table(
    ['Answer', 'nginx/s', 'Fastify/s', 'Service/s', 'Of nginx', 'Of Fastify', 'All features on, of nginx'],
    rows,
  );
}

/** Work that is not one prepared answer, on a catalog of 2,000 skills and one of 20,000. */
export async function otherLoads(small: Server, large: Server): Promise<Record<string, Load>> {
  const call = { name: 'activate_skill', arguments: { name: skillName(7) } };
  const mcp = {
    url: `${small.url}/mcp`,
    headers: { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: call }),
  };
  // MCP reports a failure under status 200.
  const answer = (await get(mcp.url, { method: 'POST', ...mcp })).toString();
  if (!answer.includes('<skill_content')) throw new Error(`MCP did not activate: ${answer}`);

  const queries = Array.from({ length: 500 }, (_, seed) => `/skills?q=${encodeURIComponent(prose(seed + 3e6, 80))}`);
  const loads = {
    'One activation': { url: small.url + ACTIVATION },
    'Each of 2,000 in turn, which fit in the caches': { url: small.url, paths: everySkill(2000) },
    'Each of 20,000 in turn, so that the caches miss': {
      url: large.url,
      paths: everySkill(20_000),
      after: () => untilIdle(large.pid),
    },
    'Search of 2,000, with 500 queries in turn': { url: small.url, paths: queries },
    'activate_skill over MCP': mcp,
  };
  // A skill's first activation also hashes its files and counts its tokens, which a miss after that does not.
  await activateAll(large.url, 20_000);
  await activateAll(small.url, 2000);
  return loads;
}

export async function otherWork(): Promise<string> {
  const small = await startService(makeCatalog(2000), '--preload');
  const large = await startService(makeCatalog(20_000), '--poll', '0');
  const loads = await otherLoads(small, large);
  const { rate, ratio } = await compare(loads);
  await Promise.all([small.stop(), large.stop()]);
  return table(
    ['Work', 'Requests/s', 'Of one activation'],
    Object.keys(loads).map((name) => [name, rate(name), ratio(name, 'One activation')]),
  );
}

export async function catalogSize(): Promise<string> {
  // The two share a core, so a rescan of the large one would slow both.
  const start = (count: number) => startService(makeCatalog(count), '--poll', '0');
  const [small, large] = [await start(1000), await start(100_000)];
  await untilIdle(large.pid);
  const started = performance.now();
  await get(`${large.url}/sources/skills/sync`, { method: 'POST' });
  const rescanSeconds = (performance.now() - started) / 1000;
  const { rate, ratio } = await compare({
    small: { url: small.url + ACTIVATION },
    large: { url: large.url + ACTIVATION },
  });
  await Promise.all([small.stop(), large.stop()]);
  return table(
    ['Activations/s on 1,000 skills', 'On 100,000', 'Ratio', 'A rescan of 100,000, s'],
    [[rate('small'), rate('large'), ratio('large', 'small'), rescanSeconds.toFixed(1)]],
  );
}
