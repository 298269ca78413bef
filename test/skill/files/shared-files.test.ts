import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Digests } from '../../../src/skill/files/digest.js';
import { loadSkill } from '../../../src/skill/files/load.js';
import { readForSearch } from '../../../src/skill/files/partial-reads.js';
import { DiskFile } from '../../../src/sources/folder/disk-file.js';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../support/files.js';
import { describeScan, manifest, rulesWith, scanFolder } from '../support.js';

async function contentsOf(files, share: string[]) {
  const folder = typeof files === 'string' ? files : tempFolder(files);
  const { skills } = await describeScan(await scanFolder(folder, rulesWith({ share })));
  return Object.fromEntries(Object.values(skills).map(({ path, content }) => [path, content]));
}

test('shared files count in the revision of the skills that get them, and of no other', async () => {
  const files = {
    ...skillsNamed('b'),
    'p/a/SKILL.md': skillText('a'),
    ...manifest('p', { name: 'p' }),
    'p/SALT.md': 'one',
  };
  const [plain, shared, edited] = await Promise.all([
    contentsOf(files, []),
    contentsOf(files, ['**']),
    contentsOf({ ...files, 'p/SALT.md': 'two' }, ['**']),
  ]);
  expect(shared['p/a'].files).toEqual(['SKILL.md', '_shared/p/SALT.md']);
  expect(new Set([plain, shared, edited].map((each) => each['p/a'].revision)).size).toBe(3);
  expect(shared.b.revision).toBe(plain.b.revision);
});

test('a link to a folder gives the shared files in it, and a shared link gives its shared target', async () => {
  const { a } = await contentsOf(
    {
      ...skillsNamed('a'),
      'a/manual': { symlink: '../docs' },
      'docs/open.md': '',
      'docs/closed.txt': '',
      'docs/alias.md': { symlink: 'open.md' },
      'docs/leak.md': { symlink: 'closed.txt' },
    },
    ['docs/*.md'],
  );
  expect(a.files).toEqual(['SKILL.md', '_shared/docs/alias.md', '_shared/docs/open.md', 'manual/open.md']);
});

test('only a pattern that writes the dot opens a dot name', async () => {
  const files = {
    '.claude/a/SKILL.md': skillText('a'),
    '.claude/a/.env': '',
    '.claude/a/.github/ci.yml': '',
    '.claude/a/.github/.env': '',
    '.env': '',
    '.rc': '',
  };
  expect((await contentsOf(files, ['**']))['.claude/a']).toMatchObject({
    files: ['SKILL.md'],
    diagnostics: [{ code: 'file-withheld', file: '.github' }],
  });
  expect((await contentsOf(files, ['**/.github', '.rc']))['.claude/a'].files).toEqual([
    '.github/ci.yml',
    'SKILL.md',
    '_shared/.rc',
  ]);
});

test('a skill’s own _shared folder keeps its files', async () => {
  const { a } = await contentsOf({ ...skillsNamed('a'), 'a/_shared/docs': '', 'docs/x.md': '', 'y.md': '' }, ['**']);
  expect(a).toMatchObject({
    files: ['SKILL.md', '_shared/docs', '_shared/y.md'],
    diagnostics: [{ code: 'file-withheld' }],
  });
});

test('shared files count towards the limits of the skills that get them', async () => {
  const folder = tempFolder({
    ...skillsNamed('b'),
    'p/a/SKILL.md': skillText('a'),
    ...manifest('p', { name: 'p' }),
    'p/sparse.bin': '',
  });
  truncateSync(join(folder, 'p/sparse.bin'), 2 ** 30);
  expect(await contentsOf(folder, ['**'])).toMatchObject({
    'p/a': { refusals: [{ code: 'limit-exceeded', message: expect.stringContaining('share') }] },
    b: { files: ['SKILL.md'] },
  });
});

test('the files of a mounted ConfigMap are shared under the names that it shows', async () => {
  const folder = tempFolder({ '..2026/a/SKILL.md': skillText('a'), '..2026/SALT.md': '', '..2026/docs/x.md': '' });
  symlinkSync('..2026', join(folder, '..data'));
  writeFiles(folder, { '..2026/b/SKILL.md': '', '..2026/b/own/y.md': '', stray: { symlink: '..data/b/own' } });
  for (const name of ['a', 'SALT.md', 'docs']) symlinkSync(`..data/${name}`, join(folder, name));
  expect((await contentsOf(folder, ['**'])).a.files).toEqual(['SKILL.md', '_shared/SALT.md', '_shared/docs/x.md']);
});

test('discovery reads no shared file, and skills that load together read and hold each once', async () => {
  const folder = tempFolder({ ...skillsNamed('a', 'b', 'c'), 'docs/x.md': 'x'.repeat(777) });
  const read = vi.spyOn(DiskFile.prototype, 'read');
  onTestFinished(() => read.mockRestore());
  const readsOfShared = () => (read.mock.contexts as DiskFile[]).filter(({ size }) => size === 777).length;

  const { skills } = await scanFolder(folder, rulesWith({ share: ['docs'] }));
  expect(readsOfShared()).toBe(0);
  const digests = new Digests();
  const loaded = await Promise.all(skills.map((skill) => loadSkill(skill as never, digests)));
  expect(readsOfShared()).toBe(1);
  expect(new Set(loaded.map((skill) => 'files' in skill && skill.files.get('_shared/docs/x.md'))).size).toBe(1);
});

test('a rescan notices a queries file that search has looked for, and keeps the other skills', async () => {
  const [folder, rules] = [tempFolder(skillsNamed('a', 'b')), rulesWith()];
  const previous = await scanFolder(folder, rules);
  for (const skill of previous.skills) await readForSearch(skill as never);
  writeFiles(folder, { 'a/evals/eval_queries.json': '[]' });
  const { skills } = await scanFolder(folder, rules, { previous });
  expect(skills.filter((skill) => previous.skills.includes(skill)).map(({ name }) => name)).toEqual(['b']);
});

test.each([
  'SKILL.disabled.md',
  'SKILL.md.bak',
  'SKILL.md~',
  '_SKILL.md',
  'SKILL-old.md',
  'SKILL (1).md',
  'disabled.skill.md',
])('a folder with a %s shares nothing, and pages about skills are shared', async (name) => {
  const files = {
    ...skillsNamed('a'),
    [`off/${name}`]: skillText('off'),
    'off/references/notes.md': '',
    'docs/SKILLS.md': '# Index',
    'docs/SKILL_TEMPLATE.md': skillText('your-name'),
    'docs/skill-reviewer.md': skillText('skill-reviewer'),
  };
  expect((await contentsOf(files, ['**'])).a.files.filter((path) => !path.includes('docs'))).toEqual(['SKILL.md']);
  expect((await contentsOf(files, ['**'])).a.files).toHaveLength(4);
});

test('below a marketplace that cannot be read, no file changes hands', async () => {
  const files = {
    ...manifest('r', { name: 'r' }),
    'r/m/.claude-plugin/marketplace.json': '{"plugins": [{"name": "hr" "source": "./hr"}]}',
    'r/m/pub/skills/faq/SKILL.md': skillText('faq'),
    'r/m/hr/PAY.md': '',
    'r/OWN.md': '',
    'r/skills/b/SKILL.md': skillText('b'),
    'ALL.md': '',
  };
  expect(await contentsOf(files, ['**/*.md'])).toMatchObject({
    'r/m/pub/skills/faq': { files: ['SKILL.md', '_shared/ALL.md'] },
    'r/skills/b': { files: ['SKILL.md', '_shared/ALL.md', '_shared/r/OWN.md'] },
  });
});
