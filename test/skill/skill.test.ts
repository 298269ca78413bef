import { expect, onTestFinished, test } from 'vitest';
import { Catalog } from '../../src/catalog/catalog.js';
import { configSchema } from '../../src/config/schema.js';
import { SILENT } from '../../src/runtime/log.js';
import { skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { manifest } from './support.js';

const FILES = { 'p/a/SKILL.md': skillText('a'), 'p/a/notes.md': '', 'p/SALT.md': '', ...manifest('p', { name: 'p' }) };

test('a git version’s key changes with its files, plugin or shared files, and comes back with them', async () => {
  const { url, commit } = makeRepository(FILES);
  const settings = configSchema.parse({
    cacheDir: tempFolder(),
    sources: [{ id: 'team', git: url, share: ['**/SALT.md'] }],
  });
  const catalog = await Catalog.open(settings, { log: SILENT, environment: process.env, isLive: false });
  onTestFinished(() => catalog.close());
  const keyAfter = async (changes) => {
    commit({ ...FILES, ...changes });
    await catalog.sync('team');
    return (await catalog.reader().open('a')).version.key;
  };
  const keys = [];
  for (const changes of [{}, { 'p/a/notes.md': 'x' }, { 'p/SALT.md': 'x' }, manifest('p', { name: 'q' })])
    keys.push(await keyAfter(changes));
  expect(new Set(keys).size).toBe(4);
  expect(await keyAfter({ 'README.md': '' })).toBe(keys[0]);
});
