import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../../../support/files.js';
import { makeRepository, serveRepository } from '../../../../support/git.js';
import { serveFiles } from '../../../../support/service.js';
import { serveGit } from '../../../../support/sources.js';

const version = (body, folder = 'a') => ({
  [`${folder}/SKILL.md`]: skillText('a', { body }),
  [`${folder}/notes.md`]: `notes ${body}`,
});
const revisionOf = async (body) => (await (await serveFiles(version(body))).get('/skills/a')).json.revision;
const subjects = async ({ get }) => (await get('/skills/a/versions')).json.versions.map(({ subject }) => subject);

test('a pin survives an update, a move between folders and a restart', async () => {
  const repository = makeRepository(version('one', 'ops/a'));
  const cacheDir = tempFolder();
  const before = await serveGit(repository.url, {}, { cacheDir });
  const { revision, resources } = await before.skill('a');
  repository.commit(version('two', 'ops/a'), 'Update');
  repository.git('mv', 'ops', 'release');
  repository.commit({}, 'Move');
  await before.sync();
  expect((await before.get(resources[0].url)).text).toBe('notes one');
  await before.stop();

  const after = await serveGit(repository.url, {}, { cacheDir });
  expect(await after.skill('a')).toMatchObject({ instructions: 'two', path: 'release/a' });
  expect(await after.skill('a', revision)).toMatchObject({ instructions: 'one', revision });
  expect((await after.get(resources[0].url)).text).toBe('notes one');
  expect(await subjects(after)).toEqual(['Update', 'Add skills']);
});

test('a merged branch’s drafts are never served', async () => {
  const repository = makeRepository(version('one'));
  repository.git('switch', '-c', 'topic');
  repository.commit(version('draft'));
  repository.commit(version('final'));
  repository.git('switch', 'main');
  repository.git('merge', '--no-ff', '-m', 'Merge topic', 'topic');
  const service = await serveGit(repository.url);
  expect(await subjects(service)).toEqual(['Merge topic', 'Add skills']);
  expect(await service.skill('a', await revisionOf('draft'))).toMatchObject({ code: 'revision_not_found' });
});

test('history stops at a deletion, and a deleted skill takes its pins along', async () => {
  const repository = makeRepository({ ...version('one'), ...skillsNamed('b') });
  const service = await serveGit(repository.url);
  const { revision } = await service.skill('a');
  repository.commit({ a: null });
  await service.sync();
  expect(await service.skill('a', revision)).toMatchObject({ status: 404 });
  repository.commit(version('two'), 'Bring back');
  await service.sync();
  expect(await subjects(service)).toEqual(['Bring back']);
  expect(await service.skill('a', revision)).toMatchObject({ code: 'revision_not_found' });
});

test('the last 200 versions can be pinned, and no more', async () => {
  const repository = makeRepository(version('1'));
  for (let number = 2; number <= 201; number++) repository.commit(version(String(number)));
  const service = await serveGit(repository.url);
  expect(await subjects(service)).toHaveLength(200);
  expect(await service.skill('a', await revisionOf('2'))).toMatchObject({ instructions: '2' });
  expect(await service.skill('a', await revisionOf('1'))).toMatchObject({ code: 'revision_not_found' });
});

test('a broken commit leaves the last good version in service, on a new replica too', async () => {
  const repository = makeRepository(version('good'));
  const running = await serveGit(repository.url);
  repository.commit({ 'a/SKILL.md': '---\nname: a\n---\n', 'a/notes.md': 'notes broken' });
  repository.commit({ 'a/SKILL.md': 'worse' });
  await running.sync();

  for (const service of [running, await serveGit(repository.url)]) {
    expect((await service.get('/skills')).json.skills).toMatchObject([{ name: 'a', stale: true }]);
    expect(await service.skill('a')).toMatchObject({
      instructions: 'good',
      stale: true,
      diagnostics: [{ code: 'serving-last-good' }],
    });
    expect((await service.get('/skills/a/resources/notes.md')).text).toBe('notes good');
    const codes = (await service.get('/diagnostics')).json.diagnostics.map(({ code }) => code);
    expect(codes.sort()).toEqual(['frontmatter-missing', 'serving-last-good']);
  }
  repository.commit(version('mended'));
  await running.sync();
  expect(await running.skill('a')).not.toHaveProperty('stale');
  expect(await subjects(running)).toHaveLength(2);
});

