import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { revisionOf } from '../../../../src/contract/content.js';
import { sha256, skillsNamed, skillText, tempFolder } from '../../../support/files.js';
import { makeRepository, serveRepository } from '../../../support/git.js';
import { serveGit } from '../../../support/sources.js';

const pointerTo = (bytes) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(bytes)}\nsize ${bytes.length}\n`;
const TEMPLATE = '/skills/a/resources/template.bin';
const SIGNED = 'Signed for one download';

/** A git host with LFS. Its objects lie on a second server, unless `storage` is changed. */
async function lfsHost() {
  const repository = makeRepository({ ...skillsNamed('a', 'b'), '.gitattributes': '*.bin filter=lfs -text\n' });
  const [remote, elsewhere] = [
    await serveRepository(repository, 'x-access-token:secret'),
    await serveRepository(repository),
  ];
  const lfs = { objects: new Map(), downloads: [], failsWith: 0, storage: elsewhere, header: undefined };
  const answerBatch = async (request, response) => {
    const objects = (await json(request)).objects.map(({ oid, size }) =>
      lfs.objects.has(oid)
        ? {
            oid,
            size,
            actions: { download: { href: new URL(`/objects/${oid}`, lfs.storage.url).href, header: lfs.header } },
          }
        : { oid, size, error: { code: 404, message: 'No such thing' } },
    );
    response.writeHead(200, { 'content-type': 'application/vnd.git-lfs+json' }).end(JSON.stringify({ objects }));
  };
  const sendObject = ({ url }, response) => {
    const oid = url.slice('/objects/'.length);
    lfs.downloads.push(oid);
    return response.end(lfs.objects.get(oid));
  };
  elsewhere.intercept = sendObject;
  remote.intercept = (request, response) => {
    const sent = request.headersDistinct.authorization?.join();
    if (request.url.startsWith('/objects/'))
      return sent === (lfs.header?.Authorization ?? remote.authorization)
        ? sendObject(request, response)
        : response.writeHead(sent ? 400 : 401).end();
    if (request.url !== '/repo.git/info/lfs/objects/batch' || sent !== remote.authorization) return false;
    return lfs.failsWith ? response.writeHead(lfs.failsWith).end() : answerBatch(request, response);
  };
  /** Commits files as pointers, and gives the host their content. */
  const push = (files, others = {}) => {
    for (const bytes of Object.values(files)) lfs.objects.set(sha256(bytes), bytes);
    const pointers = Object.entries(files).map(([path, bytes]) => [path, pointerTo(bytes)]);
    return repository.commit({ ...Object.fromEntries(pointers), ...others });
  };
  const cacheDir = tempFolder();
  const start = (source = {}, settings = {}, environment = {}) =>
    serveGit(
      remote.url,
      { tokenEnv: 'TOKEN', ...source },
      { cacheDir, ...settings },
      { environment: { TOKEN: 'secret', ...environment } },
    );
  return { repository, remote, elsewhere, lfs, push, start, cacheDir };
}

const pathsOf = ({ resources }) => resources.map(({ path }) => path);
const lfsWarnings = ({ diagnostics }) =>
  diagnostics.filter(({ code }) => code === 'lfs-pointer').map(({ message }) => message);

test('LFS files are served like any other, from the cache in an outage, and only served ones are downloaded', async () => {
  const { remote, elsewhere, lfs, push, start } = await lfsHost();
  const [template, logo, skill] = [randomBytes(300_000), randomBytes(50), Buffer.from(skillText('c'))];
  const decoy = await serveRepository(makeRepository({}));
  const many = skillsNamed(...Array.from({ length: 25 }, (_, number) => `s${number}`));
  push(
    { 'a/template.bin': template, 'common/logo.bin': logo, 'c/SKILL.md': skill, 'data/unserved.bin': randomBytes(99) },
    { '.lfsconfig': `[lfs]\nurl = ${decoy.url}\n`, ...many },
  );
  const source = { share: ['common/**'] };
  await (await start(source)).stop();
  expect(lfs.downloads.toSorted()).toEqual([template, logo, skill].map(sha256).sort());
  expect(elsewhere.requests.filter(({ authorization }) => authorization)).toEqual([]);
  expect(decoy.requests).toEqual([]);

  remote.mode = 'down';
  const { get, skill: activate } = await start(source);
  expect((await get(TEMPLATE)).bytes.equals(template)).toBe(true);
  expect((await get(TEMPLATE, { range: 'bytes=5-9' })).bytes).toEqual(template.subarray(5, 10));
  expect((await get('/skills/b/resources/_shared/common/logo.bin')).bytes).toEqual(logo);
  expect(await activate('c')).toMatchObject({ instructions: '# Steps of c' });
});

test.each([
  ['a credential of its own', { Authorization: SIGNED }, 'Basic'],
  ['the token', undefined, 'Basic'],
  ['the token as Bearer', undefined, 'Bearer'],
])('a download from the host itself can need %s', async (_what, header, scheme) => {
  const { remote, lfs, push, start } = await lfsHost();
  Object.assign(lfs, { storage: remote, header });
  if (scheme === 'Bearer') remote.authorization = 'Bearer secret';
  push({ 'a/template.bin': Buffer.from('Template') });
  expect((await (await start()).get(TEMPLATE)).text).toBe('Template');
});

test('the token does not follow a download that is redirected to another host', async () => {
  const { remote, elsewhere, lfs, push, start } = await lfsHost();
  const { intercept } = remote;
  lfs.storage = remote;
  remote.intercept = (request, response) =>
    request.url.startsWith('/objects/') && request.headers.authorization
      ? response.writeHead(307, { location: new URL(request.url, elsewhere.url).href }).end()
      : intercept(request, response);
  push({ 'a/template.bin': Buffer.from('Template') });
  expect((await (await start()).get(TEMPLATE)).text).toBe('Template');
  expect(elsewhere.requests.map(({ authorization }) => authorization)).toEqual([undefined]);
});

test('a download that fails for now leaves the source stale', async () => {
  const { lfs, push, start } = await lfsHost();
  const first = push({ 'a/template.bin': Buffer.from('One') });
  const service = await start();
  lfs.failsWith = 500;
  push({ 'a/template.bin': Buffer.from('Two') });
  expect(await service.sync()).toMatchObject({ state: 'stale', commit: first, error: expect.stringContaining('lfs') });
  expect((await service.get(TEMPLATE)).text).toBe('One');

  const fresh = await start({}, { cacheDir: tempFolder() });
  expect(await fresh.sync()).toMatchObject({ state: 'stale', skills: 2 });
  expect((await fresh.get(TEMPLATE)).status).toBe(404);
  lfs.failsWith = 0;
  for (const each of [service, fresh]) {
    expect(await each.sync()).toMatchObject({ state: 'ok' });
    expect((await each.get(TEMPLATE)).text).toBe('Two');
  }
});

test('what the host lacks is withheld with the cause, until it is pushed', async () => {
  const { lfs, push, start } = await lfsHost();
  const template = Buffer.from('Late');
  push({ 'a/template.bin': template, 'a/other.bin': Buffer.from('Here') });
  lfs.objects.delete(sha256(template));
  const service = await start();
  const before = await service.skill('a');
  expect(await service.sync()).toMatchObject({ state: 'ok' });
  expect([pathsOf(before), lfsWarnings(before)]).toEqual([['other.bin'], [expect.stringContaining('host lacks')]]);

  lfs.objects.set(sha256(template), template);
  await service.sync();
  expect((await service.get(TEMPLATE)).text).toBe('Late');
  expect(lfsWarnings(await service.skill('a'))).toEqual([]);
});

test('a host with no LFS, and a machine with no git-lfs, withhold the file', async () => {
  const { lfs, push, start } = await lfsHost();
  push({ 'a/template.bin': Buffer.from('One') });
  const PATH = tempFolder({ git: { symlink: execFileSync('which', ['git'], { encoding: 'utf8' }).trim() } });
  const withoutProgram = await start({}, { cacheDir: tempFolder() }, { PATH });
  expect(lfsWarnings(await withoutProgram.skill('a'))).toEqual([expect.stringContaining('git-lfs program')]);
  lfs.failsWith = 404;
  const withoutLfs = await start();
  expect(lfsWarnings(await withoutLfs.skill('a'))).toEqual([expect.stringContaining('host lacks')]);
  for (const service of [withoutProgram, withoutLfs]) {
    expect(await service.sync()).toMatchObject({ state: 'ok' });
    expect((await service.get(TEMPLATE)).status).toBe(404);
  }
});

test('a damaged object is never served, and is downloaded again', async () => {
  const { push, start, cacheDir } = await lfsHost();
  const template = randomBytes(300_000);
  push({ 'a/template.bin': template });
  const service = await start();
  const stored = readdirSync(cacheDir, { recursive: true }).find((path) => path.endsWith(sha256(template)));
  writeFileSync(join(cacheDir, stored), Buffer.alloc(template.length));
  expect((await service.get(TEMPLATE)).bytes.equals(template)).toBe(true);
});

test('a repository on this machine, and a partial clone of it, give their LFS files', async () => {
  const repository = makeRepository({ 'skills/a/SKILL.md': skillText('a') });
  repository.git('config', 'uploadpack.allowFilter', 'true');
  repository.git('lfs', 'install', '--local');
  repository.git('lfs', 'track', '*.bin');
  repository.commit({ 'skills/a/template.bin': 'Template' });
  repository.git('lfs', 'uninstall', '--local');
  repository.commit({ 'skills/a/template.bin': pointerTo('Template'), 'skills/a/lost.bin': pointerTo('Lost') });
  for (const url of [repository.url, repository.folder]) {
    const service = await serveGit(url, { path: 'skills' });
    expect((await service.get(TEMPLATE)).text).toBe('Template');
    expect(await service.sync()).toMatchObject({ state: 'ok' });
  }
});

test('an old version is downloaded only when its file is read', async () => {
  const { lfs, push, start } = await lfsHost();
  push({ 'a/template.bin': Buffer.from('One') });
  const { revision } = await (await start({}, { cacheDir: tempFolder() })).skill('a');
  for (const text of ['Two', 'Three']) push({ 'a/template.bin': Buffer.from(text) });
  lfs.downloads.length = 0;
  const service = await start();
  expect((await service.get('/skills/a/versions')).json.versions).toHaveLength(4);
  expect(pathsOf(await service.skill('a', revision))).toEqual(['template.bin']);
  expect(lfs.downloads).toEqual([sha256('Three')]);
  expect((await service.get(`${TEMPLATE}?revision=${revision}`)).text).toBe('One');
});

describe('revisions that name a file as a pointer, or leave it out', () => {
  const template = Buffer.from('Template');
  const revisionWith = (files) =>
    revisionOf(
      Object.entries({ 'SKILL.md': skillText('a'), ...files }).map(([path, text]) => ({ path, digest: sha256(text) })),
    );
  const [withPointer, withNone] = [revisionWith({ 'template.bin': pointerTo(template) }), revisionWith({})];

  test('still resolve as pins, after later commits too', async () => {
    const { push, start } = await lfsHost();
    push({ 'a/template.bin': template });
    const service = await start();
    for (const later of ['Later', 'Latest']) {
      expect((await service.get(`${TEMPLATE}?revision=${withPointer}`)).text).toBe(pointerTo(template));
      expect((await service.get(TEMPLATE)).text).not.toContain('git-lfs');
      push({ 'a/template.bin': Buffer.from(later) });
      await service.sync();
    }
  });

  test('still deny and hold', async () => {
    const { push, start } = await lfsHost();
    push({ 'a/template.bin': template });
    for (const revision of [withPointer, withNone])
      expect((await (await start({}, { deny: [{ name: 'a', revision }] })).get('/skills/a')).status).not.toBe(200);
    push({ 'a/template.bin': Buffer.from('Later') });
    const held = await start({}, { hold: [{ name: 'a', source: 'team', revision: withPointer }] });
    expect(await held.skill('a')).toMatchObject({ revision: withPointer });
  });
});
