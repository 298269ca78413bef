import { describe, expect, test } from 'vitest';
import { skillText } from '../../../support/files.js';
import { accessFor, as, manifest, outcome, pluginSkill, serveTeam } from '../../../catalog/support.js';

const STEPS = 'Read the plan.\nCheck the dates.\nAsk who pays.\nWrite it down.';
const READERS = accessFor({ all: ['*/*'], hr: ['team/hr:*'], pub: ['team/pub:*'] });

describe('a skill that moves from one plugin to another', () => {
  async function moved(text = skillText('plan', { body: STEPS })) {
    const files = { ...pluginSkill('hr', 'plan', STEPS), 'hr/PAY.md': 'wages', ...manifest('pub') };
    const service = await serveTeam(files, { share: ['*/PAY.md'] }, READERS);
    const old = await service.revisionOf('plan');
    await service.commit({ 'hr/skills': null, 'pub/skills/plan/SKILL.md': text });
    return { ...service, old, pay: `/skills/plan/resources/_shared/hr/PAY.md?source=team&revision=${old}` };
  }

  test('leaves its old versions to those who could see them, whose pins still resolve', async () => {
    const { get, old, pay } = await moved();
    expect((await get(pay, as('pub'))).status).toBe(404);
    expect((await get('/skills/plan/versions', as('pub'))).text).not.toContain(old);
    expect((await get('/skills/plan/versions', as('all'))).text).toContain(old);
    for (const id of ['hr', 'all']) expect((await get(pay, as(id))).text).toBe('wages');
    expect((await get(`/skills/hr:plan?revision=${old}`, as('hr'))).text).not.toContain('pub');
  });

  test('and breaks has a last good version only for them', async () => {
    const service = await moved(`---\nname: plan\n---\n\n${STEPS}\n`);
    expect((await service.get('/skills/plan', as('all'))).json).toMatchObject({ stale: true, revision: service.old });
    expect(await outcome(service, 'plan', as('pub'))).toBe(422);
    expect(await service.names('', as('pub'))).toEqual([]);
    expect(await service.names('?q=dates', as('pub'))).toEqual([]);
  });

  test('and is held at a version from before is refused to the others', async () => {
    const service = await moved();
    await service.configure({ hold: [{ name: 'plan', source: 'team', revision: service.old }] });
    expect((await service.get('/skills/plan', as('all'))).json).toMatchObject({ held: true, revision: service.old });
    expect(await outcome(service, 'plan', as('pub'))).toBe(422);
  });
});

test('a hold of one of two identical copies leaves the other alone', async () => {
  const service = await serveTeam(
    { ...pluginSkill('hr', 'plan', 'Old'), ...pluginSkill('pub', 'plan', 'New') },
    {},
    READERS,
  );
  const revision = await service.revisionOf('hr:plan');
  await service.commit(pluginSkill('hr', 'plan', 'New'));
  for (const name of ['hr:plan', 'plan']) {
    await service.configure({ hold: [{ name, source: 'team', revision }] });
    expect(await outcome(service, 'hr:plan', as('hr'))).toBe('Old');
    for (const name of ['plan', 'pub:plan']) expect(await outcome(service, name, as('pub'))).toBe('New');
    expect(await outcome(service, 'plan', as('all'))).toBe('Old');
    expect(await outcome(service, `pub:plan?revision=${revision}`, as('pub'))).toBe(404);
  }
});

test('a broken manifest lifts no hold', async () => {
  const service = await serveTeam({
    ...pluginSkill('p', 'plan', 'Old'),
    'p/.claude-plugin/plugin.json': '{"name":"hr"}',
  });
  await service.configure({ hold: [{ name: 'hr:plan', source: 'team', revision: await service.revisionOf('plan') }] });
  await service.commit({ ...pluginSkill('p', 'plan', 'Bad'), 'p/.claude-plugin/plugin.json': '{"na' });
  expect(await outcome(service, 'plan')).toBe('Old');
});

test('of two deleted skills of one name, the hidden one stays hidden', async () => {
  const files = { ...pluginSkill('a', 'plan'), ...pluginSkill('b', 'plan') };
  const service = await serveTeam(files, { keepDeletedDays: 1 }, accessFor({ named: ['team/plan'] }));
  const [shown, hidden] = [await service.revisionOf('a:plan'), await service.revisionOf('b:plan')];
  await service.commit({ 'a/skills': null, 'b/skills': null });
  expect(await outcome(service, `plan?revision=${shown}`, as('named'))).toBe('a plan');
  for (const name of ['plan', 'b:plan', 'b-plan'])
    expect(await outcome(service, `${name}?revision=${hidden}`, as('named'))).toBe(404);
});

test('a denied revision stays denied in another plugin', async () => {
  const service = await serveTeam({ ...pluginSkill('hr', 'plan', STEPS), ...manifest('pub') });
  await service.configure({ deny: [{ name: 'hr:plan', revision: await service.revisionOf('plan') }] });
  await service.commit({ 'hr/skills': null, ...pluginSkill('pub', 'plan', STEPS) });
  expect(await outcome(service, 'plan')).toBe(410);
});

test('and under an unreadable marketplace, which takes its shared files away', async () => {
  const marketplace = '.claude-plugin/marketplace.json';
  const files = { [marketplace]: '{"plugins":[{"name":"pub","source":"./pub"}]}', 'pub/N.md': 'n' };
  const service = await serveTeam({ ...files, 'pub/bad/SKILL.md': skillText('bad') }, { share: ['pub/N.md'] });
  await service.configure({ deny: [{ name: 'pub:bad', revision: await service.revisionOf('bad') }] });
  await service.commit({ [marketplace]: '{"plugins":[' });
  expect([await outcome(service, 'bad'), await service.names()]).toEqual([410, []]);
});

test('a move to another plugin in two commits keeps its pins, and a deletion beside another skill does not', async () => {
  const service = await serveTeam({
    ...pluginSkill('hr', 'plan', STEPS),
    ...pluginSkill('hr', 'pay', STEPS.repeat(3)),
  });
  const [plan, pay] = [await service.revisionOf('plan'), await service.revisionOf('pay')];
  await service.commit({ ...pluginSkill('pub', 'plan', `${STEPS}\nRest.`), ...pluginSkill('pub', 'pay', 'Other') });
  await service.commit({ 'hr/skills': null });
  expect(await outcome(service, `plan?revision=${plan}`)).toBe(STEPS);
  expect(await outcome(service, `pay?revision=${pay}`)).toBe(404);
});
