import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../../support/files.js';
import { makeRepository, serveRepository } from '../../../support/git.js';
import { send, serveFiles, startService } from '../../../support/service.js';
import { CATALOG, clone, fetchBody, gitClient, postToGit, watchedGit } from '../../../protocols/git-client.js';

const FILES = {
  'tide/SKILL.md': skillText('tide'),
  'tide/.gitignore': '*\n',
  'tide/.gitattributes': '*.txt text eol=lf\n*.md export-ignore\n',
  'tide/crlf.txt': 'one\r\ntwo\r\n',
  'tide/empty': '',
  'tide/a/b/潮汐 表.md': 'Deep.\n',
  // These three sort one way as names, and another as git's tree entries.
  'tide/a-b': 'dash',
  'tide/a.b': 'dot',
  'tide/a0': 'digit',
  'tide/run': '#!/bin/sh\n',
  'tide/large.bin': randomBytes(700_000),
  'tide-table/SKILL.md': skillText('tide-table'),
  'tide-table/same.md': 'Deep.\n',
};

describe.each([0, 2])('in protocol %i', (version) => {
  test.each([[[]], [['--depth=1']]])('a clone with %j holds the served bytes in one commit', async (flags) => {
    const { url, get, logs } = await serveFiles(FILES);
    const { git, read, commit } = await clone(url + CATALOG, { version, settings: ['core.autocrlf=true'] }, ...flags);

    for (const [path, content] of Object.entries(FILES))
      expect(read(`skills/${path}`).equals(Buffer.from(content)), path).toBe(true);
    expect(await git('ls-files', '--stage')).toMatch(/^100755 \w+ 0\tskills\/tide\/run$/m);
    expect((await git('ls-files', '--stage')).match(/^100755/gm)).toHaveLength(1);
    expect(await git('cat-file', 'commit', 'HEAD')).not.toContain('parent');
    expect(await git('branch', '--show-current')).toBe('main');
    await git('fsck', '--strict');

    const { revision } = (await get('/skills/tide')).json;
    expect(JSON.parse(read('revisions.json')).skills[0]).toEqual({ name: 'tide', source: 'local', revision });
    await expect.poll(() => logs.findLast(({ route }) => route?.endsWith('upload-pack'))?.commit).toBe(commit);
    expect((await get('/metrics')).text).toContain('skill_downloads_total{source="local",skill="tide"} 1\n');
  });

  test('asking whether anything changed starts no process', async () => {
    const { environment, commands } = watchedGit();
    const runs = () => commands().length;
    const folder = tempFolder(skillsNamed('tide'));
    const settings = { sources: [{ id: 'local', dir: folder }] };
    const { url, apply } = await startService(settings, { environment });
    const first = await gitClient({ version }).head(url + CATALOG);
    const afterImport = runs();
    expect(commands()).toContain('fast-import');
    expect(await gitClient({ version }).head(url + CATALOG)).toBe(first);
    await apply({ ...settings, deny: [{ name: 'another' }] });
    expect(await gitClient({ version }).head(url + CATALOG)).toBe(first);
    expect(runs()).toBe(afterImport);

    const { git } = await clone(url + CATALOG, { version }, '--depth=1');
    const afterClone = runs();
    expect(commands()).toContain('upload-pack');
    await git('fetch');
    await git('pull');
    expect(runs()).toBe(afterClone);

    // Git asks for a pack here even when it is up to date, so the answer is kept.
    await git('fetch', '--depth=1');
    const afterShallowFetch = runs();
    await git('fetch', '--depth=1');
    expect(runs()).toBe(afterShallowFetch);
  });

  test.each([[[]], [['--depth=1']]])('a fetch with %j brings only what changed', async (flags) => {
    const { url, folder, names } = await serveFiles(FILES);
    const { git, skills } = await clone(url + CATALOG, { version }, ...flags);
    writeFiles(folder, skillsNamed('moon'));
    await expect.poll(names).toContain('moon');
    const progress = await git('-c', 'fetch.unpackLimit=1', 'fetch', ...flags).then(() => git('count-objects', '-v'));
    await git('reset', '--hard', 'origin/main');
    expect(skills()).toEqual(['moon', 'tide', 'tide-table']);
    await git('fsck', '--strict');
    // The large file came once.
    expect(Number(/size-pack: (\d+)/.exec(progress)[1])).toBeLessThan(800);
  });

  test('a request may be gzipped and chunked', async () => {
    const { url } = await serveFiles(skillsNamed('tide'));
    const body = fetchBody(version, [await gitClient().head(url + CATALOG)]);
    const headers = { 'content-encoding': 'gzip', 'transfer-encoding': 'chunked' };
    expect((await postToGit(url, CATALOG, version, gzipSync(body), headers)).text).toContain('PACK');
  });

  test('a push is refused, with the reason', async () => {
    const { url } = await serveFiles(skillsNamed('tide'));
    const { git } = await clone(url + CATALOG, { version });
    await expect(git('push', 'origin', 'main:other')).rejects.toThrow(/read-only[^]*403/);
    expect((await send(url, `${CATALOG}/git-receive-pack`, { method: 'POST', body: '0000' })).status).toBe(403);
  });
});

