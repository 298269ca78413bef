import { expect, test } from 'vitest';
import { skillsNamed, skillText } from '../support/files.js';
import { reviewChange } from './support.js';

const BEFORE = {
  ...skillsNamed('base'),
  'base/notes.md': 'Notes',
  'sow/SKILL.md': skillText('sow', {
    body: '[a](../base/SKILL.md)\nRead `../base/notes.md`, [b](ref/b.md) and src/app.py.',
  }),
  'sow/ref/b.md': 'Run `scripts/go.sh`.\nSee `tips.md`.',
  'sow/tips.md': 'Tips',
  'sow/scripts/go.sh': 'ls',
};

const brokenBy = async (change) =>
  (await reviewChange(BEFORE, change))
    .filter(({ kind }) => kind === 'broken-link')
    .map(({ skill, file, line }) => `${skill} ${file}:${line}`);

test.each([
  ['a sibling is deleted', { base: null }, ['sow SKILL.md:6', 'sow SKILL.md:7']],
  ['a sibling is refused', { 'base/SKILL.md': 'text' }, ['sow SKILL.md:6', 'sow SKILL.md:7']],
  ['a sibling’s file is deleted', { 'base/notes.md': null }, ['sow SKILL.md:7']],
  ['a linked file is deleted', { 'sow/ref': null }, ['sow SKILL.md:7']],
  ['a script that a command names is deleted', { 'sow/scripts': null }, ['sow ref/b.md:1']],
  ['a file that is named in code is deleted', { 'sow/tips.md': null }, ['sow ref/b.md:2']],
  ['a link to nothing is written', { 'sow/ref/b.md': '\n[c](c.md)' }, ['sow ref/b.md:2']],
  ['a sibling only moves', { base: null, 'x/base/SKILL.md': skillText('base'), 'x/base/notes.md': 'Notes' }, []],
  ['a path in the user’s project is written', { 'sow/ref/b.md': 'Edit src/main.py and ../web/app.js.' }, []],
])('when %s', async (_, change, broken) => {
  expect(await brokenBy(change)).toEqual(broken);
});
