import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Digests } from '../../../src/skill/files/digest.js';
import { loadSkill } from '../../../src/skill/files/load.js';
import { outlineOf, reloadSkill } from '../../../src/skill/files/outline.js';
import { ChangedError, SETTLE_MS } from '../../../src/skill/tree.js';
import { skillText, writeFiles } from '../../support/files.js';
import { serveFiles } from '../../support/service.js';

async function loaded(files) {
  const { catalog, folder } = await serveFiles(files, { poll: 0 });
  await delay(2 * SETTLE_MS);
  const { version } = catalog.reader().listed()[0];
  return { folder, version, skill: await loadSkill(version, new Digests()) };
}

test('an outline gives the skill that a load gave, until a file changes', async () => {
  const files = { 'a/SKILL.md': skillText('a'), 'a/run': '#!/bin/sh\n', 'a/d/é.bin': '\0', 'a/.env': 'x' };
  const { folder, version, skill } = await loaded(files);
  const outline = outlineOf(skill);
  expect(await reloadSkill(version, outline)).toEqual({ ...skill, isLiteral: undefined });
  writeFiles(folder, { 'a/run': 'other' });
  await expect(reloadSkill(version, outline)).rejects.toBeInstanceOf(ChangedError);
});

test.each([
  { 'a/SKILL.md': skillText('a'), 'a/link.md': { symlink: 'SKILL.md' } },
  { 'a/real.md': skillText('a'), 'a/SKILL.md': { symlink: 'real.md' } },
  { 'a/skill.md': skillText('a') },
])('a skill with a file that is served under another path has none: %#', async (files) => {
  expect(outlineOf((await loaded(files)).skill)).toBeUndefined();
});
