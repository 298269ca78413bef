import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isName } from '../../../src/contract/names.js';
import { bearer, keyFor } from '../../access/company.js';
import { skillsNamed, skillText, writeFiles, type Files } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { RUNS } from '../../support/properties.js';
import { serveFiles, startService } from '../../support/service.js';
import { serveKind, SOURCE_KINDS } from '../../support/sources.js';

/** Each skill's instructions are `<plugin> <name>`, unless `body` makes them all alike. */
const plugin = (id: string, names: string[], body?: string) => ({
  [`${id}/.claude-plugin/plugin.json`]: JSON.stringify({ name: id }),
  ...Object.fromEntries(
    names.map((name) => [`${id}/skills/${name}/SKILL.md`, skillText(name, { body: body ?? `${id} ${name}` })]),
  ),
});
const CLASH = { ...plugin('bakery', ['plan']), ...plugin('garden', ['plan', 'dig']), ...skillsNamed('sweep') };
const AGENT = bearer('agent-key');
const allowing = (...allow: string[]) => ({
  access: { keys: [keyFor('agent', 'all')], rules: [{ groups: ['all'], allow }] },
});

async function outcomes({ get }, names: string[], headers = {}) {
  const answers = await Promise.all(names.map((name) => get(`/skills/${name}`, headers)));
  return answers.map(({ status, json }) => json.instructions ?? status);
}

describe.each(Object.keys(SOURCE_KINDS))('in a %s', (kind) => {
  test('a prefix leads to its own plugin’s skill or to none', async () => {
    const service = await serveKind(kind, { team: CLASH });
    expect(await service.names()).toEqual(['dig', 'garden-plan', 'plan', 'sweep']);
    expect(await outcomes(service, ['garden:plan', 'bakery-plan', 'garden-dig', 'host:sweep'])).toEqual([
      'garden plan',
      'bakery plan',
      'garden dig',
      '# Steps of sweep',
    ]);
    expect(await outcomes(service, ['bakery:dig', 'host:dig', 'garden:sweep', 'host-sweep'])).toEqual([
      404, 404, 404, 404,
    ]);
  });

  test('a pin still gives its content after another plugin takes the name', async () => {
    const { get, change } = await serveKind(kind, { team: plugin('garden', ['plan']) });
    const { revision } = (await get('/skills/plan')).json;
    await change('team', plugin('bakery', ['plan']));
    expect((await get(`/skills/plan?revision=${revision}`)).json).toMatchObject({
      name: 'garden-plan',
      path: 'garden/skills/plan',
    });
    expect((await get(`/skills/bakery:plan?revision=${revision}`)).status).toBe(404);
  });

  test('a pin still gives its content, under its own path, after a nearer folder takes the name', async () => {
    const { get, change } = await serveKind(kind, {
      team: { 'old/plan/SKILL.md': skillText('plan', { body: 'Old.' }) },
    });
    const { revision } = (await get('/skills/plan')).json;
    await change('team', skillsNamed('plan'));
    expect((await get(`/skills/plan?revision=${revision}`)).json).toMatchObject({
      instructions: 'Old.',
      path: 'old/plan',
    });
  });

  test('copies are one skill until one of them changes', async () => {
    const { names, change } = await serveKind(kind, {
      team: { ...plugin('a', ['tidy'], 'Same.'), ...plugin('b', ['tidy'], 'Same.') },
    });
    expect(await names()).toEqual(['tidy']);
    await change('team', { 'b/skills/tidy/more.md': 'More.' });
    expect(await names()).toEqual(['b-tidy', 'tidy']);
  });
});

test('a skill that is really called <plugin>-<name> keeps that name in its source', async () => {
  const together = await serveFiles({ ...CLASH, ...skillsNamed('garden-plan') });
  expect(await outcomes(together, ['garden-plan', 'garden:plan'])).toEqual(['# Steps of garden-plan', 'garden plan']);
  expect(await together.names()).toContainEqual(expect.stringMatching(/^garden-plan-[0-9a-f]{6}$/));
});

test.each([
  ['plan', [410, 410, 'garden dig']],
  ['garden-plan', ['bakery plan', 410, 'garden dig']],
  ['bakery:plan', [410, 'garden plan', 'garden dig']],
  ['garden-dig', ['bakery plan', 'garden plan', 410]],
])('denying %s', async (name, expected) => {
  const service = await serveFiles(CLASH, { deny: [{ name }] });
  expect(await outcomes(service, ['plan', 'garden:plan', 'dig'])).toEqual(expected);
});

test.each([
  ['local/garden:*', ['dig', 'garden-plan']],
  ['local/*:plan', ['garden-plan', 'plan']],
  ['local/plan', ['plan']],
  ['local/garden-*', ['garden-plan']],
])('the rule %s shows %j, and nothing of the rest', async (pattern, expected) => {
  const service = await serveFiles(CLASH, allowing(pattern));
  expect(await service.names('', AGENT)).toEqual(expected);
  for (const [written, listed] of [
    ['bakery:plan', 'plan'],
    ['bakery-plan', 'plan'],
    ['garden:dig', 'dig'],
  ])
    expect((await service.get(`/skills/${written}`, AGENT)).status).toBe(expected.includes(listed) ? 200 : 404);
  expect((await service.get('/diagnostics', AGENT)).text).not.toContain('bakery');
});

