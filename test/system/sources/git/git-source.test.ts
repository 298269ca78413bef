import { pino } from 'pino';
import { expect, test } from 'vitest';
import { configSchema } from '../../../../src/config/schema.js';
import { makeSource } from '../../../../src/sources/make-source.js';
import { skillText, tempFolder } from '../../../support/files.js';
import { makeRepository, serveRepository } from '../../../support/git.js';
import { serveGit } from '../../../support/sources.js';

const version = (body) => ({ 'a/SKILL.md': skillText('a', { body }), 'a/notes.md': `notes ${body}` });
const UNKNOWN = 'f'.repeat(64);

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

test('a source whose folder is removed keeps what it last held', async () => {
  const repository = makeRepository({ 'skills/a/SKILL.md': skillText('a'), 'README.md': 'Skills' });
  repository.commit({ skills: null });
  const service = await serveGit(repository.url, { path: 'skills' });
  expect(await service.sync()).toMatchObject({ state: 'stale', error: expect.stringContaining('"skills"') });
  expect(await service.names()).toEqual(['a']);
});

test('offline, the cache is served and nothing is fetched', async () => {
  const repository = makeRepository(version('one'));
  const remote = await serveRepository(repository);
  const cacheDir = tempFolder();
  await (await serveGit(remote.url, {}, { cacheDir })).stop();
  const fetched = remote.fetches.length;
  const config = configSchema.parse({
    cacheDir,
    sources: [
      { id: 'cached', git: remote.url, tokenEnv: 'NOT_SET' },
      { id: 'new', git: remote.url, ref: 'main' },
    ],
  });
  const host = { log: pino({ enabled: false }), environment: process.env, isLive: false, isOffline: true };
  const [cached, fresh] = config.sources.map((entry) => makeSource(entry, config, host, async () => undefined));
  await Promise.all([cached, fresh].map((source) => source.sync().then(() => source.close())));
  expect([cached.state, cached.content.skills.length]).toEqual(['ok', 1]);
  expect([fresh.state, fresh.error]).toEqual(['failed', expect.stringContaining('offline')]);
  expect(remote.fetches).toHaveLength(fetched);
});
