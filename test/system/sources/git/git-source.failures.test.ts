import { randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../../support/files.js';
import { makeRepository, serveRepository } from '../../../support/git.js';
import { startProgram } from '../../../support/program.js';
import { send, startService } from '../../../support/service.js';
import { serveGit } from '../../../support/sources.js';

const version = (body) => ({ 'a/SKILL.md': skillText('a', { body }), 'a/notes.md': `notes ${body}` });

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

test('a hanging remote times out and holds no other source up', async () => {
  const hanging = await serveRepository(makeRepository(skillsNamed('a')));
  hanging.mode = 'hanging';
  const healthy = makeRepository(skillsNamed('b'));
  const sources = [
    { id: 'hanging', git: hanging.url, optional: true },
    { id: 'healthy', git: healthy.url },
  ];
  const patient = await startService({ sources, gitTimeout: 3600 });
  healthy.commit(skillsNamed('c'));
  await patient.post('/sources/healthy/sync');
  expect(await patient.names()).toEqual(['b', 'c']);

  const hasty = await startService({ sources, gitTimeout: 2 });
  expect((await hasty.post('/sources/hanging/sync')).json).toMatchObject({
    state: 'failed',
    error: expect.stringContaining('timed out'),
  });
});

test('a kill in mid-fetch, and the locks that it leaves, block nothing', async () => {
  const repository = makeRepository(version('one'));
  const remote = await serveRepository(repository);
  const cacheDir = tempFolder();
  const start = () => startProgram([remote.url, '--cache-dir', cacheDir]);
  const killed = await start();
  repository.commit({ ...version('two'), 'a/noise.bin': randomBytes(2_000_000) });
  remote.mode = 'cut-in-pack';
  send(killed.url, '/sources/repo/sync', { method: 'POST' }).catch(() => undefined);
  await expect.poll(() => remote.cuts).toBeGreaterThan(0);
  killed.child.kill('SIGKILL');
  await killed.exited;
  const clone = filesUnder(cacheDir)
    .find((path) => path.endsWith('/HEAD'))
    .slice(0, -'HEAD'.length);
  for (const lock of ['HEAD', 'config', 'packed-refs', 'shallow']) writeFileSync(`${clone}${lock}.lock`, '');

  remote.mode = 'up';
  const { url } = await start();
  expect((await send(url, '/sources/repo/sync', { method: 'POST' })).json).toMatchObject({ state: 'ok' });
  expect((await send(url, '/skills/a')).json.instructions).toBe('two');
});

test.each([
  ['deleted', (cacheDir) => rmSync(cacheDir, { recursive: true, maxRetries: 5 })],
  ['stripped of its packs', (cacheDir) => filesUnder(cacheDir).forEach((path) => /pack-/.test(path) && rmSync(path))],
])('a cache that is %s under a running service is rebuilt', async (_how, damage) => {
  const large = randomBytes(600_000);
  const repository = makeRepository({ ...version('one'), 'b/SKILL.md': skillText('b'), 'b/large.bin': large });
  repository.commit(version('two'));
  const cacheDir = tempFolder();
  const service = await serveGit(repository.url, {}, { cacheDir });
  await service.skill('b');
  damage(cacheDir);

  expect((await service.get('/skills/b/resources/large.bin')).bytes.equals(large)).toBe(true);
  expect((await service.get('/skills/a/versions')).json.versions).toHaveLength(2);
  repository.commit(version('three'));
  expect(await service.sync()).toMatchObject({ state: 'ok' });
  expect((await service.get('/skills/a/resources/notes.md')).text).toBe('notes three');
});

test('two servers can share a cache folder', async () => {
  const repository = makeRepository(version('0'));
  const cacheDir = tempFolder();
  const services = await Promise.all([1, 2].map(() => serveGit(repository.url, {}, { cacheDir })));
  for (const body of ['1', '2', '3']) {
    const commit = repository.commit(version(body));
    const statuses = await Promise.all(services.map(({ sync }) => sync()));
    expect(statuses).toMatchObject(Array(2).fill({ state: 'ok', commit }));
    for (const { skill } of services) expect(await skill('a')).toMatchObject({ instructions: body });
  }
});

test('while the remote is down, a damaged cache serves what is whole in it', async () => {
  const noisy = skillText('c', { body: randomBytes(300_000).toString('base64') });
  const remote = await serveRepository(makeRepository({ ...skillsNamed('a', 'd'), 'c/SKILL.md': noisy }));
  const cacheDir = tempFolder();
  await (await serveGit(remote.url, {}, { cacheDir })).stop();
  const pack = filesUnder(cacheDir).find((path) => path.endsWith('.pack'));
  const bytes = readFileSync(pack);
  chmodSync(pack, 0o644);
  writeFileSync(pack, bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 64));
  remote.mode = 'down';
  const service = await serveGit(remote.url, {}, { cacheDir });
  expect(await service.sync()).toMatchObject({ state: 'stale', skills: 2 });
  expect(await service.skill('d')).toMatchObject({ instructions: '# Steps of d' });
  expect((await service.skill('c')).detail).toContain('cache is damaged');

  remote.mode = 'up';
  expect(await service.sync()).toMatchObject({ state: 'ok', skills: 3 });
  expect((await service.get('/diagnostics')).json.diagnostics).toEqual([]);
});
