// The fixtures were written by the release of commit b51d40e, against the released config and git cache. They never change.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClient, skillTools } from '../../src/client/index.js';
import { treeOf } from '../client/tree.js';
import { sha256, skillText, tempFolder, writeFiles } from '../support/files.js';
import { PROJECT } from '../support/program.js';
import { startService } from '../support/service.js';
import { LOCK, makeProject } from '../pull/project.js';

const RELEASED = join(PROJECT, 'test/fixtures/released');
const PULLED = join(PROJECT, 'test/fixtures/released-b51d40e/pulled');
const NOTES_LOCK = 'notes.lock.json';
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** The stored sources, with the git remote pointed at a folder that is not there. */
async function serveStored() {
  const folder = tempFolder(readJson(RELEASED, 'stored.json').cache);
  cpSync(join(RELEASED, 'local'), join(folder, 'local'), { recursive: true });
  const sources = [
    { id: 'team', git: 'https://git.example.com/skills.git', ref: 'main', path: 'skills' },
    { id: 'local', dir: join(folder, 'local'), unlisted: true },
  ];
  const environment = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.file://${folder}/gone.insteadOf`,
    GIT_CONFIG_VALUE_0: sources[0].git,
  };
  const settings = { sources, deny: [{ name: 'legacy' }], cacheDir: join(folder, 'cache') };
  return { folder, ...(await startService(settings, { environment })) };
}

function storedProject() {
  const project = makeProject();
  cpSync(PULLED, project.cwd, { recursive: true });
  return project;
}

test('released locks match their folder, give it again, and are not rewritten', async () => {
  const env = { SKILL_CATALOG_URL: (await serveStored()).url };
  const { pullWith, tree, cwd } = storedProject();
  for (const args of [['--frozen', '--check'], []])
    for (const lock of [LOCK, NOTES_LOCK])
      expect(await pullWith(env, '--lock', lock, ...args)).toEqual({
        code: 0,
        stdout: expect.stringMatching(/^skills: 0 .*, 1 unchanged\n$/),
        stderr: '',
      });
  writeFiles(cwd, { skills: null });
  for (const lock of [LOCK, NOTES_LOCK]) await pullWith(env, '--lock', lock, '--frozen');
  expect(tree()).toEqual(treeOf(PULLED));
});

test('a released record lets a folder be updated whose revision the catalog no longer has', async () => {
  const { url, folder, post } = await serveStored();
  const { pullWith, path, env, read } = storedProject();
  const id = sha256(`${path(NOTES_LOCK)}\0${path('skills/.skill-catalog-pull')}`);
  const { revision } = readJson(PULLED, NOTES_LOCK).skills.notes;
  writeFiles(env.SKILL_CATALOG_CACHE_DIR, { [`pull/v1/${id}`]: `notes ${revision}\n` });
  writeFiles(folder, { 'local/notes/SKILL.md': skillText('notes', { body: 'Newer.' }) });
  await post('/sources/local/sync');
  expect((await pullWith({ SKILL_CATALOG_URL: url }, '--lock', NOTES_LOCK)).code).toBe(0);
  expect(read('skills/notes/SKILL.md')).toContain('Newer.');
});

test('the tools keep to released pins', async () => {
  const pins = readJson(PULLED, 'pins.json');
  const tools = skillTools(createClient({ baseUrl: (await serveStored()).url }), { pins });
  const { execute } = tools.find(({ name }) => name === 'read_skill_resource');
  expect(await execute({ name: 'refunds', path: 'SKILL.md' })).toContain('First steps.');
  expect(await execute({ name: 'notes', path: 'references/ünï.md' })).toContain('A name that is not ASCII.');
  expect(pins).toEqual(readJson(PULLED, 'pins.json'));
});
