import { expect, test } from 'vitest';
import { audienceOf } from '../../../src/catalog/names/audience.js';
import { skillsNamed, skillText } from '../../support/files.js';
import { serveTeam } from '../support.js';

const body = 'Read the plan.\nCheck the dates.\nAsk who pays.\nWrite it down.\n'.repeat(3);

test('a skill that is gone says when, and what it is called now, to those who could see it', async () => {
  const { catalog, commit } = await serveTeam({ 'old/SKILL.md': skillText('old', { body }), ...skillsNamed('gone') });
  const { commit: id } = await commit({ old: null, gone: null, 'new/SKILL.md': skillText('new', { body }) });
  const removal = (name: string, allowed: string) => catalog.reader(audienceOf([allowed])).removal(name);
  expect(await removal('old', '*/*')).toMatchObject({ source: 'team', commit: id, renamedTo: 'new' });
  expect(await removal('old', '*/old')).toMatchObject({ commit: id, renamedTo: undefined });
  expect(await removal('gone', '*/*')).toMatchObject({ commit: id, renamedTo: undefined });
  expect(await removal('old', '*/new')).toBeUndefined();
  expect(await removal('never', '*/*')).toBeUndefined();
});

test('a merge names those who changed the skill on its branch', async () => {
  const { catalog, repository } = await serveTeam(skillsNamed('a', 'b'));
  const first = repository.git('rev-parse', 'HEAD');
  repository.git('switch', '-c', 'topic');
  for (const name of ['a', 'b']) {
    repository.commit({ [`${name}/notes.md`]: 'notes' });
    repository.git('commit', '--amend', '--no-edit', '--author', `team-${name} <${name}@example.com>`);
  }
  repository.git('switch', 'main');
  repository.git('merge', '--no-ff', '-m', 'Merge topic', 'topic');
  const { commit } = await catalog.sync('team');
  expect(await catalog.reader().branchAuthors('a', commit!)).toEqual(['team-a']);
  expect(await catalog.reader().branchAuthors('a', first)).toEqual([]);
});