test('the commit depends only on the content: not on the kind of source, other skills or the user’s git config', async () => {
  const collections = [{ id: 'sea', skills: ['local/tide*'] }];
  const home = tempFolder({ '.gitconfig': '[uploadpack]\npackObjectsHook = false\n[transfer]\nhideRefs = refs/\n' });
  const environment = { HOME: home, GIT_CONFIG_PARAMETERS: "'uploadpack.hiderefs=refs/'" };
  const tide = { ...skillsNamed('tide'), 'tide/run': '#!/bin/sh\n' };
  const remote = makeRepository({ ...tide, ...skillsNamed('moon') });
  const ofGit = await startService({ sources: [{ id: 'local', git: remote.url }], collections });
  const ofFolder = await startService(
    { sources: [{ id: 'local', dir: tempFolder(tide) }], collections },
    { environment },
  );
  for (const version of [0, 2]) {
    const [a, b] = await Promise.all(
      [ofGit, ofFolder].map(({ url }) => clone(`${url}/git/collections/sea.git`, { version })),
    );
    expect(a.commit).toBe(b.commit);
  }
});

test('each repository has names of its own, also where ids are alike or long', async () => {
  const ids = ['catalog', 'claude-official', `${'a'.repeat(63)}1`, `${'a'.repeat(63)}2`];
  const { url } = await startService({
    sources: [{ id: 'catalog', dir: tempFolder(skillsNamed('tide')) }],
    collections: ids.map((id) => ({ id, skills: ['*/*'] })),
  });
  const paths = ['catalog', 'sources/catalog', ...ids.map((id) => `collections/${id}`)];
  const names = new Set();
  for (const path of paths) {
    const { read } = await clone(`${url}/git/${path}.git`);
    const { name, plugins } = JSON.parse(read('.claude-plugin/marketplace.json'));
    expect(name).toMatch(/^(?!.*official)[a-z0-9-]{1,64}$/);
    expect(plugins).toEqual([{ name, source: './' }]);
    expect(JSON.parse(read('.claude-plugin/plugin.json'))).toEqual({ name });
    expect(JSON.parse(read('gemini-extension.json')).name).toBe(name);
    names.add(name);
  }
  expect(names.size).toBe(paths.length);
});

test('a source that has failed blocks only its own repository, so that editors keep what they have', async () => {
  const { get } = await startService({
    sources: [
      { id: 'local', dir: tempFolder(skillsNamed('tide')) },
      { id: 'late', git: `${makeRepository({}).url}-missing`, optional: true },
    ],
  });
  await expect.poll(async () => (await get(`${CATALOG}/info/refs?service=git-upload-pack`)).status).toBe(200);
  expect((await get('/git/sources/late.git/info/refs?service=git-upload-pack')).status).toBe(503);
});

