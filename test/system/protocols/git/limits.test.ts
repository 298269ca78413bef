import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Audit } from '../../../../src/access/audit.js';
import { GIT_LIMITS } from '../../../../src/protocols/git/limits.js';
import { Repositories } from '../../../../src/protocols/git/repositories.js';
import { UploadRequest } from '../../../../src/protocols/git/wire.js';
import { SILENT } from '../../../../src/runtime/log.js';
import { skillsNamed, tempFolder, writeFiles } from '../../../support/files.js';
import { makeRepository } from '../../../support/git.js';
import { serveFiles, startService } from '../../../support/service.js';
import {
  bytesUnder,
  CATALOG,
  clone,
  fetchBody,
  gitClient,
  postToGit,
  watchedGit,
} from '../../../protocols/git-client.js';

const MB = 1_000_000;
const withData = (name: string, bytes: number) => ({ ...skillsNamed(name), [`${name}/data.bin`]: randomBytes(bytes) });
/** Differs for each number, so that no two requests share an answer. */
const distinctFetch = (commit: string, number: number) => fetchBody(2, [commit], [String(number).padStart(40, 'a')]);

test('a one-skill change reads that skill, and takes about its room on disk', async () => {
  const cacheDir = tempFolder();
  const skills = Array.from({ length: 200 }, (_, number) => withData(`skill-${number}`, 20_000));
  const { url, folder, catalog } = await serveFiles(Object.assign({}, ...skills), { cacheDir });
  const reads = () => catalog.caches.reduce((sum, { hits, misses }) => sum + hits + misses, 0);
  const { commit } = await clone(url + CATALOG);
  await expect.poll(() => bytesUnder(cacheDir)).toBeLessThan(9 * MB);
  const before = { reads: reads(), bytes: bytesUnder(cacheDir) };

  writeFiles(folder, { 'skill-7/data.bin': randomBytes(20_000) });
  await expect.poll(() => gitClient().head(url + CATALOG)).not.toBe(commit);
  await clone(url + CATALOG);
  expect(reads() - before.reads).toBeLessThan(20);
  await expect.poll(() => bytesUnder(cacheDir) - before.bytes).toBeLessThan(MB);
});

test('clients that do not read hold no process, and their files go when they do', async () => {
  const cacheDir = tempFolder();
  const git = watchedGit('echo $$ >> "$HERE/pids"');
  const sources = [{ id: 'local', dir: tempFolder(withData('large', 12 * MB)) }];
  const { url } = await startService({ sources, cacheDir }, git);
  const commit = await gitClient().head(url + CATALOG);
  const headers = { 'content-type': 'application/x-git-upload-pack-request', 'git-protocol': 'version=2' };
  const stalled = Array.from({ length: GIT_LIMITS.processes + 1 }, (_, number) =>
    request(`${url}${CATALOG}/git-upload-pack`, { method: 'POST', headers, agent: false })
      .on('error', () => undefined)
      .end(distinctFetch(commit, number)),
  );
  await Promise.all(stalled.map((each) => once(each, 'response')));
  const pids = readFileSync(join(git.folder, 'pids'), 'utf8').trim().split('\n');
  expect(pids).toHaveLength(stalled.length);
  for (const pid of pids) expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH');
  expect((await clone(url + CATALOG)).read('skills/large/data.bin')).toHaveLength(12 * MB);

  expect(bytesUnder(cacheDir)).toBeGreaterThan(60 * MB);
  for (const each of stalled) each.destroy();
  await expect.poll(() => bytesUnder(cacheDir)).toBeLessThan(25 * MB);
});

test('a client that leaves before its answer is ready leaves no file', async () => {
  const cacheDir = tempFolder();
  const git = watchedGit('until [ -e "$HERE/go" ]; do sleep 0.05; done');
  const sources = [{ id: 'local', dir: tempFolder(withData('large', MB)) }];
  const { url, logs } = await startService({ sources, cacheDir }, git);
  const commit = await gitClient().head(url + CATALOG);
  const headers = { 'content-type': 'application/x-git-upload-pack-request', 'git-protocol': 'version=2' };
  const leaving = request(`${url}${CATALOG}/git-upload-pack`, { method: 'POST', headers }).on('error', () => undefined);
  leaving.end(distinctFetch(commit, 0));
  await expect.poll(git.runs).toBe(1);
  leaving.destroy();
  await expect.poll(() => logs.some(({ status }) => status === 499)).toBe(true);

  writeFiles(git.folder, { go: '' });
  expect((await postToGit(url, CATALOG, 2, distinctFetch(commit, 0))).bytes.length).toBeGreaterThan(MB);
  await expect.poll(() => bytesUnder(cacheDir)).toBeLessThan(2.5 * MB);
});

test('past the bound on processes a fetch is 503, while polls are answered and equal fetches share a process', async () => {
  const git = watchedGit('until [ -e "$HERE/go" ]; do sleep 0.2; done');
  const { url } = await startService({ sources: [{ id: 'local', dir: tempFolder(skillsNamed('tide')) }] }, git);
  const commit = await gitClient().head(url + CATALOG);
  const ask = (number: number) => postToGit(url, CATALOG, 2, distinctFetch(commit, number));
  const room = GIT_LIMITS.processes + GIT_LIMITS.waiting;
  const equal = [ask(0), ask(0), ask(0)];
  await expect.poll(git.runs).toBe(1);
  const answers = [...equal, ...Array.from({ length: room }, (_, number) => ask(number + 1))];

  expect(await Promise.race(answers)).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
  expect(await gitClient().head(url + CATALOG)).toBe(commit);
  await expect.poll(git.runs).toBe(GIT_LIMITS.processes);
  writeFiles(git.folder, { go: '' });
  expect((await Promise.all(answers)).filter(({ status }) => status !== 200)).toHaveLength(1);
  expect(git.runs()).toBe(room);
});

