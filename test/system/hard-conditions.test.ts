import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Connections } from '../../src/http/connections.js';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startProgram } from '../support/program.js';
import { beginDownload, send, serveFiles } from '../support/service.js';

const LARGE = { ...skillsNamed('a'), 'a/large.bin': Buffer.alloc(48_000_000, 'x') };
const LARGE_PATH = '/skills/a/resources/large.bin';
const withLimit = (flag) => ({ wrapper: ['sh', '-c', `ulimit ${flag}; exec "$@"`, 'sh'] });
const sync = async ({ url }) => (await send(url, '/sources/repo/sync', { method: 'POST' })).json;

// Root reads and writes whatever a file's mode says, until it gives up the capabilities to.
const BOUND_BY_MODES =
  process.getuid?.() === 0 ? { wrapper: ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] } : {};

describe.runIf(existsSync('/proc/self/fd'))('aborted downloads', () => {
  function held({ child: { pid } }) {
    const targets = readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
      } catch {
        return [];
      }
    });
    return targets.filter((target) => /large\.bin|^socket:/.test(target)).length;
  }

  test.each([
    ['a folder', () => tempFolder(LARGE)],
    ['git', () => makeRepository(LARGE).url],
  ])('from %s leave nothing open, and are logged', async (_kind, makeSource) => {
    const program = await startProgram([makeSource()]);
    await send(program.url, '/skills/a');
    const before = held(program);
    const paths = [LARGE_PATH, '/skills/a/archive.zip'].flatMap((path) => Array(5).fill(path));
    const downloads = await Promise.all(paths.map((path) => beginDownload(program.url, path)));
    expect(held(program)).toBeGreaterThan(before + 10);
    for (const download of downloads) download.destroy();
    await expect.poll(() => held(program)).toBeLessThanOrEqual(before);
    await expect.poll(() => program.logs().filter(({ aborted }) => aborted)).toHaveLength(10);
  });
});

test('pipelined requests are each logged once, answered or not', async () => {
  const { url, logs } = await serveFiles(LARGE);
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  const paths = ['/skills', '/skills/a', LARGE_PATH, LARGE_PATH, '/skills/a'];
  socket.write(
    paths.map((path, index) => `GET ${path} HTTP/1.1\r\nHost: localhost\r\nX-Request-Id: ${index}\r\n\r\n`).join(''),
  );
  const outcomes = () =>
    logs.filter(({ route }) => route).map(({ requestId, aborted = false }) => `${requestId} ${aborted}`);
  await expect.poll(outcomes).toHaveLength(2);
  socket.destroy();
  await expect.poll(() => outcomes().sort()).toEqual(['0 false', '1 false', '2 true', '3 true', '4 true']);
});

test('an answer that makes no progress is dropped, and one that is still being worked out is not', async () => {
  const dropped = [];
  const server = createServer((request, response) => {
    response.on('close', () => request.socket.errored && dropped.push(request.url));
    if (request.url === '/stalled') response.end(LARGE['a/large.bin']);
  });
  const connections = new Connections(server, 200);
  onTestFinished(() => connections.drain(0));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  send(url, '/waiting').catch(() => undefined);
  await beginDownload(url, '/stalled');
  await expect.poll(() => dropped).toEqual(['/stalled']);
});

test('on SIGTERM the server reports not ready, finishes a download, flushes its log and exits 0', async () => {
  const program = await startProgram([tempFolder(LARGE)]);
  const download = await beginDownload(program.url, LARGE_PATH);
  program.child.kill('SIGTERM');
  await expect.poll(async () => (await send(program.url, '/readyz')).status).toBe(503);
  expect(Buffer.concat(await download.toArray())).toHaveLength(48_000_000);
  expect(await program.exited).toBe(0);
  expect(program.logs().find(({ resource }) => resource)).toMatchObject({ status: 200 });
  expect(program.logs().some(({ aborted }) => aborted)).toBe(false);
});

test.each([
  ['is gone', (stdout) => stdout.destroy()],
  ['has stalled', (stdout) => stdout.pause()],
])('a log reader that %s holds up neither requests nor the exit', async (_how, spoil) => {
  const { url, child } = await startProgram([tempFolder(skillsNamed('a'))]);
  spoil(child.stdout);
  for (let count = 0; count < 600; count++)
    expect((await send(url, `/skills/a/resources/${'x'.repeat(1000)}`)).status).toBe(404);
  child.kill('SIGTERM');
  expect((await once(child, 'exit'))[0]).toBe(0);
});