test('a force-push is served, and removes the pins that it rewrote', async () => {
  const repository = makeRepository(version('one'));
  repository.commit(version('two'));
  const service = await serveGit(repository.url);
  const { revision } = await service.skill('a', await revisionOf('two'));
  expect(await subjects(service)).toHaveLength(2);
  repository.git('reset', '--hard', 'HEAD~');
  const commit = repository.commit(version('rewritten'));
  expect(await service.sync()).toMatchObject({ state: 'ok', commit });
  expect(await service.skill('a')).toMatchObject({ instructions: 'rewritten' });
  expect(await service.skill('a', revision)).toMatchObject({ code: 'revision_not_found' });
  expect(await service.skill('a', await revisionOf('one'))).toMatchObject({ instructions: 'one' });
});

test('a lagging replica serves a pin, even of a new skill, that another handed out', async () => {
  const repository = makeRepository(version('one'));
  const [leading, lagging] = [await serveGit(repository.url), await serveGit(repository.url)];
  for (const [name, change] of Object.entries({ a: version('two'), b: skillsNamed('b') })) {
    repository.commit(change);
    await leading.sync();
    const { revision } = await leading.skill(name);
    const path = `/skills/${name}/archive.zip?source=team&revision=${revision}`;
    const [expected, answer] = [await leading.get(path), await lagging.get(path)];
    expect([answer.status, answer.headers.etag, answer.bytes]).toEqual([200, expected.headers.etag, expected.bytes]);
  }
});

test('callers who ask for unknown revisions share their fetches', async () => {
  const remote = await serveRepository(makeRepository(version('one')));
  const service = await serveGit(remote.url);
  const before = remote.fetches.length;
  const answers = await Promise.all(
    Array.from({ length: 30 }, (_, index) => service.skill('a', String(index).padStart(64, '0'))),
  );
  expect(new Set(answers.map(({ code }) => code))).toEqual(new Set(['revision_not_found']));
  expect(remote.fetches.length - before).toBeGreaterThan(0);
  expect(remote.fetches.length - before).toBeLessThan(4);
});

test('a source follows a branch, a tag or a commit', async () => {
  const repository = makeRepository(version('one', 'skills/a'));
  const first = repository.git('rev-parse', 'HEAD');
  repository.git('tag', '-a', '-m', 'Release', 'v1');
  repository.git('branch', 'stable');
  repository.commit(version('two', 'skills/a'));
  for (const ref of ['stable', 'v1', first, first.slice(0, 9)]) {
    const service = await serveGit(repository.url, { ref, path: 'skills' });
    expect(await service.skill('a')).toMatchObject({ instructions: 'one', path: 'a' });
  }
});

test('a repository that is one skill goes by the repository’s name, and has versions', async () => {
  const repository = makeRepository(version('one', '.'), 'a.git');
  repository.commit(version('two', '.'));
  const service = await serveGit(repository.url);
  expect(await service.skill('a', await revisionOf('one'))).toMatchObject({ instructions: 'one' });
});

test('a Git LFS pointer and a submodule inside a skill each get a warning', async () => {
  const repository = makeRepository({
    ...version('one'),
    'a/big.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`,
  });
  repository.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},a/vendor`);
  repository.git('commit', '-m', 'Add a submodule');
  const { diagnostics } = await (await serveGit(repository.url)).skill('a');
  expect(diagnostics).toMatchObject([
    { level: 'warning', code: 'submodule' },
    { level: 'warning', code: 'lfs-pointer' },
  ]);
});
