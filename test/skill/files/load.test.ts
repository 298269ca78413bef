import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Digests } from '../../../src/skill/files/digest.js';
import { loadSkill, withoutFolders } from '../../../src/skill/files/load.js';
import { ChangedError } from '../../../src/skill/tree.js';
import { DiskTree } from '../../../src/sources/folder/disk-tree.js';
import { sha256, skillText, tempFolder } from '../../support/files.js';
import { rulesWith, scanFolder, scanTree } from '../support.js';

const FILES = { 'a/SKILL.md': skillText('a'), 'a/scripts/run': '#!/bin/sh\n' };

const load = (found) => loadSkill(found, new Digests());
const firstIn = async (dir: string) => (await scanFolder(dir, rulesWith())).skills[0];

test.each([
  ['rewritten', (file) => writeFileSync(file, '#!/bin/bash\n')],
  ['deleted', (file) => rmSync(file)],
])('a version cannot be loaded again once a file of it was %s', async (_, change) => {
  const dir = tempFolder(FILES);
  const found = await firstIn(dir);
  await load(found);
  change(join(dir, 'a/scripts/run'));
  await expect(load(found)).rejects.toThrow(ChangedError);
});

test('LFS pointers and download marks are left out, and a variant keeps the revision that had them', async () => {
  const files = {
    'a/SKILL.md': skillText('a'),
    'a/SKILL.md:Zone.Identifier': '[ZoneTransfer]\n',
    'a/large.bin': 'version https://git-lfs.github.com/spec/v1\n',
  };
  const loaded = await load(await firstIn(tempFolder(files)));
  expect([...loaded.files.keys()]).toEqual(['SKILL.md']);
  expect(loaded.diagnostics).toMatchObject([{ code: 'lfs-pointer', file: 'large.bin' }]);
  const lines = Object.entries(files).map(([path, text]) => `${sha256(text)}  ${path.slice(2)}\n`);
  expect((await load(loaded.withPlaceholders)).revision).toBe(sha256(lines.join('')));
  expect(loaded.withPlaceholders.key).not.toBe(loaded.version.key);
});

test('without an inner skill’s folder, a skill is as if that and the links to it had never been there', async () => {
  const inner = { 'a/assets/x/y/z/b/SKILL.md': skillText('b'), 'a/alias': { symlink: 'assets/x' } };
  const found = await firstIn(tempFolder({ ...FILES, ...inner }));
  expect(found.innerSkills).toEqual(['assets/x/y/z/b']);
  const [rest, plain] = [
    withoutFolders(await load(found), found.innerSkills),
    await load(await firstIn(tempFolder(FILES))),
  ];
  expect([rest.revision, [...rest.files.keys()], rest.diagnostics]).toEqual([
    plain.revision,
    ['SKILL.md', 'scripts/run'],
    [],
  ]);
});

test('a SKILL.md that is caught empty in the middle of a save is not refused', async () => {
  const dir = tempFolder({ 'a/SKILL.md': skillText('a') });
  let isSaved = false;
  class SavedWhileRead extends DiskTree {
    override async file(path) {
      if (isSaved) return super.file(path);
      writeFileSync(join(dir, path), '');
      const empty = Object.assign(await super.file(path), { settled: false });
      writeFileSync(join(dir, path), skillText('a', { description: 'Saved.' }));
      isSaved = true;
      // As it would be read by a scan that is quicker than the editor.
      return Object.assign(empty, { read: async () => Buffer.alloc(0) });
    }
  }
  const { skills } = await scanTree(new SavedWhileRead(dir), rulesWith());
  expect(skills.map(({ header }) => header?.description)).toEqual(['Saved.']);
});
