import { expect, test } from 'vitest';
import { audienceOf } from '../../../src/catalog/names/audience.js';
import { skillsNamed } from '../../support/files.js';
import { serveFolders } from '../support.js';

test('an explanation gives the status that the caller gets, and what decides it', async () => {
  const { catalog } = await serveFolders(
    {
      a: { ...skillsNamed('plan', 'bad', 'pay'), 'broken/SKILL.md': 'No frontmatter' },
      b: skillsNamed('plan', 'held'),
    },
    {
      deny: ['bad'],
      hold: [{ name: 'held', source: 'b', revision: '0'.repeat(64) }],
      collections: [{ id: 'desk', skills: ['a/pay'] }],
    },
  );
  const explain = (name: string, allowed: string[], scope = {}) =>
    catalog.reader().explain(name, audienceOf(allowed), scope);
  const saying = (status: number, text: string) => ({ status, reason: expect.stringContaining(text) });

  expect(await explain('plan', ['*/*'])).toMatchObject({
    ...saying(200, '"*/*"'),
    source: 'a',
    candidates: [{ chosen: true }, { source: 'b', chosen: false, reason: expect.stringContaining('shadows') }],
  });
  expect(await explain('plan', ['b/*'])).toMatchObject({ status: 200, source: 'b' });
  expect(await explain('pay', ['b/*'])).toMatchObject(saying(404, 'No rule'));
  expect(await explain('bad', ['*/*'])).toMatchObject(saying(410, 'deny'));
  expect(await explain('broken', ['*/*'])).toMatchObject(saying(422, 'frontmatter-missing'));
  expect(await explain('held', ['*/*'])).toMatchObject(saying(422, 'hold-unresolved'));
  expect(await explain('plan', ['*/*'], { collection: 'desk' })).toMatchObject(saying(404, 'collection "desk"'));
  expect(await explain('pay', ['b/*'], { collection: 'desk' })).toMatchObject(saying(404, 'No rule'));
});

test('an operator learns nothing of a skill that it may not see', async () => {
  const { catalog } = await serveFolders({ a: skillsNamed('pay'), b: skillsNamed('plan') });
  const explanation = await catalog.reader(audienceOf(['b/*'])).explain('pay', audienceOf(['*/*']));
  expect(explanation).toEqual({ status: 404, reason: 'There is no skill named "pay".', candidates: [] });
});
