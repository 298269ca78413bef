import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillText, tempFolder } from '../../../../support/files.js';
import { makeRepository, serveRepository } from '../../../../support/git.js';
import { serveGit } from '../../../../support/sources.js';

const version = (body) => ({ 'skills/a/SKILL.md': skillText('a', { body }), 'skills/a/notes.md': `notes ${body}` });
const BULK_BYTES = 300_000;
const bulk = () => ({ 'app/bulk.bin': randomBytes(BULK_BYTES) });

async function monorepo(files = {}) {
  const repository = makeRepository({ ...bulk(), ...files });
  repository.git('config', 'uploadpack.allowFilter', 'true');
  const remote = await serveRepository(repository);
  const cacheDir = tempFolder();
  const start = (path = 'skills', settings = { cacheDir }) => serveGit(remote.url, { path }, settings);
  return { repository, remote, cacheDir, start };
}

test('only the folder is fetched, and all its versions are served through an outage', async () => {
  const { repository, remote, start } = await monorepo({ 'app/moved.md': 'From outside' });
  repository.commit({ ...version('one'), ...bulk() });
  repository.commit(version('two'));
  const running = await start();
  repository.commit({ ...version('three'), ...bulk(), 'app/moved.md': null, 'skills/a/moved.md': 'From outside' });
  repository.commit(version('four'));
  expect(await running.sync()).toMatchObject({ state: 'ok' });
  await running.stop();
  expect(remote.bytesSent).toBeLessThan(BULK_BYTES / 10);

  remote.mode = 'down';
  const { get, logs } = await start();
  const { versions } = (await get('/skills/a/versions')).json;
  const notes = versions.map(
    async ({ revision }) => (await get(`/skills/a/resources/notes.md?revision=${revision}`)).text,
  );
  expect(await Promise.all(notes)).toEqual(['notes four', 'notes three', 'notes two', 'notes one']);
  expect((await get('/skills/a/resources/moved.md')).text).toBe('From outside');
  expect(JSON.stringify(logs)).not.toContain('damaged');
});

test('a side branch that becomes the first-parent line brings its versions along', async () => {
  const { repository, start } = await monorepo(version('one'));
  repository.git('switch', '-c', 'topic');
  repository.commit(version('draft'));
  repository.commit(version('final'));
  repository.git('switch', 'main');
  repository.git('merge', '--no-ff', '-m', 'Merge', 'topic');
  const service = await start();
  repository.git('switch', 'topic');
  repository.git('merge', '--no-ff', '-m', 'Merge back', 'main');
  repository.git('branch', '-f', 'main', 'topic');
  await service.sync();
  expect((await service.get('/skills/a/versions')).json.versions).toHaveLength(3);
});

test('a path may be a link, and a link out of it is not followed', async () => {
  const { remote, start } = await monorepo({
    ...version('one'),
    '.claude/skills': { symlink: '../skills' },
    'app/link': { symlink: 'bulk.bin' },
    'skills/out': { symlink: '../app/link' },
  });
  const service = await start('.claude/skills');
  expect(await service.sync()).toMatchObject({ state: 'ok' });
  expect((await service.get('/skills/a/resources/notes.md')).text).toBe('notes one');
  expect(remote.bytesSent).toBeLessThan(BULK_BYTES / 10);
});

test('a whole clone in the cache is used, with the remote down', async () => {
  const { remote, start } = await monorepo(version('one'));
  await (await start('')).stop();
  remote.mode = 'down';
  expect(await (await start()).skill('a')).toMatchObject({ instructions: 'one' });
});

test('a host that leaves blobs out but will not send them is cloned whole', async () => {
  const { remote, start } = await monorepo(version('one'));
  remote.intercept = ({ headers }) => void delete headers['git-protocol'];
  expect(await (await start()).skill('a')).toMatchObject({ instructions: 'one' });
  expect(remote.bytesSent).toBeGreaterThan(BULK_BYTES);
});

test('blobs that the cache has lost are fetched again', async () => {
  const noise = randomBytes(20_000);
  const { cacheDir, start } = await monorepo({ ...version('one'), 'skills/a/noise.bin': noise });
  await (await start()).stop();
  const files = readdirSync(cacheDir, { recursive: true }).map((path) => join(cacheDir, path));
  const pack = files.find((path) => path.endsWith('.pack') && statSync(path).size > noise.length);
  for (const path of files.filter((each) => each.startsWith(pack.slice(0, -'pack'.length)))) rmSync(path);
  expect((await (await start()).get('/skills/a/resources/noise.bin')).bytes.equals(noise)).toBe(true);
});
