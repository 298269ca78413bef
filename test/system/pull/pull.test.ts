import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { answering, rewriting } from '../../client/proxy.js';
import { isExecutable, treeOf } from '../../client/tree.js';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { failure, FILES, LOCK, makeProject, pulled, setUp } from '../../pull/project.js';

describe('pull', () => {
  it('writes each skill’s folder and a lock, and counts as a download and no activation', async () => {
    const { pull, url, path, read, service } = await setUp();
    const { code, stdout, stderr } = await pull(url, '--to', path('skills'));
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/^added +one .*\nadded +three .*\nadded +two .*\nskills: 3 added, 0 updated, 0 removed/);
    expect(treeOf(path('skills'))).toEqual(treeOf(tempFolder(FILES)));
    expect(['run.sh', 'notes.md'].map((file) => isExecutable(path('skills/one', file)))).toEqual([true, false]);

    const listed = (await service.get('/skills?include=revision')).json.skills;
    const skills = Object.fromEntries(listed.map(({ name, source, revision }) => [name, { source, revision }]));
    expect(read(LOCK)).toBe(
      `${JSON.stringify({ lockVersion: 1, url, dir: 'skills', selection: {}, skills }, null, 2)}\n`,
    );
    const { text: metrics } = await service.get('/metrics');
    expect(metrics).toMatch(/^skill_downloads_total\{.*"one".*\} 1$/m);
    expect(metrics).toMatch(/^skill_activations_total\{.*"one".*\} 0$/m);
  });

  it('repeats its selection at today’s revisions, in one request if nothing changed', async () => {
    const { pull, proxy, change, folders, read } = await pulled();
    expect((await pull()).stdout).toBe('skills: 0 added, 0 updated, 0 removed, 3 unchanged\n');
    expect(proxy.seen).toHaveLength(1);
    await change({ 'one/notes.md': 'New', two: null, ...skillsNamed('constructor') });
    expect((await pull()).stdout).toMatch(/^added +constructor .*\nupdated +one .*\nremoved +two\n.*1 unchanged\n$/);
    expect([folders(), read('skills/one/notes.md')]).toEqual([['constructor', 'one', 'three'], 'New']);
    expect(proxy.seen).toHaveLength(1 + 6);
  });

  it('replaces one selection with another', async () => {
    const settings = { collections: [{ id: 'few', skills: ['team/t*'] }] };
    const { pull, url, folders, lock } = await pulled({ settings });
    for (const [args, selection, names] of [
      [['two', 'one', 'two'], { names: ['one', 'two'] }, ['one', 'two']],
      [['--collection', 'few', '--source', 'team'], { collection: 'few', source: 'team' }, ['three', 'two']],
      [[], { collection: 'few', source: 'team' }, ['three', 'two']],
      [[url], {}, ['one', 'three', 'two']],
    ]) {
      await pull(...args);
      expect([lock().selection, folders()]).toEqual([selection, names]);
    }
  });

  it('takes a plugin’s prefix, and names the folder as the skill is listed', async () => {
    const plugin = (name) => ({
      [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
      [`${name}/skills/access/SKILL.md`]: skillText('access', { body: `Of ${name}` }),
    });
    const { pull, url, folders, read, proxy } = await setUp({ files: { ...plugin('chat'), ...plugin('mail') } });
    await pull(url, 'mail:access', 'chat:access', '--to', 'skills');
    expect(folders()).toEqual(['access', 'mail-access']);
    expect(read('skills/mail-access/SKILL.md')).toContain('Of mail');
    proxy.seen.length = 0;
    expect((await pull('--check')).code).toBe(0);
    expect(proxy.seen).toHaveLength(1);
  });

  it('changes nothing with --check, and exits 1 if anything would change', async () => {
    const { pull, url, change, tree, cwd } = await setUp();
    expect((await pull(url, '--to', 'skills', '--check')).code).toBe(1);
    expect(readdirSync(cwd)).toEqual([]);
    await pull(url, '--to', 'skills');
    expect((await pull('--check')).code).toBe(0);
    const before = tree();
    await change({ 'one/notes.md': 'New' });
    expect(await pull('--check')).toMatchObject({ code: 1, stdout: expect.stringMatching(/^would update one/) });
    expect(tree()).toEqual(before);
  });

  it('goes through the proxy that the environment names', async () => {
    const { pullWith, url, folders } = await setUp();
    const env = { http_proxy: url, no_proxy: '', NO_PROXY: '' };
    expect((await pullWith(env, 'http://catalog.invalid', '--to', 'skills')).code).toBe(0);
    expect(folders()).toHaveLength(3);
  });

  it('catches up with a catalog that changes in mid-pull', async () => {
    const { pull, url, proxy, change, folders, read } = await setUp();
    proxy.meddle = async (_response, count) =>
      void (count === 1 && (await change({ 'one/notes.md': 'New', two: null })));
    expect((await pull(url, '--to', 'skills')).code).toBe(0);
    expect([folders(), read('skills/one/notes.md')]).toEqual([['one', 'three'], 'New']);
    expect(proxy.seen.filter(({ url }) => url.includes('three/archive'))).toHaveLength(1);
  });

  it('outlasts a rate limit for as long as it gets on', async () => {
    const { pull, url, proxy, folders } = await setUp();
    const refusals = [];
    // "two" is refused more often than one request is retried. "one" is let through meanwhile.
    proxy.meddle = async (response, _count, _answer, { url }) => {
      if (url.includes('one/archive')) await expect.poll(() => refusals.length).toBeGreaterThan(0);
      return url.includes('two/archive') && refusals.push(url) <= 4 && answering(429, { 'retry-after': '1' })(response);
    };
    expect(await pull(url, '--to', 'skills')).toMatchObject({ code: 0, stderr: expect.stringMatching(/rate limit/) });
    expect(folders()).toHaveLength(3);
  });

  it('changes nothing if one download fails', async () => {
    const { pull, proxy, change, tree, folders } = await pulled();
    const before = tree();
    await change({ 'one/notes.md': 'New', 'two/more.md': 'More', three: null });
    proxy.meddle = (response, _count, _answer, { url }) => url.includes('two/archive') && answering(500)(response);
    expect(await pull()).toMatchObject(failure(1, 'Cannot get two'));
    expect([tree(), folders()]).toEqual([before, ['one', 'three', 'two']]);
  });

  it('installs the others when one skill has a name that the disk cannot hold', async () => {
    const { pull, url, team, change, folders, lock } = await setUp({ kind: 'git' });
    const { git } = team.repository;
    git(
      'update-index',
      '--add',
      '--cacheinfo',
      `100644,${git('rev-parse', 'HEAD:one/notes.md')},two/${'长'.repeat(90)}.md`,
    );
    git('commit', '-m', 'Add a long name');
    await change({}, { ...team, change() {} });
    const result = await pull(url, '--to', 'skills');
    expect(result).toMatchObject(failure(1, /^Cannot get two .*too long.*rename that file/));
    expect(result.stderr).not.toContain('ENAMETOOLONG');
    expect([folders(), Object.keys(lock().skills)]).toEqual([
      ['one', 'three'],
      ['one', 'three'],
    ]);
  });

  it('leaves out a skill that cannot be served, and fails if it was asked for by name', async () => {
    const late = Buffer.concat([Buffer.from(skillText('late', { body: 'x'.repeat(80_000) })), Buffer.from([0xff])]);
    const { pull, url, folders } = await setUp({ files: { ...FILES, 'late/SKILL.md': late } });
    expect(await pull(url, '--to', 'skills')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Left out late/),
    });
    expect(await pull('late')).toMatchObject(failure(1, 'refused'));
    expect(await pull('thre')).toMatchObject(failure(1, 'Did you mean three'));
    expect(folders()).toEqual(['one', 'three', 'two']);
  });

  it.each([
    ['a name that climbs out', ({ skills }) => (skills[0].name = '../out'), 'not valid'],
    ['a name that differs only by case', ({ skills }) => (skills[0].name = 'TWO'), 'not valid'],
    ['one name twice', ({ skills }) => (skills[0].name = 'two'), 'collide'],
    ['no revisions', ({ skills }) => skills.forEach((skill) => delete skill.revision), 'no skill with a revision'],
    ['pages without end', (list) => (list.next = '/skills?cursor=b25l'), 'Cannot list'],
  ])('refuses a list with %s', async (_, change, message) => {
    const { pull, url, proxy, cwd } = await setUp();
    proxy.meddle = rewriting(/^\/skills\?/, change);
    expect(await pull(url, '--to', 'skills')).toMatchObject({ stderr: expect.stringContaining(message) });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it.each([
    [[], 'give the catalog’s address'],
    [['http://127.0.0.1:9'], '--to'],
    [['http://127.0.0.1:9', '--to', process.execPath], 'is not a folder'],
    [['--add'], 'needs the name'],
    [['--frozen', '--to', 'skills'], 'nothing to go by'],
    [['localhost:8080', '--to', 'skills'], 'must be an http'],
    [['http://me:secret@127.0.0.1:9', '--to', 'skills'], 'SKILL_CATALOG_TOKEN'],
    [['one', 'http://127.0.0.1:9/?key=secret'], 'before any names'],
  ])('explains what is wrong with %j', async (args, message) => {
    const { pull, path } = makeProject();
    const result = await pull(...args);
    expect(result).toMatchObject(failure(2, message));
    expect([result.stderr.includes('secret'), existsSync(path('skills'))]).toEqual([false, false]);
  });
});