/** The repositories of a service's catalog, within smaller bounds. */
async function bounded(files, bounds) {
  const { catalog, folder } = await serveFiles(files);
  const cacheDir = tempFolder();
  const repositories = new Repositories(
    cacheDir,
    { environment: process.env, log: SILENT },
    { ...GIT_LIMITS, ...bounds },
  );
  onTestFinished(() => repositories.close());
  const head = async () => {
    const audit = new Audit();
    await repositories.greeting(0, catalog.reader(), audit);
    return audit.commit;
  };
  const fetch = async (number = 0) => {
    const asked = new UploadRequest(2, Buffer.from(distinctFetch(await head(), number)));
    return (await repositories.answer(asked, catalog.reader(), new Audit())).body;
  };
  return { folder, cacheDir, head, fetch };
}

test('the disk stays within its bounds however often skills change', async () => {
  const { folder, cacheDir, head, fetch } = await bounded(withData('tide', MB), {
    storeBytes: 2.5 * MB,
    answerBytes: 3.5 * MB,
  });
  for (let round = 0; round < 6; round++) {
    const before = await head();
    writeFiles(folder, withData('tide', MB));
    await expect.poll(head).not.toBe(before);
    expect((await buffer(await fetch())).length).toBeGreaterThan(MB);
    await expect.poll(() => bytesUnder(cacheDir)).toBeLessThan(6 * MB);
  }
});

test('a fetch for which unread answers leave no room is refused until they go', async () => {
  const { fetch } = await bounded(withData('tide', MB), { answerBytes: 2.5 * MB });
  const unread = await fetch(1);
  await expect(fetch(2)).rejects.toMatchObject({ code: 'unavailable', message: /disk space/ });
  unread.destroy();
  await expect.poll(() => fetch(2).then(buffer)).toBeInstanceOf(Buffer);
});

test('a source that adds over 1 GiB loses its large skills, with a diagnostic, and the others lose nothing', async () => {
  const sizes = { large: 530 * MB, larger: 531 * MB, medium: 20 * MB };
  const dir = tempFolder(skillsNamed(...Object.keys(sizes), 'note'));
  for (const [name, bytes] of Object.entries(sizes)) {
    writeFiles(dir, { [`${name}/data.bin`]: '' });
    truncateSync(join(dir, name, 'data.bin'), bytes);
  }
  const sources = [
    { id: 'media', dir },
    { id: 'team', dir: tempFolder(skillsNamed('tide')) },
  ];
  const { url, get } = await startService({ sources });
  const { git } = await clone(url + CATALOG, {}, '--bare');
  expect(await git('ls-tree', '--name-only', 'HEAD:skills')).toBe('medium\nnote\ntide');
  expect(
    (await get('/diagnostics')).json.diagnostics.filter(({ code }) => code === 'protocol-ineligible'),
  ).toMatchObject(['large', 'larger'].map((path) => ({ path, message: expect.stringContaining('1024 MiB') })));
});

test('servers share a cache folder, clear away what dead ones left, and leave the sources’ clones alone', async () => {
  const settings = {
    sources: [{ id: 'team', git: makeRepository(skillsNamed('tide')).url }],
    cacheDir: tempFolder(),
    poll: 0,
  };
  const served = join(settings.cacheDir, 'served');
  const [first, second] = [await startService(settings), await startService(settings)];
  await second.catalog.idle();
  const clones = () => readdirSync(join(settings.cacheDir, 'git'), { recursive: true }).sort();
  const clonesBefore = clones();
  const { commit } = await clone(first.url + CATALOG);

  const [, host] = readdirSync(served)[0].split('-');
  const tail = '0'.repeat(12);
  const [killed, silent, elsewhere] = [
    `${host}-${spawnSync('true').pid}-${tail}`,
    `00000000-1-${tail}`,
    `00000000-2-${tail}`,
  ];
  writeFiles(served, Object.fromEntries([killed, silent, elsewhere].map((name) => [`${name}/objects`, 'left'])));
  utimesSync(join(served, silent), 0, 0);
  expect((await clone(second.url + CATALOG)).commit).toBe(commit);
  await expect.poll(() => readdirSync(served)).toHaveLength(3);

  await second.stop();
  expect((await clone(first.url + CATALOG, { version: 0 })).commit).toBe(commit);
  await first.stop();
  expect(readdirSync(served)).toEqual([elsewhere]);
  expect(clones()).toEqual(clonesBefore);
});

test('a cache that is cleared under the server is made again, and one that cannot be written is named', async () => {
  const cacheDir = join(tempFolder({ cache: 'A file is in the way.' }), 'cache');
  const { url } = await serveFiles(withData('tide', MB), { cacheDir });
  await expect(clone(url + CATALOG, { version: 0 })).rejects.toThrow(/cacheDir is writable/);
  for (let round = 0; round < 2; round++) {
    rmSync(cacheDir, { recursive: true, force: true });
    expect((await clone(url + CATALOG)).skills()).toEqual(['tide']);
  }
});
