import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { kindsIn, reviewChange, reviewSources } from './support.js';

const plugin = (name: string) => ({ [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }) });

test('what was there before is never reported, however bad', async () => {
  const before = {
    'sow/SKILL.md': skillText('sow', { body: '[a](gone.md) a\u202Eb https://old.test', extra: 'allowed-tools: Bash' }),
    'sow/run.sh': 'ls',
    'broken/SKILL.md': 'no frontmatter',
  };
  expect(await reviewChange(before, {})).toEqual([]);
  const edited = { 'sow/SKILL.md': `${before['sow/SKILL.md']}More prose.\n` };
  expect(await reviewChange(before, edited)).toMatchObject([{ kind: 'changed', message: 'Changes its instructions.' }]);
});

test('each skill that differs is added, removed or changed, and says what it gains', async () => {
  const findings = await reviewChange(skillsNamed('sow', 'reap', 'rest'), {
    reap: null,
    'sow/SKILL.md': skillText('sow', {
      body: 'Go to\nhttps://new.test \u{E0068}\u{E0069}',
      extra: 'allowed-tools: Bash',
    }),
    'sow/scripts/data.xml': '<a/>',
    'weed/SKILL.md': skillText('weed'),
    'weed/install.sh': 'ls',
  });
  expect(findings).toMatchObject([
    { skill: 'reap', kind: 'removed' },
    { skill: 'sow', kind: 'hidden-text', file: 'SKILL.md', line: 8, message: expect.stringContaining('invisible: hi') },
    { skill: 'sow', kind: 'tool' },
    { skill: 'sow', kind: 'host', file: 'SKILL.md', line: 8, path: 'sow/SKILL.md' },
    { skill: 'sow', kind: 'changed', message: 'Changes its allowed-tools, its instructions. Adds scripts/data.xml.' },
    { skill: 'weed', kind: 'script', file: 'install.sh' },
    { skill: 'weed', kind: 'added' },
  ]);
});

test('it compares what is served: shared files count, and withheld or excluded ones do not', async () => {
  const before = { ...skillsNamed('sow', 'draft'), 'lib/tool.py': 'a = 1' };
  const change = { 'lib/tool.py': 'a = 2', 'sow/.env': 'URL=https://secret.test', 'draft/x.sh': 'ls' };
  expect(await reviewChange(before, change, { exclude: ['draft'] })).toEqual([]);
  expect(await reviewChange(before, change, { exclude: ['draft'], share: ['lib'] })).toMatchObject([
    { skill: 'sow', kind: 'script', file: '_shared/lib/tool.py', path: 'lib/tool.py' },
    { skill: 'sow', kind: 'changed' },
  ]);
});

test('any way of letting a model start a skill is a tool', async () => {
  const before = { ...skillsNamed('sow'), 'sow/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n' };
  expect(kindsIn(await reviewChange(before, { 'sow/agents': null }))).toEqual(['sow tool', 'sow changed']);
});

test('a skill is followed by its plugin when its listed name passes to another', async () => {
  const before = { ...plugin('yard'), 'yard/skills/sow/SKILL.md': skillText('sow'), 'yard/skills/sow/run.sh': 'ls' };
  expect(await reviewChange(before, { ...plugin('farm'), 'farm/skills/sow/SKILL.md': skillText('sow') })).toMatchObject(
    [
      { skill: 'sow', kind: 'added' },
      { skill: 'yard-sow', kind: 'changed', message: 'Was listed as sow.' },
    ],
  );
});

test.each([
  ['its frontmatter', { 'sow/SKILL.md': skillText('other') }, ['sow refused', 'sow changed']],
  ['its body', { 'sow/SKILL.md': Buffer.from(`${skillText('sow')}\xff`, 'latin1') }, ['sow refused', 'sow changed']],
  ['a new skill', { 'weed/SKILL.md': 'text' }, ['weed refused', 'weed added']],
  [
    'a second skill of one name',
    { 'z/sow/SKILL.md': skillText('sow', { description: 'Other.' }) },
    ['sow refused', 'sow added'],
  ],
])('a refusal is no removal: %s', async (_, change, kinds) => {
  expect(kindsIn(await reviewChange(skillsNamed('sow'), change))).toEqual(kinds);
});

test('in git, a last good version does not hide the refusal', async () => {
  const { url, git, commit } = makeRepository(skillsNamed('sow'));
  const pinned = git('rev-parse', 'HEAD');
  commit({ 'sow/SKILL.md': 'text' });
  expect(kindsIn(await reviewSources(`${url}#${pinned}`, `${url}#main`))).toEqual(['sow refused', 'sow changed']);
});

test('a remote that cannot be fetched is a failure, and never a review of the cached commit', async () => {
  const { url, folder } = makeRepository(skillsNamed('sow'));
  const [before, flags] = [tempFolder(skillsNamed('sow')), { cacheDir: tempFolder() }];
  expect(await reviewSources(before, url, flags)).toEqual([]);
  renameSync(folder, `${folder}-gone`);
  await expect(reviewSources(before, url, flags)).rejects.toThrow('could not be loaded');
});
