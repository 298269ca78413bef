import { chmodSync, chownSync, cpSync, existsSync, lstatSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { revisionOf } from '../../../src/contract/content.js';
import { answering } from '../../client/proxy.js';
import { isExecutable, treeOf } from '../../client/tree.js';
import { skillsNamed, tempFolder, writeFiles } from '../../support/files.js';
import { failure, FILES, LOCK, makeProject, pulled, runPull, setUp } from '../../pull/project.js';

describe('in a folder that others touch, pull', () => {
  it.each([
    ['notes.md was changed', { 'notes.md': 'Mine' }],
    ['docs/mine.md was added', { 'docs/mine.md': 'Mine' }],
    ['notes.md was deleted', { 'notes.md': null }],
    ['link was added', { link: { symlink: 'notes.md' } }],
    ['SKILL.md differs only in its line ends', { 'SKILL.md': FILES['one/SKILL.md'].replaceAll('\n', '\r\n') }],
  ])('stops where %s with nothing changed, unless forced', async (message, edit) => {
    const { pull, pullWith, path, tree, change } = await pulled();
    writeFiles(path('skills/one'), edit);
    await change({ two: null });
    const before = tree();
    const stopped = failure(1, `^skills/one has local changes: skills/one/${message}\\.`);
    expect(await pull()).toMatchObject(stopped);
    expect(await pullWith({ SKILL_CATALOG_CACHE_DIR: tempFolder() }, '--frozen')).toMatchObject(stopped);
    expect(tree()).toEqual(before);
    expect((await pull('--force')).code).toBe(0);
    expect(treeOf(path('skills/one'))).toEqual(treeOf(`${tempFolder(FILES)}/one`));
  });

  it('neither removes an edited skill nor passes it as frozen', async () => {
    const { pull, path, read } = await pulled();
    writeFiles(path('skills/one'), { 'notes.md': 'Mine' });
    for (const args of [['two'], ['--frozen'], ['--check']])
      expect(await pull(...args)).toMatchObject(failure(1, 'local changes'));
    expect(read('skills/one/notes.md')).toBe('Mine');
  });

  it('notices an edit made while it was downloading', async () => {
    const { pull, path, read, change, proxy } = await pulled();
    await change({ 'one/notes.md': 'New' });
    proxy.meddle = (_response, count) => void (count === 3 && writeFiles(path('skills/one'), { 'notes.md': 'Mine' }));
    expect(await pull()).toMatchObject(failure(1, 'local changes'));
    expect(read('skills/one/notes.md')).toBe('Mine');
  });

  it('stops at a foreign folder in the way, adopts an equal one, and never touches the rest', async () => {
    const { pull, url, path, folders, read, proxy } = await setUp();
    writeFiles(path('skills'), { ...skillsNamed('two', 'own'), 'one/mine.md': 'Mine', 'README.md': 'Mine' });
    expect(await pull(url, '--to', 'skills')).toMatchObject(failure(1, /^skills\/one is in the way/));
    expect(folders()).toEqual(['README.md', 'one', 'own', 'two']);

    expect((await pull(url, 'two', '--to', 'skills')).stdout).toMatch(/^adopted +two/);
    expect(proxy.seen.filter(({ url }) => url.includes('archive'))).toEqual([]);
    await pull('three', '--force');
    expect([folders(), read('skills/one/mine.md')]).toEqual([['README.md', 'one', 'own', 'three'], 'Mine']);
  });

  it('removes nothing from a new folder on the word of the old one’s lock', async () => {
    const { pull, path, read } = await pulled();
    writeFiles(path('other'), { 'two/mine.md': 'Mine' });
    expect((await pull('one', '--to', 'other', '--force')).code).toBe(0);
    expect(read('other/two/mine.md')).toBe('Mine');
  });

  it('restores executable bits with no server, and takes no litter for an edit', async () => {
    const { pull, path, proxy } = await pulled();
    proxy.meddle = answering(500);
    chmodSync(path('skills/one/run.sh'), 0o644);
    writeFiles(path('skills/one'), { '__pycache__/helper.cpython-311.pyc': 'Compiled', '.DS_Store': 'Icons' });
    expect((await pull('--frozen', '--check')).code).toBe(1);
    expect((await pull('--frozen')).stdout).toMatch(/^repaired one/);
    expect(isExecutable(path('skills/one/run.sh'))).toBe(true);
  });

  it('works through a link to the folder, and never through one inside it', async () => {
    const { pull, path, change, read } = await pulled();
    renameSync(path('skills'), path('real'));
    symlinkSync('real', path('skills'));
    renameSync(path('real/one'), path('checkout'));
    symlinkSync('../checkout', path('real/one'));
    await change({ 'one/notes.md': 'New' });
    expect((await pull()).code).toBe(1);
    expect((await pull('--force')).code).toBe(0);
    expect([read('checkout/notes.md'), read('real/one/notes.md')]).toEqual(['Notes', 'New']);
    expect(lstatSync(path('skills')).isSymbolicLink()).toBe(true);

    symlinkSync('../checkout', path('real/.skill-catalog-pull'));
    expect(await pull('two')).toMatchObject(failure(1, 'in the way of the work folder'));
  });
});

describe('what running a skill has left in it', () => {
  const LEFT = {
    '.env': 'KEY=mine',
    '.venv/bin/python': { symlink: '/usr/bin/python3' },
    '.venv/pyvenv.cfg': 'home = /usr/bin',
    'lib/node_modules/left/index.js': 'Installed',
    '.pytest_cache/README.md': 'Cached',
  };

  it('is no edit, and survives an update, forced or not', async () => {
    const { pull, path, change, team } = await pulled({ files: { ...FILES, 'one/lib/old.js': 'Old' } });
    const expected = () => ({ ...treeOf(`${team.entry.dir}/one`), ...treeOf(tempFolder(LEFT)) });
    writeFiles(path('skills/one'), LEFT);
    expect((await pull('--frozen', '--check')).code).toBe(0);
    await change({ 'one/notes.md': 'New', 'one/lib': null });
    expect((await pull()).code).toBe(0);
    expect(treeOf(path('skills/one'))).toEqual(expected());

    writeFiles(path('skills/one'), { 'notes.md': 'Mine', 'mine.md': 'Mine' });
    expect((await pull('--force')).code).toBe(0);
    expect(treeOf(path('skills/one'))).toEqual(expected());
    expect(lstatSync(path('skills/one/.venv/bin/python')).isSymbolicLink()).toBe(true);
  });

  it('is not lost even where a new file needs its folder’s name', async () => {
    const { pull, path, change, read } = await pulled({ files: { ...FILES, 'one/lib/old.js': 'Old' } });
    writeFiles(path('skills/one'), { 'lib/.env': 'KEY=mine' });
    await change({ 'one/lib': null });
    await change({ 'one/lib': 'A file' });
    for (const args of [[], ['--force']]) expect(await pull(...args)).toMatchObject(failure(1, 'skills/one/lib'));
    expect(read('skills/one/lib/.env')).toBe('KEY=mine');
    writeFiles(path('skills/one'), { lib: null });
    expect([(await pull()).code, read('skills/one/lib')]).toEqual([0, 'A file']);
  });

  it('stays when the skill goes, but for litter', async () => {
    const { pull, path, folders } = await pulled();
    writeFiles(path('skills'), { 'one/.env': 'KEY=mine', 'two/__pycache__/a.pyc': 'Compiled', 'two/.DS_Store': '' });
    expect((await pull('three')).stdout).toMatch(/^removed +one, but not skills\/one\/.env\nremoved +two\n/);
    expect([folders(), readdirSync(path('skills/one'))]).toEqual([['one', 'three'], ['.env']]);
    expect((await pull('--add', 'one')).code).toBe(0);
    expect(readdirSync(path('skills/one'))).toEqual(['.env', 'SKILL.md', 'notes.md', 'run.sh']);
  });

  it('is told from a dot file that the source shares, with no record and no server', async () => {
    const files = { ...FILES, 'one/.editorconfig': 'root = true' };
    const { pull, pullWith, path, change, proxy, read } = await pulled({
      files,
      source: { share: ['**/.editorconfig', '**/.env'] },
    });
    writeFiles(path('skills/one'), LEFT);
    proxy.meddle = answering(500);
    expect((await pullWith({ SKILL_CATALOG_CACHE_DIR: tempFolder() }, '--frozen')).code).toBe(0);
    proxy.meddle = undefined;

    await change({ 'one/.editorconfig': null });
    await pull();
    expect([existsSync(path('skills/one/.editorconfig')), read('skills/one/.env')]).toEqual([false, 'KEY=mine']);
    await change({ 'one/.env': 'KEY=theirs' });
    expect(await pull()).toMatchObject(failure(1, 'skills/one/.env'));
    expect(read('skills/one/.env')).toBe('KEY=mine');
  });

  it.each([{}, { '.env': 'KEY=mine' }])('does not keep a read-only folder from being updated: %j', async (left) => {
    const { cwd, path, change, read, folders, team, env } = await pulled({
      files: { ...FILES, 'one/docs/a.md': 'Old' },
    });
    writeFiles(path('skills/one'), left);
    await change({ 'one/docs/a.md': 'New' });
    for (const folder of ['skills/one/docs', 'skills/one']) chmodSync(path(folder), 0o555);
    // Modes do not hold for root.
    const isRoot = process.geteuid?.() === 0;
    for (const folder of isRoot ? [cwd, team.entry.dir, env.SKILL_CATALOG_CACHE_DIR] : [])
      for (const entry of ['', ...readdirSync(folder, { recursive: true })])
        chownSync(`${folder}/${entry}`, 65534, 65534);
    const result = await runPull([], { cwd, env, user: isRoot ? 65534 : undefined });
    expect([result.code, read('skills/one/docs/a.md'), folders()]).toEqual([0, 'New', ['one', 'three', 'two']]);
  });
});

describe('a folder that pull has no record of', () => {
  it('is not removed on the word of a lock and its server', async () => {
    const { pull, path, read, proxy, lock } = await pulled();
    const thesis = { 'thesis/SKILL.md': 'Years of work', 'thesis/chapter.md': 'More' };
    const revision = revisionOf(
      Object.entries(treeOf(`${tempFolder(thesis)}/thesis`)).map(([path, digest]) => ({ path, digest })),
    );
    const real = await fetch(`${proxy.url}/skills/two`).then((answer) => answer.json());
    // This server confirms any revision that it is asked for.
    proxy.meddle = (response, _count, _answer, { url }) => {
      const asked = /^\/skills\/thesis\?.*revision=(\w+)/.exec(url)?.[1];
      return asked && response.end(JSON.stringify({ ...real, name: 'thesis', revision: asked }));
    };
    writeFiles(path('skills'), thesis);
    for (const locked of ['0'.repeat(64), revision]) {
      proxy.seen.length = 0;
      writeFiles(path(), {
        [LOCK]: JSON.stringify({
          ...lock(),
          skills: { ...lock().skills, thesis: { source: 'team', revision: locked } },
        }),
      });
      expect(await pull()).toMatchObject(failure(1, /^skills\/thesis /));
      expect(read('skills/thesis/chapter.md')).toBe('More');
      expect(proxy.seen.some(({ url }) => url.includes(revision))).toBe(locked === revision);
    }
    expect((await pull('--force')).stdout).toMatch(/^removed +thesis, but not skills\/thesis/);
    expect([read('skills/thesis/chapter.md'), 'thesis' in lock().skills]).toEqual(['More', false]);
  });

  it.each([
    ['git', 0, 'New'],
    ['folder', 1, 'Notes'],
  ])('is replaced only if the server sends those very bytes: a %s source', async (kind, code, notes) => {
    const origin = await pulled({ kind });
    const clone = makeProject();
    cpSync(origin.cwd, clone.cwd, { recursive: true });
    await origin.change({ 'one/notes.md': 'New' });
    expect([(await clone.pull()).code, clone.read('skills/one/notes.md')]).toEqual([code, notes]);
  });
});

describe('a skill that another lock in the folder selects', () => {
  it.each([
    ['beside it', 'other.json', true],
    ['elsewhere', 'locks/other.json', false],
  ])('is kept until that lock, %s, drops it too', async (_, other, isCacheLost) => {
    const { pull, url, folders, env } = await pulled({ args: ['one', 'two'] });
    await pull(url, 'two', 'three', '--to', 'skills', '--lock', other);
    if (isCacheLost) env.SKILL_CATALOG_CACHE_DIR = tempFolder();
    expect(await pull('one')).toMatchObject(failure(0, `Kept two, since ${other} selects it too`));
    expect([(await pull()).stderr, folders()]).toEqual(['', ['one', 'three', 'two']]);
    await pull('three', '--lock', other);
    expect(folders()).toEqual(['one', 'three']);
  });
});

describe('a denied skill', () => {
  it.each([[['--frozen']], [[]], [['one', 'two', 'three']]])(
    'loses its served files, and fails pull %j',
    async (args) => {
      const { pull, path, configure, env } = await pulled();
      env.SKILL_CATALOG_CACHE_DIR = tempFolder();
      writeFiles(path('skills'), { 'one/.env': 'KEY=mine', 'two/SKILL.md': 'Mine' });
      await configure({ deny: [{ name: 'one' }, { name: 'two' }] });
      const result = await pull(...args);
      expect(result).toMatchObject(failure(1, /skills\/two is denied, but is kept[^]*"one".* withdrawn/));
      expect(Object.keys(treeOf(path('skills'))).sort()).toEqual(['one/.env', 'three/SKILL.md', 'two/SKILL.md']);
      expect((await pull(...args)).code).toBe(1);
    },
  );

  it('goes even if it was all that its collection had', async () => {
    const settings = { collections: [{ id: 'few', skills: ['team/two'] }] };
    const { pull, configure, folders } = await pulled({ settings, args: ['--collection', 'few'] });
    await configure({ collections: [] });
    expect([(await pull()).code, folders()]).toEqual([1, ['two']]);
    await configure({ deny: [{ name: 'two' }] });
    expect([(await pull()).code, folders()]).toEqual([1, []]);
  });

  it('goes even when another skill’s edit stops the pull, but not with --check', async () => {
    const { pull, path, configure, folders } = await pulled();
    writeFiles(path('skills'), { 'two/SKILL.md': 'Mine' });
    await configure({ deny: [{ name: 'one' }] });
    expect([(await pull('--check')).code, folders()]).toEqual([1, ['one', 'three', 'two']]);
    expect([(await pull()).code, folders()]).toEqual([1, ['three', 'two']]);
  });

  it('is told from a denied revision, which costs only the copy that has it', async () => {
    const { pull, configure, change, lock, folders, read, service } = await pulled({ kind: 'git' });
    const first = lock().skills.one.revision;
    await change({ 'one/notes.md': 'New' });
    await configure({ deny: [{ name: 'one', revision: (await service.get('/skills/one')).json.revision }] });
    expect([await pull(), read('skills/one/notes.md')]).toMatchObject([failure(0, 'Kept one'), 'Notes']);

    await configure({ deny: [{ name: 'one', revision: first }] });
    expect([(await pull('--frozen')).code, folders()]).toEqual([1, ['three', 'two']]);
    expect([(await pull()).code, read('skills/one/notes.md')]).toEqual([0, 'New']);
  });
});
