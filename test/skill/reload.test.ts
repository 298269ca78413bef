import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SkillStore } from '../../src/catalog/store.js';
import { Digests } from '../../src/skill/digest.js';
import { loadSkill, reloadSkill } from '../../src/skill/load.js';
import { ChangedError, SETTLE_MS } from '../../src/skill/tree.js';
import { DiskTree } from '../../src/sources/folder/disk-tree.js';
import { skillText, tempFolder } from '../support/files.js';
import { manifest, rulesWith, scanFolder, scanTree } from './support.js';

const FILES = {
  ...manifest('p', { name: 'p' }),
  'p/SALT.md': 'Shared.',
  'p/skills/a/SKILL.md': skillText('a', { body: '\n\nKnead.' }),
  'p/skills/a/scripts/run': '#!/bin/sh\n',
  'p/skills/a/assets/面包 1.bin': 'a\0b',
  'p/skills/a/assets/large': 'version https://git-lfs.github.com/spec/v1\n',
  'p/skills/a/.notes': 'Withheld.',
};

async function settledSkillIn(dir) {
  await delay(2 * SETTLE_MS);
  return (await scanFolder(dir, rulesWith({ share: ['**/SALT.md'] }))).skills[0];
}

const load = async (found) => await loadSkill(found, new Digests());
const asData = ({ revision, instructions, firstLine, diagnostics, files }) => ({
  revision,
  instructions,
  firstLine,
  diagnostics,
  files: [...files.values()].map((file) => ({ ...file, content: file.content.stamp })),
});

test('a reload gives all that the first load gave', async () => {
  const found = await settledSkillIn(tempFolder(FILES));
  const first = await load(found);
  expect([...first.files.keys()]).toHaveLength(5);
  expect(asData(await reloadSkill(found, first, new Digests()))).toEqual(asData(first));
});

test.each([
  ['rewritten', (file) => writeFileSync(file, '#!/bin/no\n')],
  ['deleted', (file) => rmSync(file)],
])('a reload fails when a file that it does not read was %s', async (_, change) => {
  const dir = tempFolder(FILES);
  const found = await settledSkillIn(dir);
  const first = await load(found);
  change(join(dir, 'p/skills/a/scripts/run'));
  await expect(reloadSkill(found, first, new Digests())).rejects.toThrow(ChangedError);
});

test.each([
  ['no link', () => undefined],
  ['a link to a file', (skill) => symlinkSync('scripts/run', join(skill, 'run'))],
  ['a link to a folder', (skill) => symlinkSync('scripts', join(skill, 'bin'))],
])('a skill with %s is whole after it has left the cache', async (_, addLink) => {
  const dir = tempFolder(FILES);
  addLink(join(dir, 'p/skills/a'));
  const found = await settledSkillIn(dir);
  const store = new SkillStore();
  const first = await store.load(found);
  // The cache is keyed by id, so under another the skill is as good as evicted.
  const again = await store.load(Object.assign(found, { id: -1 }));
  expect(store.skills.counts.misses).toBe(2);
  expect(asData(again)).toEqual(asData(first));
  for (const file of again.files.values()) expect(await store.read(file)).toHaveLength(file.size);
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
