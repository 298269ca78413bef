import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { sha256, skillsNamed, skillText } from '../../../../support/files.js';
import { makeRepository } from '../../../../support/git.js';
import { serveGit } from '../../../../support/sources.js';

const KEEP = { keepDeletedDays: 7 };
const version = (body, folder = 'a') => ({
  [`${folder}/SKILL.md`]: skillText('a', { body }),
  [`${folder}/n.md`]: body,
});

function backdate({ folder }, days) {
  const env = { ...process.env, GIT_COMMITTER_DATE: new Date(Date.now() - days * 86_400_000).toISOString() };
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgSign=false'];
  execFileSync('git', [...identity, 'commit', '--amend', '--no-edit', '--quiet'], { cwd: folder, env });
}

/** A repository in which "a" had two versions, and their revisions. */
async function withTwoVersions(source = {}, folder = 'a', others = {}) {
  const repository = makeRepository({ ...version('one', folder), ...skillsNamed('other'), ...others });
  repository.commit(version('two', folder));
  const service = await serveGit(repository.url, { ...KEEP, ...source });
  const [two, one] = (await service.get('/skills/a/versions')).json.versions.map(({ revision }) => revision);
  return { repository, service, one, two };
}

test.each([
  ['deleted', {}, { a: null }],
  ['renamed with its folder', {}, { a: null, ...skillsNamed('b') }],
  ['renamed in its frontmatter', { lenientNames: true }, { 'a/SKILL.md': skillText('b') }],
])('the pins of a skill that was %s go on working, on a new replica too', async (_how, source, change) => {
  const { repository, service: running, one, two } = await withTwoVersions(source);
  repository.commit(change);
  await running.sync();
  for (const service of [running, await serveGit(repository.url, { ...KEEP, ...source })]) {
    expect(await service.names()).not.toContain('a');
    expect(await service.skill('a')).toMatchObject({ code: 'skill_not_found' });
    expect(await service.skill('a', two)).toMatchObject({ name: 'a', instructions: 'two' });
    expect((await service.get(`/skills/a/resources/n.md?revision=${one}`)).text).toBe('one');
  }
});

test('so do those of a lenient skill whose folder had another name', async () => {
  const { repository, service, one } = await withTwoVersions({ lenientNames: true }, 'folder');
  repository.commit({ folder: null });
  await service.sync();
  expect(await service.skill('a', one)).toMatchObject({ instructions: 'one' });
});

test('and those of a skill that was broken before it went, or whose name has come back', async () => {
  const { repository, service, two } = await withTwoVersions();
  for (const change of [{ 'a/SKILL.md': 'broken' }, { a: null }, version('anew')]) repository.commit(change);
  await service.sync();
  expect(await service.skill('a', two)).toMatchObject({ instructions: 'two' });
  expect((await service.get('/skills/a/versions')).json.versions).toHaveLength(1);
});

test('the days count from the removal, and a hold outlasts them', async () => {
  const { repository, service, one } = await withTwoVersions();
  repository.commit({ a: null });
  backdate(repository, 6);
  await service.sync();
  expect(await service.skill('a', one)).toMatchObject({ instructions: 'one' });
  backdate(repository, 8);
  await service.sync();
  expect(await service.skill('a', one)).toMatchObject({ status: 404 });

  const hold = [{ name: 'a', source: 'team', revision: one }];
  await service.apply({ sources: [{ id: 'team', git: repository.url }], hold });
  expect(await service.skill('a')).toMatchObject({ instructions: 'one' });
});

test('deny applies to a deleted skill by its last plugin, and access by where each version lay', async () => {
  const { repository, one, two } = await withTwoVersions({}, 'garden/skills/a');
  repository.commit({ 'garden/.claude-plugin/plugin.json': '{"name":"garden"}' });
  repository.commit({ garden: null });

  const denying = await serveGit(repository.url, KEEP, { deny: [{ name: 'garden:a' }] });
  expect(await denying.skill('a', one)).toMatchObject({ code: 'skill_denied' });

  const access = {
    keys: ['in', 'out'].map((id) => ({ id, sha256: sha256(`key-${id}`), groups: [id] })),
    rules: [
      { groups: ['in'], allow: ['team/garden:*'] },
      { groups: ['out'], allow: ['team/other'] },
    ],
  };
  const { get } = await serveGit(repository.url, KEEP, { access });
  const statusFor = async (id, revision) =>
    (await get(`/skills/a?revision=${revision}`, { authorization: `Bearer key-${id}` })).status;
  expect([await statusFor('in', two), await statusFor('in', one), await statusFor('out', two)]).toEqual([
    200, 404, 404,
  ]);
});
