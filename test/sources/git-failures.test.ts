import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { makeRepository, serveRepository } from '../support/git.js';
import { startProgram } from '../support/program.js';
import { send, startService } from '../support/service.js';
import { serveGit } from '../support/sources.js';

const version = (body) => ({ 'a/SKILL.md': skillText('a', { body }), 'a/notes.md': `notes ${body}` });
const UNKNOWN = 'f'.repeat(64);

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

test('a remote that is down takes nothing away, even across a restart', async () => {
  const repository = makeRepository(version('one'));
  const remote = await serveRepository(repository);
  const cacheDir = tempFolder();
  const before = await serveGit(remote.url, {}, { cacheDir });
  const { revision } = await before.skill('a');
  repository.commit(version('two'));
  await before.sync();
  remote.mode = 'down';
  expect(await before.sync()).toMatchObject({ state: 'stale', skills: 1, error: expect.stringContaining('fetch') });
  await before.stop();

  const after = await serveGit(remote.url, {}, { cacheDir });
  expect((await after.get('/readyz')).status).toBe(200);
  expect(await after.skill('a')).toMatchObject({ instructions: 'two' });
  expect(await after.skill('a', revision)).toMatchObject({ instructions: 'one' });
  expect(await after.skill('a', UNKNOWN)).toMatchObject({ status: 503, code: 'unavailable' });
  remote.mode = 'up';
  expect(await after.sync()).toMatchObject({ state: 'ok', error: null });
});

test('with no cache, the service is not ready until its remote is back', async () => {
  const remote = await serveRepository(makeRepository(version('one')));
  remote.mode = 'down';
  const service = await serveGit(remote.url, {}, {}, { waitUntilReady: false });
  expect(await service.sync()).toMatchObject({ state: 'failed' });
  expect((await service.get('/healthz')).status).toBe(200);
  expect((await service.get('/readyz')).status).toBe(503);
  expect(await service.skill('a')).toMatchObject({ status: 503, code: 'unavailable' });
  remote.mode = 'up';
  await service.ready;
  expect(await service.names()).toEqual(['a']);
});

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

test('a source whose folder is removed keeps what it last held', async () => {
  const repository = makeRepository({ 'skills/a/SKILL.md': skillText('a'), 'README.md': 'Skills' });
  repository.commit({ skills: null });
  const service = await serveGit(repository.url, { path: 'skills' });
  expect(await service.sync()).toMatchObject({ state: 'stale', error: expect.stringContaining('"skills"') });
  expect(await service.names()).toEqual(['a']);
});

test('a token shows in no log, answer, argument list or cached file', async () => {
  const token = `token-${randomBytes(8).toString('hex')}`;
  const forms = [token, btoa(`reader:${token}`)];
  const remote = await serveRepository(makeRepository(version('one')), `reader:${token}`);
  // A `git` ahead of the real one on PATH, which records its arguments.
  const spy = tempFolder();
  writeFileSync(join(spy, 'git'), `#!/bin/sh\necho "$@" >> "${spy}/calls"\nPATH="\${PATH#*:}" exec git "$@"\n`, {
    mode: 0o755,
  });
  const cacheDir = tempFolder();
  const sources = [
    { id: 'variable', git: remote.url, tokenEnv: 'GOOD' },
    { id: 'inline', git: remote.url.replace('//', `//reader:${token}@`), ref: 'main' },
    { id: 'wrong', git: remote.url, ref: 'other', tokenEnv: 'WRONG', optional: true },
  ];
  const environment = {
    GOOD: `reader:${token}`,
    WRONG: `${token}x`,
    PATH: `${spy}:${process.env.PATH}`,
    GIT_TRACE: '1',
  };
  const service = await startService({ sources, cacheDir }, { environment });
  expect((await service.post('/sources/wrong/sync')).json.error).toContain('credential');
  remote.mode = 'down';
  await service.post('/sources/inline/sync');

  const calls = readFileSync(join(spy, 'calls'), 'utf8');
  expect(calls).toContain('fetch');
  const answer = (await service.get('/sources')).text;
  await service.stop();
  const cached = filesUnder(cacheDir).map((path) => path + readFileSync(path, 'latin1'));
  for (const text of [calls, answer, JSON.stringify(service.logs), ...cached])
    for (const form of forms) expect(text).not.toContain(form);
});
