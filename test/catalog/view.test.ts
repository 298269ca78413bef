import { describe, expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { makeRepository, serveRepository } from '../support/git.js';
import { startService } from '../support/service.js';
import { accessFor, as, outcome, pluginSkill, serveFolders } from './support.js';

describe('between sources only their order decides', () => {
  test('however the name is written, and whatever the rank of the skill in its own source', async () => {
    const service = await serveFolders({
      a: { 'templates/invoice/SKILL.md': skillText('invoice', { body: 'Of a' }), ...pluginSkill('garden', 'plan') },
      b: skillsNamed('invoice', 'garden-plan'),
    });
    expect(await service.names()).toEqual(['invoice', 'plan']);
    expect(await outcome(service, 'invoice')).toBe('Of a');
    expect(await outcome(service, 'garden-plan')).toBe('garden plan');
    expect(await outcome(service, 'garden-plan?source=b')).toBe('# Steps of garden-plan');
    expect((await service.get('/diagnostics?source=b')).json.diagnostics).toMatchObject([
      { code: 'duplicate-name', path: 'garden-plan' },
      { code: 'duplicate-name', path: 'invoice' },
    ]);
  });

  test.each([
    ['a skill with no plugin', skillsNamed('onboarding')],
    ['the same plugin', pluginSkill('growth', 'onboarding', 'Earlier')],
    ['an identical copy', pluginSkill('hr', 'onboarding', 'growth onboarding')],
  ])('so %s shadows a later skill', async (_what, a) => {
    const { get } = await serveFolders({ a, b: pluginSkill('growth', 'onboarding') });
    expect((await get('/skills')).json.skills).toMatchObject([{ name: 'onboarding', source: 'a' }]);
  });

  test('so a hold keeps its name, though its source has no such skill', async () => {
    const hold = [{ name: 'plan', source: 'a', revision: '0'.repeat(64) }];
    const service = await serveFolders({ a: skillsNamed('other'), b: skillsNamed('plan') }, { hold });
    expect(await service.names()).toEqual(['other']);
    expect((await service.get('/skills/plan')).json.diagnostics).toMatchObject([{ code: 'hold-unresolved' }]);
  });
});

describe('two plugins of two sources that share a name', () => {
  const both = (growth = 'growth') => ({ a: pluginSkill('hr', 'onboarding'), b: pluginSkill(growth, 'onboarding') });

  test('are both listed and found, and the later one keeps its listed name at its own URLs', async () => {
    const service = await serveFolders(both());
    expect(await service.names()).toEqual(['growth-onboarding', 'onboarding']);
    expect((await service.names('?q=onboarding')).sort()).toEqual(['growth-onboarding', 'onboarding']);
    expect(await service.names('?source=b')).toEqual(['onboarding']);
    const { revision, archiveUrl, sameName } = (await service.get('/skills/growth-onboarding')).json;
    expect(sameName).toEqual(['hr:onboarding']);
    expect((await service.get(archiveUrl)).status).toBe(200);
    expect((await service.get(`/skills/growth-onboarding?source=b&revision=${revision}`)).json).toMatchObject({
      name: 'growth-onboarding',
      instructions: 'growth onboarding',
    });
    const { skills } = (await service.get('/.well-known/agent-skills/index.json')).json;
    expect(skills.map(({ name }) => name).filter((name) => name === 'onboarding')).toHaveLength(1);
  });

  test('get a valid name where the two together are too long', async () => {
    const service = await serveFolders(both('g'.repeat(60)));
    const [long] = await service.names();
    expect(long).toHaveLength(64);
    expect(await outcome(service, `${long}?source=b`)).toBe(`${'g'.repeat(60)} onboarding`);
  });

  test('tell nothing of each other to a caller who sees one', async () => {
    const service = await serveFolders(both(), accessFor({ b: ['b/*'] }));
    expect(await service.names('', as('b'))).toEqual(['onboarding']);
    expect((await service.get('/skills/onboarding', as('b'))).json).not.toHaveProperty('sameName');
    expect((await service.get('/diagnostics', as('b'))).json.total).toBe(0);
  });

  test.each(['growth-onboarding', 'growth:onboarding'])('can be denied apart, as %s', async (name) => {
    const service = await serveFolders(both(), { deny: [name] });
    expect(await service.names()).toEqual(['onboarding']);
    expect(await outcome(service, 'growth-onboarding')).toBe(410);
  });
});

test('a plugin that a broken manifest leaves in doubt lifts no denial, and grants nothing', async () => {
  const files = {
    ...pluginSkill('pub', 'bad'),
    ...pluginSkill('pub', 'pay'),
    'pub/.claude-plugin/plugin.json': '{"na',
  };
  const settings = { deny: ['other:bad'], ...accessFor({ all: ['*/*'], pub: ['a/pub:*'] }) };
  const service = await serveFolders({ a: files }, settings);
  expect(await outcome(service, 'bad', as('all'))).toBe(410);
  expect(await service.names('', as('all'))).toEqual(['pay']);
  expect(await service.names('', as('pub'))).toEqual([]);
});

test('a source is unknown during its first attempt, and empty once that has failed', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('late')));
  remote.mode = 'hanging';
  const here = { id: 'here', dir: tempFolder(skillsNamed('near')) };
  const access = accessFor({ all: ['*/*'], here: ['here/*'] });
  const service = await startService({ sources: [here], gitTimeout: 600, ...access });
  await service.apply({ sources: [here, { id: 'far', git: remote.url }], ...access });
  expect(await outcome(service, 'late', as('all'))).toBe(503);
  expect(await outcome(service, 'late', as('here'))).toBe(404);
  expect(await outcome(service, 'near', as('all'))).toBe('# Steps of near');

  remote.mode = 'down';
  await service.apply({ sources: [here, { id: 'gone', git: `${remote.url}-gone` }], ...access });
  await expect.poll(() => outcome(service, 'late', as('all'))).toBe(404);
  expect((await service.get('/skills/late', as('all'))).json.detail).toContain('"gone"');
});

