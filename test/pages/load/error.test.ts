import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { serveFiles, startService } from '../../support/service.js';
import { BROWSER, keyFor, linkTo, signedInAs, textOf } from '../html.js';

test('a skill that a commit deleted or renamed says when, and blames no other source', async () => {
  const body = Array.from({ length: 20 }, (_, step) => `Step ${step} of the plan.`).join('\n');
  const repository = makeRepository({
    ...skillsNamed('gone', 'stays'),
    'before/SKILL.md': skillText('before', { body }),
  });
  repository.commit({ 'gone/SKILL.md': null });
  repository.commit({ 'before/SKILL.md': null, 'after/SKILL.md': skillText('after', { body }) });
  const sources = [
    { id: 'team', git: repository.url },
    { id: 'unrelated', git: `file://${tempFolder()}/none.git`, optional: true },
  ];
  const { get, post } = await startService({ sources });
  await post('/sources/unrelated/sync');
  const [gone, renamed] = [await get('/ui/skills/gone'), await get('/ui/skills/before')];
  expect(gone.status).toBe(404);
  expect(textOf(gone.text)).toMatch(/was removed from team on \d+ \w+ \d{4}/);
  expect(textOf(renamed.text)).toMatch(/was renamed to after on \d+ \w+ \d{4}/);
  expect(linkTo(renamed.text, 'Open after')).toContain('/ui/skills/after');
  for (const { text } of [gone, renamed]) expect(text).not.toContain('unrelated');
});

test('every anonymous 404 offers to sign in, and comes back', async () => {
  const rules = [
    { groups: ['anonymous'], allow: ['local/open'] },
    { groups: ['staff'], allow: ['*/*'] },
  ];
  const { get } = await serveFiles(skillsNamed('open', 'closed'), { access: { keys: [keyFor('staff')], rules } });
  for (const path of [
    '/ui/skills/closed',
    '/ui/skills/none',
    '/ui?source=none',
    '/ui/connect?collection=none',
    '/ui/none',
  ]) {
    const link = linkTo((await get(path)).text, 'Sign in and try again');
    expect((await get(link, signedInAs('staff'))).headers.location).toBe(path);
  }
  expect((await get('/skills/closed', BROWSER)).text).toContain('Sign in and try again');
  expect((await get('/ui/skills/none', signedInAs('staff'))).text).not.toContain('Sign in and');
});

test('a bad parameter is named in plain words', async () => {
  const { get } = await serveFiles(skillsNamed('demo'));
  const paths = [
    '/ui?page=x',
    '/ui?page=1e99',
    '/ui?q=a&q=b',
    '/ui/skills/demo/files/SKILL.md?view=x',
    '/skills?limit=x&format=y',
  ];
  for (const path of paths) {
    const text = textOf((await get(path, BROWSER)).text);
    expect(text).toMatch(/In this address, “\w+”/);
    expect(text).not.toMatch(/Invalid (input|option)|expected|NaN|Too big/);
  }
});

test('a plugin’s link to a hidden skill, under another name, shows nothing of it', async () => {
  const dir = tempFolder({
    'hr/.claude-plugin/plugin.json': '{"name":"hr"}',
    'hr/skills/layoffs/SKILL.md': skillText('layoffs', { description: 'Confidential plan' }),
    'pub/.claude-plugin/plugin.json': '{"name":"pub"}',
    'pub/skills/fine/SKILL.md': skillText('fine'),
    'pub/skills/other': { symlink: '../../hr/skills/layoffs' },
  });
  const access = { rules: [{ groups: ['anonymous'], allow: ['team/pub:*'] }] };
  const { get } = await startService({ sources: [{ id: 'team', dir }], access });
  for (const path of ['/ui', '/ui?q=other', '/ui/problems', '/ui/skills/other', '/ui/skills/pub:other', '/diagnostics'])
    expect((await get(path)).text, path).not.toMatch(/layoffs|Confidential/);
});
