import { createHmac } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { bearer, keyFor, OPERATOR } from '../../access/company.js';
import { sha256, skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { startProgram } from '../../support/program.js';
import { send } from '../../support/service.js';

const AGENT = bearer('agent-key');
const accessWith = (allow: string[], ...keys: object[]) => ({
  keys: [keyFor('operator', 'operators'), keyFor('agent', 'agents'), ...keys],
  rules: [
    { groups: ['operators'], allow: ['*/*'], operator: true },
    { groups: ['agents'], allow },
  ],
});
const plainConfig = () => ({
  sources: [{ id: 'team', dir: tempFolder(skillsNamed('refunds', 'returns')) }],
  access: accessWith(['*/*']),
});

const WAYS_TO_SAVE = {
  'a write in place': (file: string, text: string) => writeFileSync(file, text),
  'a rename': (file: string, text: string) => {
    writeFileSync(`${file}.new`, text);
    renameSync(`${file}.new`, file);
  },
  'a ConfigMap swap': (file: string, text: string) => {
    const inFolder = (name: string) => join(file, '..', name);
    const version = `..${sha256(text)}`;
    mkdirSync(inFolder(version));
    writeFileSync(join(inFolder(version), 'config.yaml'), text);
    symlinkSync(version, inFolder('..next'));
    renameSync(inFolder('..next'), inFolder('..data'));
    symlinkSync('..data/config.yaml', `${file}.new`);
    renameSync(`${file}.new`, file);
  },
};

async function serveConfig(first: object, save = WAYS_TO_SAVE['a rename'], env = {}) {
  const file = join(tempFolder(), 'config.yaml');
  save(file, stringify(first));
  const program = await startProgram(['--config', file], { env });
  const get = (path: string, headers: object = AGENT) => send(program.url, path, { headers });
  const status = async () => (await get('/config', OPERATOR)).json;
  const change = async (next: object) => {
    save(file, stringify(next));
    await expect.poll(status).toMatchObject({ digest: sha256(stringify(next)), error: null });
  };
  const names = async (query = '') => (await get(`/skills${query}`)).json.skills.map(({ name }) => name);
  return { ...program, file, get, status, change, names };
}

test.each(Object.keys(WAYS_TO_SAVE))('a config saved by %s is applied', async (way) => {
  const config = plainConfig();
  const { change, names } = await serveConfig(config, WAYS_TO_SAVE[way]);
  for (const [name, left] of [
    ['refunds', 'returns'],
    ['returns', 'refunds'],
  ]) {
    await change({ ...config, deny: [{ name }] });
    expect(await names()).toEqual([left]);
  }
});

test('a file that is empty, invalid, cut short, gone or without access changes nothing, and says so', async () => {
  const config = plainConfig();
  const { file, get, status, change, names, logs } = await serveConfig(config);
  const { digest } = await status();
  const faults = [
    ['', /empty/],
    ['sources: [', /not valid YAML/],
    ['# Only a comment\n', /empty/],
    [stringify({ ...config, deny: [{ nam: 'refunds' }] }), /nam/],
    [stringify({ sources: config.sources }), /no "access"/],
    ['logLevel: info\n', /"sources"/],
    [null, /cannot be read/],
  ] as const;
  for (const [text, cause] of faults) {
    if (text === null) rmSync(file);
    else writeFileSync(file, text);
    await expect.poll(status).toMatchObject({ digest, error: expect.stringMatching(cause) });
    expect(await names()).toEqual(['refunds', 'returns']);
    expect((await get('/skills', {})).status).toBe(401);
  }
  expect((await get('/metrics', OPERATOR)).text).toContain('skill_config_last_reload_successful 0');
  expect(logs()).toContainEqual(expect.objectContaining({ level: 50, msg: expect.stringContaining('refused') }));

  await change(config);
  const { text } = await get('/metrics', OPERATOR);
  expect(text).toContain('skill_config_last_reload_successful 1');
  expect(text).toContain(`skill_config_info{digest="${digest}"} 1`);
});

test('SIGHUP applies the file again, and does no harm without one', async () => {
  const { child, status } = await serveConfig(plainConfig());
  const { appliedAt } = await status();
  child.kill('SIGHUP');
  await expect.poll(async () => (await status()).appliedAt).not.toBe(appliedAt);

  const bare = await startProgram([]);
  bare.child.kill('SIGHUP');
  await expect.poll(() => bare.output.stdout).toContain('no config file');
  expect((await send(bare.url, '/skills')).status).toBe(200);
});

test('a setting that cannot change gets a warning, and the rest is applied', async () => {
  const config = plainConfig();
  const { get, status, change, logs } = await serveConfig(config);
  await change({ ...config, baseUrl: 'https://tools.example.com', deny: [{ name: 'returns' }] });
  expect((await get('/skills')).json.skills).toMatchObject([{ url: '/skills/refunds' }]);
  expect((await status()).needsRestart).toEqual(['baseUrl']);
  await expect.poll(logs).toContainEqual(expect.objectContaining({ level: 40, setting: 'baseUrl' }));
});

test('every everyday change is made under steady reads, and none fails or sees a mix of two configs', async () => {
  const repository = makeRepository({
    'refunds/SKILL.md': skillText('refunds', { body: 'First.' }),
    ...skillsNamed('takeover', 'retired'),
  });
  repository.commit({ 'refunds/SKILL.md': skillText('refunds', { body: 'Second.' }) });
  const team = { id: 'team', git: repository.url };
  const extra = { id: 'extra', dir: tempFolder(skillsNamed('invoices')) };
  // Each hides "takeover" in its own way, so the rules of the one with the denials of the other would show it.
  const byDenial = (...keys: object[]) => ({ deny: [{ name: 'takeover' }], access: accessWith(['*/*'], ...keys) });
  const byRule = (...keys: object[]) => ({ access: accessWith(['team/re*', 'extra/*'], ...keys) });
  const { url, get, change, names } = await serveConfig({ sources: [team], ...byDenial() }, undefined, {
    HOOK: 'secret',
  });
  const [, older] = (await get('/skills/refunds/versions')).json.versions;
  const retired = (await get('/skills/retired')).json.revision;

  let [isDone, reads] = [false, 0];
  const steadyReads = ['/skills', '/skills/refunds', '/skills?q=work', '/.well-known/skills/index.json', '/readyz'].map(
    async (path) => {
      for (; !isDone; reads++) {
        const { status, text } = await get(path);
        // An index waits for a new source's first attempt, since installers delete what it leaves out.
        if (path.endsWith('index.json') && text.includes('is still loading')) continue;
        expect(status, `${path}: ${text}`).toBe(200);
        expect(text).not.toContain('takeover');
      }
    },
  );

  async function makeEveryChange() {
    const newcomer = bearer('newcomer-key');
    await change({ sources: [team, extra], ...byRule(keyFor('newcomer', 'agents')) });
    await expect.poll(async () => (await get('/skills/invoices', newcomer)).status).toBe(200);

    const broken = { id: 'broken', git: `${repository.url}-missing` };
    await change({ sources: [broken, team], ...byDenial({ ...keyFor('newcomer', 'agents'), expires: '2020-01-01' }) });
    expect([(await get('/skills', newcomer)).status, (await get('/skills/invoices')).status]).toEqual([401, 404]);

    const hold = [{ name: 'refunds', source: 'team', revision: older.revision }];
    await change({ sources: [team], ...byRule(), hold, collections: [{ id: 'desk', skills: ['team/refunds'] }] });
    expect((await get('/skills/refunds?collection=desk')).json).toMatchObject({ instructions: 'First.', held: true });

    const origin = 'https://portal.example.com';
    const hooked = { ...team, ref: 'main', keepDeletedDays: 1, webhookSecretEnv: 'HOOK' };
    await change({
      sources: [hooked],
      ...byDenial(),
      corsOrigins: [origin],
      rateLimit: { perMinute: 1e6 },
      logMissedQueries: true,
    });
    expect((await get('/skills', { ...AGENT, origin })).headers['access-control-allow-origin']).toBe(origin);
    repository.commit({ retired: null });
    const signature = `sha256=${createHmac('sha256', 'secret').update('{}').digest('hex')}`;
    const hook = await send(url, '/sources/team/webhook', {
      method: 'POST',
      headers: { 'x-hub-signature-256': signature },
      body: '{}',
    });
    expect(hook.status).toBe(202);
    await expect.poll(names).toEqual(['refunds']);
    expect((await get(`/skills/retired?revision=${retired}`)).status).toBe(200);

    await change({ sources: [{ ...hooked, exclude: ['takeover'] }], access: accessWith(['*/*']) });
    expect((await get('/skills', { ...AGENT, origin })).headers).not.toHaveProperty('access-control-allow-origin');
  }
  await Promise.all([makeEveryChange().finally(() => (isDone = true)), ...steadyReads]);
  expect(reads).toBeGreaterThan(steadyReads.length);
});
