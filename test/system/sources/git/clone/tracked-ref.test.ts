import { expect, test } from 'vitest';
import { skillText } from '../../../../support/files.js';
import { makeRepository } from '../../../../support/git.js';
import { serveGit } from '../../../../support/sources.js';

const version = (body) => ({ 'a/SKILL.md': skillText('a', { body }) });
const failing = (url, source, environment) => serveGit(url, { ...source, optional: true }, {}, { environment });

test('a tag does not take over from the branch of its name', async () => {
  const repository = makeRepository(version('protected'));
  const running = await serveGit(repository.url, { ref: 'main' });
  repository.git('switch', '-c', 'topic');
  repository.git('tag', 'main', repository.commit(version('tagged')));
  repository.git('tag', 'refs/heads/main');
  await running.sync();
  for (const service of [running, await serveGit(repository.url, { ref: 'main' })])
    expect(await service.skill('a')).toMatchObject({ instructions: 'protected' });
  const byTag = await serveGit(repository.url, { ref: 'refs/tags/main' });
  expect(await byTag.skill('a')).toMatchObject({ instructions: 'tagged' });

  repository.git('update-ref', '-d', 'refs/tags/refs/heads/main');
  repository.git('update-ref', '-d', 'refs/heads/main');
  expect(await running.sync()).toMatchObject({ state: 'stale', error: expect.stringContaining('branch is gone') });
  expect(await running.skill('a')).toMatchObject({ instructions: 'protected' });
});

test('a tag does not take over from the commit that it is named like', async () => {
  const repository = makeRepository(version('pinned'));
  const ref = repository.git('rev-parse', 'HEAD').slice(0, 9);
  const running = await serveGit(repository.url, { ref });
  repository.git('tag', ref, repository.commit(version('later')));
  expect(await running.sync()).toMatchObject({ state: 'ok' });
  expect(await running.skill('a')).toMatchObject({ instructions: 'pinned' });
});

test.each([
  ['branch', 'refs/heads', 'toUpperCase'],
  ['tag', 'refs/tags', 'toLowerCase'],
])(
  'a %s and a commit that starts with its name give an error with both ways to write it',
  async (kind, prefix, inCase) => {
    const repository = makeRepository(version('meant'));
    repository.git('switch', '-c', 'topic');
    const planted = repository.commit(version('planted'));
    const ref = planted.slice(0, 7)[inCase]();
    repository.git('switch', 'main');
    repository.git('branch', '-D', 'topic');
    repository.git(kind, ref);
    const running = await serveGit(repository.url, { ref });
    repository.git('branch', 'topic', planted);

    const { state, error } = await running.sync();
    expect([state, (await running.skill('a')).instructions]).toEqual(['stale', 'meant']);
    for (const way of [`${prefix}/${ref}`, planted]) expect(error).toContain(way);
    expect(await (await failing(repository.url, { ref })).sync()).toMatchObject({ state: 'failed', error });
  },
);

test('a tag that only looks like a commit is followed, and a ref that is nothing is named', async () => {
  const repository = makeRepository(version('release'));
  repository.git('tag', '20260101');
  repository.commit(version('later'));
  const service = await serveGit(repository.url, { ref: '20260101' });
  expect(await service.skill('a')).toMatchObject({ instructions: 'release' });
  expect((await (await failing(repository.url, { ref: 'feature' })).sync()).error).toContain('ref feature.');
});

test('a branch at the very commit that it is named after is no rival of it', async () => {
  const repository = makeRepository(version('one'));
  const ref = repository.git('rev-parse', 'HEAD').slice(0, 7);
  repository.git('branch', ref);
  expect(await (await serveGit(repository.url, { ref })).names()).toEqual(['a']);
});