test('bad requests are refused with their cause, and the next clone works', async () => {
  const { url, get } = await serveFiles(skillsNamed('tide'));
  const gzip = { 'content-encoding': 'gzip' };
  const cases = [
    [get(`${CATALOG}/info/refs`), 400, /smart HTTP/],
    [get('/git/sources/none.git/info/refs?service=git-upload-pack'), 404, /no source/],
    [get('/git/collections/none.git/info/refs?service=git-upload-pack'), 404, /no collection/],
    [postToGit(url, CATALOG, 2, '00ffshort'), 400, /packet lines/],
    [postToGit(url, CATALOG, 2, '0018command=object-info\n0000'), 400, /ls-refs or fetch/],
    [postToGit(url, CATALOG, 0, '000anoise\n0000'), 400, /upload-pack accepts/],
    [postToGit(url, CATALOG, 2, '0000', { 'content-type': 'text/plain' }), 400, /Content-Type/],
    [postToGit(url, CATALOG, 2, '0000', gzip), 400, /gzip/],
    [postToGit(url, CATALOG, 2, gzipSync(Buffer.alloc(2_000_000)), gzip), 413, /1 MiB/],
  ];
  for (const [answer, status, detail] of cases)
    expect((await answer).json).toMatchObject({ status, detail: expect.stringMatching(detail) });
  expect((await clone(url + CATALOG)).skills()).toEqual(['tide']);
});

test('the commits are those that version 0.1.0 gave, so an upgrade makes no editor update', async () => {
  const { url } = await serveFiles({ ...FILES, 'tide/large.bin': 'x'.repeat(700_000) });
  expect(await gitClient().head(url + CATALOG)).toBe('26904135a602aba9c17b8c1d4edf7cce2236ff9a');
  expect(await gitClient().head(`${url}/git/sources/local.git`)).toBe('41cdddd9baac24197bc68a482011367b381b4145');
});

test('the log says which revisions a commit holds, once for many clones', async () => {
  const { url, get, logs } = await serveFiles(skillsNamed('tide'));
  const [{ commit }] = [await clone(url + CATALOG), await clone(url + CATALOG)];
  const { revision } = (await get('/skills/tide')).json;
  expect(logs.filter((line) => line.commit && line.skills)).toMatchObject([
    { commit, repository: CATALOG, skills: [{ name: 'tide', source: 'local', revision }] },
  ]);
});

test.each(['fast-import', 'pack-objects', 'upload-pack'])(
  'a fault of git %s is 503 with its cause in the log, and leaves nothing broken',
  async (command) => {
    const git = watchedGit('[ -e "$HERE/mended" ] || { echo "fatal: bad luck in /srv" >&2; exit 128; }', command);
    const { url, logs } = await startService({ sources: [{ id: 'local', dir: tempFolder(skillsNamed('tide')) }] }, git);
    await expect(clone(url + CATALOG)).rejects.toThrow(/^(?![^]*\/srv)[^]*503/);
    await expect.poll(() => logs.find(({ status }) => status === 503)?.error).toContain('bad luck in /srv');
    writeFiles(git.folder, { mended: '' });
    expect((await clone(url + CATALOG)).skills()).toEqual(['tide']);
  },
);

test('while a source is on its first attempt, the repositories and indexes that could hold it are 503', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('moon')));
  remote.mode = 'hanging';
  const late = { id: 'late', git: remote.url, optional: true };
  const { get } = await startService({ sources: [{ id: 'local', dir: tempFolder(skillsNamed('tide')) }, late] });
  const refs = '.git/info/refs?service=git-upload-pack';
  for (const index of ['/.well-known/agent-skills/index.json', '/.well-known/skills/index.json']) {
    expect((await get(index)).json).toMatchObject({ status: 503, detail: expect.stringContaining('"late"') });
    expect((await get(`/sources/local${index}`)).status).toBe(200);
  }
  expect((await get(`/git/catalog${refs}`, { 'git-protocol': 'version=2' })).status).toBe(503);
  expect((await get(`/git/sources/local${refs}`)).status).toBe(200);
});
