import { expect, test } from 'vitest';
import { skillsNamed, skillText } from '../../support/files.js';
import { serveTeam } from '../support.js';

test('one line says what a commit or a config changed, and none comes when nothing did', async () => {
  const { commit, configure, logs } = await serveTeam(skillsNamed('a', 'b', 'c'));
  const { commit: id } = await commit({ a: null, 'b/SKILL.md': skillText('b', { body: 'New' }), ...skillsNamed('d') });
  await commit({ 'README.md': 'No skill changes.' });
  await configure({ deny: ['c'] });
  expect(logs.filter(({ changed }) => changed)).toMatchObject([
    { source: 'team', commit: id, added: ['d'], changed: ['b'], removed: ['a'] },
    { source: 'team', added: [], changed: [], removed: ['c'] },
  ]);
});
