import { chmodSync, existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { SILENT } from '../../../src/runtime/log.js';
import { FolderSource } from '../../../src/sources/folder/folder-source.js';
import { describeScan, rulesWith } from '../../skill/support.js';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';

function workingCopy() {
  const repository = makeRepository({
    '.gitignore': 'token.json\nvenv/\nmine/\n*.local.md\n*.bin\n',
    'skills/a/SKILL.md': skillText('a'),
    'skills/a/tracked.bin': '',
    'skills/a/alias': { symlink: 'token.json' },
  });
  writeFiles(join(repository.folder, 'skills'), {
    ...skillsNamed('mine', 'new'),
    'a/token.json': '',
    'a/venv/README.md': '',
    'a/draft.md': '',
    'new/deep/token.json': '',
    'NOTES.local.md': '',
  });
  return repository;
}

async function open(dir: string, keys = {}) {
  const context = { rules: rulesWith(keys), pollSeconds: 0, log: SILENT, publish: async () => undefined };
  const source = new FolderSource('local', dir, context, false);
  onTestFinished(() => source.close());
  await source.sync();
  return source;
}

async function filesOf(source) {
  const { skills } = await describeScan(source.content);
  return Object.fromEntries(Object.values(skills).map(({ name, content }) => [name, content.files]));
}

const VISIBLE = { a: ['SKILL.md', 'draft.md', 'tracked.bin'], new: ['SKILL.md'] };

test.each(['.', 'skills'])('what is untracked and ignored is withheld from a source at %s', async (path) => {
  const source = await open(join(workingCopy().folder, path), { share: ['**/*.md'] });
  expect(await filesOf(source)).toEqual(VISIBLE);
  expect(source.content.diagnostics).toMatchObject([
    { code: 'file-withheld', path: join(path === '.' ? 'skills' : '', 'mine') },
  ]);
});

test('so it is from a working copy inside the source', async () => {
  const dir = tempFolder();
  renameSync(workingCopy().folder, join(dir, 'clone'));
  expect(await filesOf(await open(dir))).toEqual(VISIBLE);
});

test('a pattern of share that names it opens it', async () => {
  const source = await open(join(workingCopy().folder, 'skills'), { share: ['a/venv', '**/token.json', 'mine'] });
  expect(await filesOf(source)).toEqual({
    a: ['SKILL.md', 'alias', 'draft.md', 'token.json', 'tracked.bin', 'venv/README.md'],
    mine: ['SKILL.md'],
    new: ['SKILL.md', 'deep/token.json'],
  });
});

test.each(['mine', 'venv/lib/pack'])('a source whose own root, %s, is ignored is served whole', async (path) => {
  const dir = join(workingCopy().folder, path);
  writeFiles(dir, { ...skillsNamed('b'), 'b/token.json': '' });
  expect(await filesOf(await open(dir))).toEqual({ b: ['SKILL.md', 'token.json'] });
});

test('a source that holds only ignored files has no skills', async () => {
  const { folder } = makeRepository({ '.gitignore': '*.md\n' });
  writeFiles(join(folder, 'deep/er/down'), skillsNamed('b'));
  expect(await open(join(folder, 'deep/er/down'))).toMatchObject({ error: null, content: { skills: [] } });
});

test('a secret that is saved after the scan is withheld before the next one', async () => {
  const { folder } = makeRepository({ '.gitignore': 'token.json\n', ...skillsNamed('a') });
  const source = await open(folder);
  writeFiles(folder, { 'a/token.json': '' });
  expect(await filesOf(source)).toEqual({ a: ['SKILL.md'] });
});

test('a rescan follows the rules and the index', async () => {
  const { folder, git } = workingCopy();
  const source = await open(folder);
  await filesOf(source);
  writeFiles(folder, { '.git/info/exclude': 'draft.md\nnew\n' });
  git('add', '--force', 'skills/a/venv');
  await source.sync();
  expect(await filesOf(source)).toEqual({ a: ['SKILL.md', 'tracked.bin', 'venv/README.md'] });
});

test('nothing that the repository’s config names is run, and it cannot point git elsewhere', async () => {
  const [{ folder, git }, scratch] = [workingCopy(), tempFolder()];
  const [program, trace] = [join(scratch, 'program'), join(scratch, 'ran')];
  writeFiles(scratch, { program: `#!/bin/sh\ntouch '${trace}'\n` });
  chmodSync(program, 0o755);
  writeFiles(folder, { '.gitattributes': '* filter=x\n' });
  for (const key of ['core.fsmonitor', 'core.pager', 'pager.ls-files', 'filter.x.clean']) git('config', key, program);
  git('config', 'core.worktree', scratch);
  expect(await filesOf(await open(join(folder, 'skills')))).toEqual(VISIBLE);
  expect(existsSync(trace)).toBe(false);
  git('ls-files', '--others');
  expect(existsSync(trace)).toBe(true);
});

test('a working copy that git cannot read is not served, and a .git that is no repository counts for nothing', async () => {
  const { folder } = workingCopy();
  writeFiles(folder, { '.git/index': 'damaged' });
  const source = await open(folder);
  expect(source).toMatchObject({ state: 'failed', error: expect.stringContaining('which files it ignores') });
  expect(source.error).not.toContain(folder);
  expect(await filesOf(await open(tempFolder({ ...skillsNamed('a'), '.git/config': '' })))).toEqual({
    a: ['SKILL.md'],
  });
});

test('a skill has exactly the files that git would add', async () => {
  const folders = fc.array(fc.constantFrom('x', 'y', 'café'), { maxLength: 3 });
  const path = fc
    .tuple(folders, fc.constantFrom('k.txt', 'l.log'))
    .map(([above, name]) => ['a', ...above, name].join('/'));
  const rules = fc.subarray(['*.log', 'x/', 'a/y/*', '!a/y/k.txt', '**/café/y', '!x/'], { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(
      rules,
      fc.array(path, { maxLength: 2 }),
      fc.array(path, { minLength: 4 }),
      async (lines, tracked, added) => {
        const empty = (paths) => Object.fromEntries(paths.map((each) => [each, '']));
        const { folder, git } = makeRepository({
          '.gitignore': lines.join('\n'),
          ...skillsNamed('a'),
          ...empty(tracked),
        });
        writeFiles(folder, empty(added));
        const wanted = git('-C', 'a', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
        expect((await filesOf(await open(folder))).a).toEqual(wanted.filter(Boolean).sort());
      },
    ),
    { seed: 1, numRuns: 8 },
  );
});