test('unreadable files refuse their own skill and no other', async () => {
  const folder = tempFolder({ ...skillsNamed('a', 'b', 'c'), 'b/notes.md': 'x', 'locked/d/SKILL.md': skillText('d') });
  const locked = ['a/SKILL.md', 'b/notes.md', 'locked'].map((path) => join(folder, path));
  const unlock = () => locked.forEach((path) => chmodSync(path, 0o755));
  for (const path of locked) chmodSync(path, 0);
  onTestFinished(unlock);
  const { url } = await startProgram([folder], BOUND_BY_MODES);
  const statuses = () => Promise.all([...'abcd'].map(async (name) => (await send(url, `/skills/${name}`)).status));
  expect(await statuses()).toEqual([422, 422, 200, 404]);
  expect((await send(url, '/diagnostics')).json.diagnostics).toMatchObject(
    ['a', 'b', 'locked'].map((path) => ({ path, code: 'unreadable' })),
  );
  unlock();
  await expect.poll(statuses).toEqual([200, 200, 200, 200]);
});

test('a read-only cache goes on serving, and updates resume when it can be written', async () => {
  const repository = makeRepository(skillsNamed('a'));
  const cache = tempFolder();
  const program = await startProgram([repository.url, '--cache-dir', cache], BOUND_BY_MODES);
  const setModes = (mode) =>
    readdirSync(cache, { recursive: true }).forEach((path) => chmodSync(join(cache, path), mode));
  setModes(0o555);
  repository.commit(skillsNamed('b'));
  const status = await sync(program);
  expect(status).toMatchObject({ state: 'stale', skills: 1 });
  expect(status.error).not.toContain(cache);
  expect((await send(program.url, '/skills/a')).status).toBe(200);
  setModes(0o755);
  expect(await sync(program)).toMatchObject({ state: 'ok', skills: 2 });
});

test('a fetch that finds no room goes on serving, and leaves no partial pack', async () => {
  const repository = makeRepository(skillsNamed('a'));
  const cache = tempFolder();
  const program = await startProgram([repository.url, '--cache-dir', cache], withLimit('-f 1000'));
  repository.commit({ 'a/noise.bin': randomBytes(3_000_000) });
  for (let round = 0; round < 3; round++) expect(await sync(program)).toMatchObject({ state: 'stale', skills: 1 });
  expect((await send(program.url, '/skills/a')).json.resources).toEqual([]);
  await expect
    .poll(() => readdirSync(cache, { recursive: true }).filter((path) => path.includes('tmp_')))
    .toHaveLength(0);
});

test('running out of file descriptors loses no skill, and passes', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `s${index}`);
  const sources = [tempFolder(skillsNamed(...names.slice(10))), makeRepository(skillsNamed(...names.slice(0, 10))).url];
  const { url, logs } = await startProgram([...sources, '--poll', '0.2'], withLimit('-n 256'));
  const port = Number(new URL(url).port);
  const crowd = Array.from({ length: 450 }, () => connect(port, '127.0.0.1').on('error', () => undefined));
  // With no descriptor left, the server hangs up on whoever comes.
  await expect.poll(() => crowd.some(({ destroyed }) => destroyed)).toBe(true);
  const answers = names.map(async (name, index) => {
    crowd[index].write(`GET /skills/${name} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
    return String((await once(crowd[index], 'data'))[0]).split(' ')[1];
  });
  const statuses = await Promise.all(answers);
  expect(statuses).toContain('503');
  expect(statuses.filter((status) => status !== '200' && status !== '503')).toEqual([]);
  await expect.poll(() => logs().some(({ source, error }) => source === 'repo' && error)).toBe(true);
  for (const socket of crowd) socket.destroy();

  const states = async () => (await send(url, '/sources')).json.sources.map(({ state }) => state);
  await expect.poll(states).toEqual(['ok', 'ok']);
  for (const name of names) expect((await send(url, `/skills/${name}`)).status).toBe(200);
  expect((await send(url, '/skills?q=work')).json.total).toBe(20);
  expect((await send(url, '/diagnostics')).json.total).toBe(0);
});
