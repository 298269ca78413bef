import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summarizeMarkdown } from '../../src/authoring/markdown.js';
import { followLink, SkillPaths } from '../../src/authoring/references.js';
import { SkillTree } from '../../src/tools/layout.js';
import { tempFolder } from '../support/files.js';
import { RUNS } from '../support/properties.js';
import { findingsIn, findingsWith, soundSkill, validateFolders } from './support.js';

const FILES = {
  'beans/references/Soil types.md': '# Soil',
  'beans/references/土壤.md': '# 土壤',
  'beans/references/guide.md': '# Guide',
  'beans/.env': 'A=1',
  'other/peas/SKILL.md': soundSkill('peas'),
  'other/peas/notes.md': '# Notes',
  'README.md': '# Garden',
};

const brokenLinks = (body: string, more = {}) =>
  findingsIn({ ...FILES, 'beans/SKILL.md': soundSkill('beans', { body }), ...more }, 'reference-missing');

test.each([
  '[a](./references/guide.md#top "Title") [b](references/) [c](references) [d](SKILL.md) [e](./)',
  '[a](references/Soil%20types.md) [b](<references/Soil types.md>) [c](references/土壤.md)',
  '[a](https://example.com/x.md) [b](mailto:a@example.com) [c](#top) [d](/etc/x.md) [e](//example.com/x)',
  '[title](url) [a]({baseDir}/references/guide.md) [c]($SKILL_DIR/{name}.md) [b](${ROOT}/x.md)',
  '`[a](gone.md)`\n\n```md\n[b](gone.md)\n```\n\n    [c](gone.md)\n\n<!-- [d](gone.md) -->\n\n<pre>[e](gone.md)</pre>',
  '[a](../peas/notes.md) [b](../peas/) [c](../beans/references/guide.md)',
  '[a](../other/peas/notes.md) [b](${CLAUDE_PLUGIN_ROOT}/other/peas/notes.md) and `../src/main.ts`',
])('no link is broken in %j', async (body) => expect(await brokenLinks(body)).toEqual([]));

test.each([
  ['[a](references/gone.md)', 'leads to no file'],
  ['![a](assets/gone.png)', 'leads to no file'],
  ['[a][guide]\n\n[guide]: gone.md', 'leads to no file'],
  ['[a](references/GUIDE.md)', 'letter case from the file "references/guide.md"'],
  ['[a](guide.md)', 'If it means "references/guide.md"'],
  ['[a](references\\guide.md)', 'If it means "references/guide.md"'],
  ['[a](.env)', 'never served'],
  ['[a](../README.md)', 'add "README.md" to the source\'s share'],
  ['Read `${CLAUDE_PLUGIN_ROOT}/README.md`.', 'add "README.md" to the source\'s share'],
  ['[a](../GONE.md)', 'Copy the file in'],
  ['[a]({baseDir}/gone.md)', 'leads to no file'],
  ['[a](../peas/gone.md)', 'leads to no file'],
  ['[a](../leeks/SKILL.md)', 'no skill here is named "leeks"'],
])('%j is broken: %s', async (body, cause) => {
  expect(await brokenLinks(body)).toMatchObject([
    { file: 'SKILL.md', line: 6, message: expect.stringContaining(cause) },
  ]);
});

test('linked Markdown is checked once, from its own folder or the skill’s, and templates are not', async () => {
  const found = await brokenLinks('[a](references/guide.md) [b](assets/page.md)', {
    'beans/references/guide.md':
      '\uFEFF[a](土壤.md) [b](references/土壤.md) [c](../SKILL.md) [d](guide.md)\r\n[e](gone.md)',
    'beans/assets/page.md': '[a](filled-in-later.md)',
    'beans/unlinked.md': '[a](gone.md)',
  });
  expect(found).toMatchObject([{ file: 'references/guide.md', line: 2 }]);
});

