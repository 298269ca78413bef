import { expect, test } from 'vitest';
import { skillsNamed, skillText, writeFiles } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { serveFiles } from '../../support/service.js';
import { serveGit } from '../../support/sources.js';

const saying = (word: string) => ({
  'demo/SKILL.md': skillText('demo', { description: `Handles ${word} orders.`, body: `The ${word} steps.` }),
  'demo/note.md': word,
});

/** A skill whose second version is the current one, and a way to hold it. */
async function twoVersions() {
  const repository = makeRepository({ ...saying('walnut'), ...skillsNamed('other') });
  repository.commit(saying('pebble'));
  const service = await serveGit(repository.url);
  const [newer, older] = (await service.get('/skills/demo/versions')).json.versions.map(({ revision }) => revision);
  const hold = (revision: string, settings = {}) =>
    service.apply({
      sources: [{ id: 'team', git: repository.url }],
      hold: [{ name: 'demo', source: 'team', revision }],
      ...settings,
    });
  return { ...service, repository, newer, older, hold };
}

test('a held revision is the current one on every surface, whatever is committed', async () => {
  const { get, names, skill, sync, repository, hold, older, newer } = await twoVersions();
  expect(await names('?q=pebble')).toEqual(['demo']);
  await hold(older);
  repository.commit(saying('copper'));
  await sync();

  const entry = { name: 'demo', description: 'Handles walnut orders.', held: true, revision: older };
  expect((await get('/skills?include=revision')).json.skills[0]).toMatchObject(entry);
  expect(await skill('demo')).toMatchObject({ ...entry, instructions: 'The walnut steps.' });
  expect((await get('/skills/demo/resources/note.md')).text).toBe('walnut');
  expect((await get('/.well-known/skills/index.json')).json.skills[0].version).toBe(older);
  await expect.poll(() => names('?q=walnut')).toEqual(['demo']);
  expect(await names('?q=pebble')).toEqual([]);

  expect(await skill('demo', newer)).toMatchObject({ instructions: 'The pebble steps.' });
  expect(await skill('demo', newer)).not.toHaveProperty('held');
  expect((await get('/skills/demo/versions')).json.versions).toHaveLength(3);
});

test('lifting the hold serves the newest again', async () => {
  const { skill, hold, older, newer } = await twoVersions();
  await hold(older);
  await hold(older, { hold: [] });
  expect(await skill('demo')).toMatchObject({ revision: newer });
});

test('deny beats a hold, and denying the newest leaves the held one served', async () => {
  const { get, names, hold, older, newer } = await twoVersions();
  for (const denial of [{ name: 'demo' }, { name: 'demo', revision: older }]) {
    await hold(older, { deny: [denial] });
    expect((await get('/skills/demo')).status).toBe(410);
    expect(await names()).toEqual(['other']);
  }
  await hold(older, { deny: [{ name: 'demo', revision: newer }] });
  expect((await get('/skills/demo')).json.revision).toBe(older);
});

test('a revision that cannot be found is a diagnostic, and no version is served', async () => {
  const { get, names, logs, hold } = await twoVersions();
  await hold('0'.repeat(64));
  expect((await get('/skills/demo')).json).toMatchObject({ status: 422, diagnostics: [{ code: 'hold-unresolved' }] });
  expect(await names()).toEqual(['other']);
  expect((await get('/diagnostics')).json.diagnostics).toMatchObject([{ code: 'hold-unresolved', path: 'demo' }]);
  expect(logs).toContainEqual(expect.objectContaining({ level: 40, msg: expect.stringMatching(/^hold: /) }));
  expect((await get('/skills/demo/versions')).json.versions).toHaveLength(2);
});

test.each([
  ['broken', { 'demo/SKILL.md': 'No frontmatter.' }],
  ['deleted', { demo: null }],
])('a hold outlasts a skill being %s', async (_how, change) => {
  const { get, skill, sync, repository, hold, older } = await twoVersions();
  await hold(older);
  repository.commit(change);
  await sync();
  expect(await skill('demo')).toMatchObject({ revision: older, held: true });
  expect(await skill('demo')).not.toHaveProperty('stale');
  expect((await get('/skills/demo/versions')).text).toContain(older);
});

test('in a folder, a held skill is refused once its files differ', async () => {
  const { get, post, apply, folder } = await serveFiles(saying('walnut'));
  const { revision } = (await get('/skills/demo')).json;
  await apply({ sources: [{ id: 'local', dir: folder }], hold: [{ name: 'demo', source: 'local', revision }] });
  expect((await get('/skills/demo')).json).toMatchObject({ revision, held: true });
  writeFiles(folder, { 'demo/note.md': 'edited' });
  await post('/sources/local/sync');
  expect((await get('/skills/demo')).status).toBe(422);
});

test('a deprecated skill says so, and still works', async () => {
  const { get } = await serveFiles({
    'old/SKILL.md': skillText('old', { extra: 'metadata:\n  deprecated: Use new.' }),
  });
  expect((await get('/skills')).json.skills).toMatchObject([{ deprecated: 'Use new.' }]);
  expect((await get('/skills/old')).json).toMatchObject({ deprecated: 'Use new.', instructions: '# Steps of old' });
});
