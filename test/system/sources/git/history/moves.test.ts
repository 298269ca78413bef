import { describe, expect, test } from 'vitest';
import { skillsNamed, skillText } from '../../../../support/files.js';
import { makeRepository } from '../../../../support/git.js';
import { serveGit } from '../../../../support/sources.js';

const STEPS = 'Read the change.\nRun the tests.\nLook for missing cases.\nWrite down what you found.';
const review = (folder, body, description = 'Reviews a change.') => ({
  [`${folder}/review/SKILL.md`]: skillText('review', { body, description }),
});
const plugin = (name, folder = name, more = {}) => ({
  [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify({ name, ...more }),
});
const versionsOf = async ({ get }, name) => (await get(`/skills/${name}/versions`)).json.versions;
/** The instructions of each version that can be pinned, newest first. */
const pinnable = async (service, name = 'review') =>
  Promise.all(
    (await versionsOf(service, name)).map(async ({ revision }) => (await service.skill(name, revision)).instructions),
  );

function serveCommits([first, ...rest], source = {}) {
  const repository = makeRepository(first);
  for (const files of rest) repository.commit(files);
  return serveGit(repository.url, source);
}

describe('another folder of the same name', () => {
  test.each([
    ['has no frontmatter', 'Not a skill'],
    [
      'differs only in its fault and its instructions',
      skillText('review', { body: 'Of A.\n'.repeat(20), extra: 'name: twice' }),
    ],
  ])('is no stand-in for one that %s', async (_how, broken) => {
    const repository = makeRepository(review('b/skills', STEPS, 'Does the work of review.'));
    const running = await serveGit(repository.url);
    const { revision } = await running.skill('review');
    repository.commit({ b: null, 'a/skills/review/SKILL.md': broken });
    await running.sync();
    for (const service of [running, await serveGit(repository.url)]) {
      expect(await service.names()).toEqual([]);
      expect(await service.skill('review')).toMatchObject({ status: 422 });
    }
    expect(await running.skill('review', revision)).toMatchObject({ path: 'b/skills/review' });
  });

  test('lends no versions to an unrelated skill that takes its place', async () => {
    const service = await serveCommits([review('b', STEPS), { b: null, ...review('a', 'Of A', 'Reviews a film.') }]);
    expect(await pinnable(service)).toEqual(['Of A']);
  });

  test('keeps its pins, under its own path, when it is moved and rewritten at once', async () => {
    const repository = makeRepository(review('b', STEPS));
    const { skill, sync } = await serveGit(repository.url);
    const { revision } = await skill('review');
    repository.commit({ b: null, ...review('a', 'Of A', 'Reviews a film.') });
    await sync();
    expect(await skill('review', revision)).toMatchObject({ instructions: STEPS, path: 'b/review' });
  });

  test('lends none to a broken copy of it that wins the name', async () => {
    const broken = { 'review/SKILL.md': `---\nname: review\n---\n${STEPS}` };
    const service = await serveCommits([review('deep', STEPS), broken, { deep: null }]);
    expect(await service.skill('review')).toMatchObject({ status: 422 });
  });

  test('in another plugin has its own versions and its own last good one', async () => {
    const service = await serveCommits([
      { ...plugin('a'), ...plugin('b'), ...review('a/skills', 'A1'), ...review('b/skills', 'B1') },
      review('b/skills', 'B2'),
      review('a/skills', 'A2'),
      { 'b/skills/review/SKILL.md': 'broken' },
    ]);
    expect(await pinnable(service, 'a:review')).toEqual(['A2', 'A1']);
    expect(await pinnable(service, 'b:review')).toEqual(['B2', 'B1']);
    expect(await service.skill('b:review')).toMatchObject({ instructions: 'B2', stale: true, plugin: 'b' });
  });
});

describe('a move keeps its pins', () => {
  test.each([
    ['new instructions', review('new', 'All new'), 'All new'],
    ['a new description and a further step', review('new', `${STEPS}\nRest.`, 'Checks a patch.'), `${STEPS}\nRest.`],
  ])('with %s', async (_edit, moved, instructions) => {
    const service = await serveCommits([review('old', 'First'), review('old', STEPS), { old: null, ...moved }]);
    expect(await pinnable(service)).toEqual([instructions, STEPS, 'First']);
  });

  test('with an edit that breaks it, and the last good version goes along', async () => {
    const broken = { old: null, 'new/review/SKILL.md': `---\nname: review\n---\n${STEPS}` };
    const service = await serveCommits([review('old', STEPS), broken]);
    expect(await service.skill('review')).toMatchObject({ instructions: STEPS, stale: true, path: 'new/review' });
  });

  test('with an edit that mends it', async () => {
    const mended = { old: null, ...review('new', 'Mended') };
    const service = await serveCommits([review('old', STEPS), { 'old/review/SKILL.md': 'broken' }, mended]);
    expect(await pinnable(service)).toEqual(['Mended', STEPS]);
  });

  test('made as a copy and a later deletion', async () => {
    const service = await serveCommits([
      review('old', 'First'),
      review('old', STEPS),
      review('new', STEPS),
      { old: null },
    ]);
    expect(await pinnable(service)).toEqual([STEPS, 'First']);
  });

  test('when two plugins move at once, each with an edit', async () => {
    const both = (top, mark) => ({
      ...plugin('a', `${top}/one`),
      ...plugin('b', `${top}/two`),
      ...review(`${top}/one/skills`, `A${mark}`),
      ...review(`${top}/two/skills`, `B${mark}`),
    });
    const service = await serveCommits([both('old', 1), { old: null, ...both('new', 2) }]);
    expect(await pinnable(service, 'a:review')).toEqual(['A2', 'A1']);
    expect(await pinnable(service, 'b:review')).toEqual(['B2', 'B1']);
  });

  test('into a folder of another name, where lenient names let the skill keep its own', async () => {
    const file = (body) => skillText('review', { body });
    const commits = [{ 'checks/SKILL.md': file('First') }, { checks: null, 'review/SKILL.md': file('Second') }];
    expect(await pinnable(await serveCommits(commits, { lenientNames: true }))).toEqual(['Second', 'First']);
  });
});

test('a change of spelling in SKILL.md is no deletion', async () => {
  const file = (body) => skillText('review', { body });
  const service = await serveCommits([
    { 'review/skill.md': file('First') },
    { 'review/SKILL.md': file('Second') },
    { 'review/skill.md': null },
  ]);
  expect((await pinnable(service)).at(-1)).toBe('First');
});

test('a shared file gives a version to the skills of its plugin alone, and an old pin keeps the old file', async () => {
  const service = await serveCommits(
    [
      { ...plugin('a'), ...plugin('b'), ...review('a/skills', 'A'), ...review('b/skills', 'B'), 'a/SALT.md': 'one' },
      { 'a/SALT.md': 'two' },
      { 'README.md': 'Not shared' },
    ],
    { share: ['*/SALT.md'] },
  );
  const salts = (await versionsOf(service, 'a:review')).map(
    async ({ revision }) => (await service.get(`/skills/review/resources/_shared/a/SALT.md?revision=${revision}`)).text,
  );
  expect(await Promise.all(salts)).toEqual(['two', 'one']);
  expect(await versionsOf(service, 'b:review')).toHaveLength(1);
});

test('a manifest that takes a shared file into its plugin gives the other skills a version', async () => {
  const service = await serveCommits([{ ...review('top', 'Top'), 'a/SALT.md': 'salt' }, plugin('a')], {
    share: ['*/SALT.md'],
  });
  const files = (await versionsOf(service, 'review')).map(
    async ({ revision }) => (await service.skill('review', revision)).resources.length,
  );
  expect(await Promise.all(files)).toEqual([0, 1]);
});

test('every revision that was ever served of a skill can be pinned, whatever changes around it', async () => {
  const repository = makeRepository({
    ...review('a/skills', 'A'),
    'a/one.md': '1',
    'b/two.md': '1',
    'b/c/three.md': '1',
  });
  const service = await serveGit(repository.url, { share: ['**'] });
  const served = [(await service.skill('review')).revision];
  for (const change of [
    plugin('c', 'b/c'),
    { 'b/two.md': '2' },
    plugin('b'),
    { 'b/two.md': '3' },
    plugin('a'),
    { 'a/one.md': '2' },
    { 'b/.claude-plugin': null },
    skillsNamed('b'),
    { 'b/SKILL.md': null },
    { 'top.md': '1' },
  ]) {
    repository.commit(change);
    await service.sync();
    const { revision } = await service.skill('review');
    if (revision !== served[0]) served.unshift(revision);
  }
  expect(served.length).toBeGreaterThan(7);
  expect((await versionsOf(service, 'review')).map(({ revision }) => revision)).toEqual(served);
});

test('a nested skill has versions from when a manifest names it', async () => {
  const service = await serveCommits([
    { ...skillsNamed('outer'), ...review('outer', 'Unnamed') },
    review('outer', 'First'),
    plugin('a', '.', { skills: ['./outer/review'] }),
    review('outer', 'Second'),
  ]);
  expect(await pinnable(service)).toEqual(['Second', 'First']);
});

test('a version has the name of its author, and no address', async () => {
  const repository = makeRepository(review('a', 'First'));
  repository.git('commit', '--amend', '--no-edit', '--author', 'Équipe Docs <docs@example.com>');
  expect(await versionsOf(await serveGit(repository.url), 'review')).toMatchObject([{ author: 'Équipe Docs' }]);
});
