import { expect, test } from 'vitest';
import { skillsNamed, skillText } from '../../support/files.js';
import { accessFor, as, serveFolders } from '../support.js';

test('an activation names the skills that its Markdown points into, as far as the caller may have them', async () => {
  const body = 'See [the base](../base/SKILL.md), `../secret/SKILL.md`, `../gone/SKILL.md` and `../bad/SKILL.md`.';
  const files = {
    ...skillsNamed('base', 'secret', 'tools', 'bad', 'unrelated'),
    'top/SKILL.md': skillText('top', { body }),
    'top/references/more.md': 'Run [this](../../tools/scripts/run.py), and read [the top](../../top/SKILL.md).',
  };
  const access = accessFor({ all: ['*/*'], some: ['a/top', 'a/base'] });
  const { get } = await serveFolders({ a: files }, { deny: ['bad'], ...access });
  expect((await get('/skills/top', as('all'))).json.linkedSkills).toEqual(['base', 'secret', 'tools']);
  expect((await get('/skills/top', as('some'))).json.linkedSkills).toEqual(['base']);
  expect((await get('/skills/base', as('all'))).json.linkedSkills).toEqual([]);
});

test('a link that leads to no folder of its own source finds that name in another', async () => {
  const a = { 'invoice/SKILL.md': skillText('invoice', { body: 'See [tax](../tax/SKILL.md).' }) };
  const { get } = await serveFolders({ a, b: skillsNamed('tax') }, accessFor({ all: ['*/*'], a: ['a/*'] }));
  expect((await get('/skills/invoice?source=a', as('all'))).json.linkedSkills).toEqual(['tax']);
  expect((await get('/skills/invoice', as('a'))).json.linkedSkills).toEqual([]);
});