test('a link to a neighbour is no fault when one skill is checked alone', async () => {
  const folder = tempFolder({
    'peas/notes.md': '',
    'beans/SKILL.md': soundSkill('beans', { body: '[a](../peas/notes.md)' }),
  });
  expect(await validateFolders(join(folder, 'beans'))).toEqual({ skills: 1, diagnostics: [] });
});

test('a link to a sibling stays in its plugin', async () => {
  const found = await findingsIn(
    {
      'a/.claude-plugin/plugin.json': '{"name": "a"}',
      'a/skills/peas/SKILL.md': soundSkill('peas'),
      'a/skills/peas/of-a.md': '',
      'a/skills/leeks/SKILL.md': soundSkill('leeks'),
      'b/.claude-plugin/plugin.json': '{"name": "b"}',
      'b/skills/peas/SKILL.md': soundSkill('peas'),
      'b/skills/peas/of-b.md': '',
      'b/skills/beans/SKILL.md': soundSkill('beans', {
        body: '[a](../peas/of-b.md)\n[b](../peas/of-a.md)\n[c](../leeks/)',
      }),
    },
    'reference-missing',
  );
  expect(found.map(({ line }) => line)).toEqual([7, 8]);
});

test('a link to a shared file is sound in its plugin only, and the file is checked once', async () => {
  const body = '[a](../../SALT.md) [b](${CLAUDE_PLUGIN_ROOT}/SALT.md)\n[c](../../../b/SALT.md)';
  const found = await findingsWith(
    {
      'a/.claude-plugin/plugin.json': '{"name": "a"}',
      'a/SALT.md': 'Hidden \u202E text',
      'a/skills/peas/SKILL.md': soundSkill('peas', { body }),
      'a/skills/leeks/SKILL.md': soundSkill('leeks'),
      'b/.claude-plugin/plugin.json': '{"name": "b"}',
      'b/SALT.md': '',
    },
    { share: ['**/SALT.md'] },
  );
  expect(found.filter(({ level }) => level === 'warning')).toMatchObject([
    { code: 'invisible-text', file: '../../SALT.md' },
    { code: 'reference-missing', line: 7, message: expect.stringContaining('another plugin') },
  ]);
});

test('a link has the line on which it is written, whatever stands before it', () => {
  const block = fc.constantFrom(
    'Some `code\nspan` and @',
    '- item\n  more @\n- @',
    '> quote\n> @',
    '| a | b |\n| - | - |\n| c | @ |\n| @ | d |',
    '# Title @',
    '```\ncode\n```',
    'Hard  \nbreak <b\nid="x"> @ @',
  );
  fc.assert(
    fc.property(fc.array(block), (blocks) => {
      const lines = blocks.join('\n\n').split('\n');
      const text = lines.map((line, index) => line.replaceAll('@', `[a](${index})`)).join('\n');
      const expected = lines.flatMap((line, index) => [...line.matchAll(/@/g)].map(() => index));
      expect(summarizeMarkdown(text).links).toEqual(expected.map((line) => ({ target: String(line), line })));
    }),
    RUNS,
  );
});

test('a link only ever leads to a path of the skill', async () => {
  const nothing = async () => undefined;
  const surroundings = {
    own: new SkillPaths(['SKILL.md', 'a/b.md']),
    layout: new SkillTree({ path: 'beans', instructions: '', resources: [{ path: 'a/b.md' }] }),
    isAlone: false,
    sibling: nothing,
    skillAround: nothing,
    cureFor: nothing,
  };
  const part = fc.constantFrom('..', '.', '/', 'a', 'b.md', '%2e', '%2F', '%', '\\', '#', '?', '\0');
  await fc.assert(
    fc.asyncProperty(fc.array(part), async (parts) => {
      const { file } = await followLink(parts.join(''), 'a/b.md', surroundings);
      expect([undefined, '', 'a', 'a/b.md']).toContain(file);
    }),
    RUNS,
  );
});
