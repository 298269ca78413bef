import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { keyFor } from '../access/company.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { failure, LOCK, makeProject, pulled, setUp } from './project.js';

const KEY = { SKILL_CATALOG_TOKEN: 'build-key' };
const access = { keys: [keyFor('build', 'builders')], rules: [{ groups: ['builders'], allow: ['*/*'] }] };

describe('the key', () => {
  it('goes to an address that was given, then and later, and is not recorded', async () => {
    const elsewhere = await setUp();
    const { url, read, lock, proxy, pull, pullWith } = await setUp({ settings: { access, baseUrl: elsewhere.url } });
    expect(await pull(url, '--to', 'skills')).toMatchObject(failure(1, 'Set SKILL_CATALOG_TOKEN'));
    expect((await pullWith(KEY, url, 'one', '--to', 'skills')).code).toBe(0);
    expect((await pullWith(KEY)).code).toBe(0);

    proxy.seen.length = 0;
    await pullWith({ ...KEY, SKILL_CATALOG_URL: `${url}/prefix/` }, 'two');
    expect(proxy.seen.map(({ url }) => url.startsWith('/prefix/skills'))).toEqual([true, true, true]);
    expect(lock()).toMatchObject({ url, skills: { two: {} } });
    expect(read(LOCK)).not.toContain('build-key');
    expect(elsewhere.proxy.seen).toEqual([]);
  });

  it('does not follow a redirect to another server', async () => {
    const [{ url, proxy, pullWith }, elsewhere] = [await setUp(), await setUp()];
    proxy.meddle = (response, _count, _answer, request) =>
      response.writeHead(307, { location: elsewhere.url + request.url }).end();
    await pullWith(KEY, url, '--to', 'skills');
    expect(new Set(elsewhere.proxy.seen.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  });

  it('does not follow a changed lock, not even to another path of the same host', async () => {
    const { cwd, url, lock, proxy, pullWith, tree } = await pulled();
    writeFiles(cwd, { [LOCK]: JSON.stringify({ ...lock(), url: `${url}/prefix` }), 'skills/two': null });
    const before = tree();
    for (const args of [[], ['one'], ['--add', 'one'], ['--check'], ['--force'], ['--frozen'], ['--frozen', '--check']])
      expect(await pullWith(KEY, ...args)).toMatchObject(failure(2, 'set SKILL_CATALOG_URL'));
    expect([proxy.seen, tree()]).toEqual([[], before]);
  });

  it('is not needed for --frozen on matching files, and a pull without it makes no address trusted', async () => {
    const { cwd, proxy, url } = await pulled();
    const clone = makeProject();
    cpSync(cwd, clone.cwd, { recursive: true });
    expect((await clone.pull()).code).toBe(0);
    proxy.seen.length = 0;
    expect([(await clone.pullWith(KEY, '--frozen')).code, (await clone.pullWith(KEY)).code]).toEqual([0, 2]);
    expect(proxy.seen).toEqual([]);
    await clone.pullWith({ SKILL_CATALOG_URL: url }, '--frozen');
    expect((await clone.pullWith(KEY)).code).toBe(0);
  });
});

describe('a lock’s dir', () => {
  it.each(['..', '../other', 'link', '.git', 'absolute'])('needs --to the first time if it is %s', async (dir) => {
    const { lock } = await pulled();
    const { path, pull } = makeProject();
    const outside = tempFolder();
    const target = dir === 'absolute' ? outside : dir;
    writeFiles(path('repo'), { [LOCK]: JSON.stringify({ ...lock(), dir: target }) });
    symlinkSync(outside, path('repo/link'));
    const inRepo = ['--lock', `repo/${LOCK}`];
    for (const args of [[], ['--frozen'], ['--force']])
      expect(await pull(...inRepo, ...args)).toMatchObject(failure(2, 'give that once with --to'));
    expect([readdirSync(path()), readdirSync(outside)]).toEqual([['repo'], []]);

    expect((await pull(...inRepo, '--to', dir === 'absolute' ? outside : `repo/${dir}`)).stdout).toContain('3 added');
    expect((await pull(...inRepo)).stdout).toContain('3 unchanged');
  });
});