test('before the service is ready, a loaded source answers when it is named', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('late')));
  remote.mode = 'hanging';
  const sources = [
    { id: 'far', git: remote.url },
    { id: 'here', dir: tempFolder(skillsNamed('near')) },
  ];
  const service = await startService({ sources, gitTimeout: 600 }, { waitUntilReady: false });
  await expect.poll(() => outcome(service, 'near?source=here')).toBe('# Steps of near');
  expect([await outcome(service, 'near'), await outcome(service, 'late?source=far')]).toEqual([503, 503]);
});

test('a later plugin’s skill gets a suffix if an earlier source has its long name, and is denied by that', async () => {
  const sources = [{ ...pluginSkill('hr', 'plan'), ...skillsNamed('growth-plan') }, pluginSkill('growth', 'plan')].map(
    (files, at) => ({ id: `s${at}`, dir: tempFolder(files) }),
  );
  const service = await startService({ sources });
  const [, suffixed] = await service.names();
  expect(suffixed).toMatch(/^growth-plan-[0-9a-f]{6}$/);
  for (const path of [suffixed, `${suffixed}?source=s1`, `growth:${suffixed}?source=s1`])
    expect((await service.get(`/skills/${path}`)).json).toMatchObject({ name: suffixed, instructions: 'growth plan' });
  await service.apply({ sources, deny: [suffixed] });
  expect(await service.names()).toEqual(['growth-plan', 'plan']);
});

test('a denied skill’s identical copy in a later source does not take its place', async () => {
  const copies = { a: pluginSkill('hr', 'plan', 'Same'), b: pluginSkill('growth', 'plan', 'Same') };
  expect(await (await serveFolders(copies, { deny: ['hr:plan'] })).names()).toEqual([]);
});

test('a refused skill costs another plugin’s skill of its name nothing', async () => {
  const files = { ...pluginSkill('hr', 'plan'), ...pluginSkill('pub', 'plan'), 'pub/skills/plan/SKILL.md': 'Broken' };
  expect(await outcome(await serveFolders({ a: files }), 'hr:plan')).toBe('hr plan');
});

test('a broken skill keeps its lenient name from a later source', async () => {
  const sources = { a: { 'inv/SKILL.md': '---\nname: invoice\n---\n' }, b: skillsNamed('invoice') };
  expect(await outcome(await serveFolders(sources, { lenientNames: true }), 'invoice')).toBe(422);
});

test('under an unreadable marketplace a prefix leads to no other plugin’s skill', async () => {
  const files = { '.claude-plugin/marketplace.json': '{"plugins": [', 'garden/setup/SKILL.md': skillText('setup') };
  expect(await outcome(await serveFolders({ a: files }), 'kitchen:setup')).toBe(404);
});