test('a rule for a plugin shows its own copy of a shared skill', async () => {
  const { get } = await serveFiles(
    { ...plugin('a', ['tidy'], 'Same.'), ...plugin('b', ['tidy'], 'Same.') },
    allowing('local/b:*'),
  );
  expect((await get('/skills', AGENT)).json.skills).toMatchObject([
    { name: 'tidy', plugin: 'b', path: 'b/skills/tidy' },
  ]);
});

test('whatever the names, every plugin’s skill is listed under a valid one, and its prefix finds it', async () => {
  const service = await serveFiles({});
  const word = fc.constantFrom('a', 'b', 'a-b', 'b-a', 'a-b-a', 'x'.repeat(60));
  await fc.assert(
    fc.asyncProperty(fc.dictionary(word, fc.uniqueArray(word, { minLength: 1, maxLength: 4 })), async (plugins) => {
      const files = Object.assign({}, ...Object.entries(plugins).map(([id, names]) => plugin(id, names)));
      writeFiles(service.folder, files);
      await service.post('/sources/local/sync');
      const all = Object.entries(plugins).flatMap(([id, names]) => names.map((name) => `${id} ${name}`));
      const listed = await service.names();
      expect(listed.every(isName)).toBe(true);
      expect((await outcomes(service, listed)).sort()).toEqual(all.toSorted());
      expect(
        await outcomes(
          service,
          all.map((each) => each.replace(' ', ':')),
        ),
      ).toEqual(all);
      writeFiles(service.folder, Object.fromEntries(Object.keys(plugins).map((id) => [id, null])));
    }),
    { ...RUNS, numRuns: Math.ceil(RUNS.numRuns / 10) },
  );
});

test('a pin outlasts a clash for a caller who sees only its plugin', async () => {
  const { get, folder, catalog } = await serveFiles(plugin('garden', ['plan']), allowing('local/garden:*'));
  const { revision } = (await get('/skills/plan', AGENT)).json;
  writeFiles(folder, plugin('bakery', ['plan']));
  await catalog.sync('local');
  expect((await get(`/skills/plan?revision=${revision}`, AGENT)).json.instructions).toBe('garden plan');
  const hidden = (await catalog.reader().activate('bakery:plan')).revision;
  expect((await get(`/skills/plan?revision=${hidden}`, AGENT)).status).toBe(404);
});

test('a collection’s URL for a copy leads to that plugin’s copy', async () => {
  const files = { ...plugin('a', ['tidy'], 'Same.'), ...plugin('b', ['tidy'], 'Same.') };
  const { get } = await serveFiles(files, { collections: [{ id: 'second', skills: ['local/b:*'] }] });
  const [{ url }] = (await get('/skills?collection=second')).json.skills;
  expect((await get(url)).json.plugin).toBe('b');
});

describe('with a history', () => {
  async function serveHistory(first: Files, settings = {}) {
    const repository = makeRepository(first);
    const sources = [{ id: 'team', git: repository.url, keepDeletedDays: 1 }];
    const service = await startService({ sources, ...settings });
    const commit = (files: Files) => (repository.commit(files), service.catalog.sync('team'));
    const revisionOf = async (name: string) => (await service.catalog.reader().activate(name)).revision;
    const hold = (name: string, revision: string) =>
      service.apply({ sources, hold: [{ name, source: 'team', revision }] });
    return { ...service, commit, revisionOf, hold };
  }

  test.each(['plan', 'garden:plan'])(
    'a hold of %s stays with its plugin through a clash and a deletion',
    async (name) => {
      const service = await serveHistory(plugin('garden', ['plan']));
      await service.hold(name, await service.revisionOf('plan'));
      await service.commit({ ...plugin('garden', ['plan'], 'Bad.'), ...plugin('bakery', ['plan']) });
      expect(await outcomes(service, ['garden:plan', 'bakery:plan'])).toEqual(['garden plan', 'bakery plan']);
      await service.commit({ 'garden/skills': null });
      expect(await outcomes(service, ['garden:plan', 'bakery:plan'])).toEqual(['garden plan', 'bakery plan']);
      expect(await service.names()).toEqual(['garden-plan', 'plan']);
    },
  );

  test('deleting a skill does not open it to a rule that hid it', async () => {
    const { get, commit, revisionOf } = await serveHistory(CLASH, allowing('team/plan', 'team/garden-d*'));
    const [plan, dig] = [await revisionOf('garden:plan'), await revisionOf('dig')];
    await commit({ 'garden/skills': null });
    for (const path of [`plan?revision=${plan}`, `garden-dig?revision=${dig}`])
      expect((await get(`/skills/${path}`, AGENT)).status, path).toBe(404);
  });

  test('a deleted skill’s pin runs out, even at a URL that has been read before', async () => {
    const { get, commit, revisionOf } = await serveHistory(CLASH);
    const path = `/skills/garden-plan?revision=${await revisionOf('garden:plan')}`;
    await commit({ 'garden/skills': null });
    expect((await get(path)).json.instructions).toBe('garden plan');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * 86_400_000, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await expect.poll(async () => (await get(path)).status).toBe(404);
  });
});
