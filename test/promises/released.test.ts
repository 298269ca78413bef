// The fixtures were written by the releases of commits 39ac9e9 and b51d40e. They stand for what users have, so they never change.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bearer } from '../access/company.js';
import { sha256, skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { PROJECT, runProgram, startProgram } from '../support/program.js';
import { send } from '../support/service.js';
import { factsOfApi, isOffered } from './api-facts.js';

const RELEASED = join(PROJECT, 'test/fixtures/released');
const LATER = join(PROJECT, 'test/fixtures/released-b51d40e');
const readJson = (release: string, name: string) => JSON.parse(readFileSync(join(release, name), 'utf8'));
const { pins, cache } = readJson(RELEASED, 'stored.json');
const later = readJson(LATER, 'stored.json');

/** The stored config and cache, with the config's remote pointed at a folder of this test. */
async function serveStored(folder: string, remote: string, release = RELEASED) {
  const { key } = readJson(release, 'stored.json');
  cpSync(release, folder, { recursive: true });
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.file://${remote}.insteadOf`,
    GIT_CONFIG_VALUE_0: `https://git.example.com/${release === LATER ? 'plugins' : 'skills'}.git`,
  };
  const { url } = await startProgram(['--config', join(folder, 'config.yaml')], { env });
  return (path: string, method = 'GET') => send(url, path, { method, headers: bearer(key) });
}

async function expectEveryPin(ask, stored = pins) {
  for (const { name, source, revision, instructions, archive } of stored) {
    const query = `?source=${source}&revision=${revision}`;
    expect((await ask(`/skills/${name}${query}`)).json).toMatchObject({ revision, instructions });
    expect(sha256((await ask(`/skills/${name}/archive.zip${query}`)).bytes)).toBe(archive);
  }
}

test('a released config, key hash, git cache and pins work with the remote out of reach', async () => {
  const ask = await serveStored(tempFolder(cache), join(tempFolder(), 'gone'));
  expect(pins).toHaveLength(4);
  await expectEveryPin(ask);
  expect((await ask('/skills')).json.skills).toMatchObject([
    { name: 'refunds', url: 'https://tools.example.com/catalog/skills/refunds' },
  ]);
  expect((await ask('/skills/legacy')).status).toBe(410);
});

test('so do a hold, a denial, and pins across shared files, a clash, moves and a deletion', async () => {
  const ask = await serveStored(tempFolder(later.cache), join(tempFolder(), 'gone'), LATER);
  expect(later.pins).toHaveLength(10);
  await expectEveryPin(ask, later.pins);
  expect((await ask('/skills/dig')).json).toMatchObject({ instructions: 'Dig twice.', held: true });
  expect((await ask('/skills/dig/versions')).json.versions).toHaveLength(2);
  expect((await ask('/skills?collection=outdoors')).json.skills).toMatchObject([{ name: 'garden-plan' }]);
});

test('the released git cache takes new commits, and keeps its pins', async () => {
  const folder = tempFolder(cache);
  const storedRef = Object.keys(cache).find((path) => path.includes('/refs/fetched/'))!;
  const [clone, ref] = storedRef.split(/\/(?=refs\/)/);
  const repository = makeRepository({});
  repository.git('fetch', join(folder, clone), ref);
  repository.git('reset', '--hard', 'FETCH_HEAD');
  repository.commit({ 'skills/desk/refunds/SKILL.md': skillText('refunds', { body: 'Fourth steps.' }) });

  const ask = await serveStored(folder, repository.folder);
  expect((await ask('/sources/team/sync', 'POST')).json.state).toBe('ok');
  expect((await ask('/skills/refunds')).json.instructions).toBe('Fourth steps.');
  await expectEveryPin(ask);
});

test.each([RELEASED, LATER])('nothing in a released openapi.yaml is lost, and no request needs more: %#', (release) => {
  const today = factsOfApi(parse(readFileSync(join(PROJECT, 'openapi.yaml'), 'utf8')));
  for (const [name, { offers, demands }] of Object.entries<ReturnType<JSON['parse']>>(readJson(release, 'api.json'))) {
    expect(
      offers.filter((fact) => !isOffered(fact, today[name]?.offers)),
      name,
    ).toEqual([]);
    expect(
      today[name].demands.filter((field) => !demands.includes(field)),
      name,
    ).toEqual([]);
  }
});

test.each(Object.keys(later.flags))('%s has its released flags', async (command) => {
  const { stdout } = await runProgram([command, '--help']);
  expect(stdout.match(/(?<=^ {2})--[\w-]+/gm)).toEqual(expect.arrayContaining(later.flags[command]));
});

test('a program written against the released exports still compiles', () => {
  const { options } = ts.convertCompilerOptionsFromJson(
    JSON.parse(readFileSync(join(PROJECT, 'tsconfig.json'), 'utf8')).compilerOptions,
    PROJECT,
  );
  const file = join(RELEASED, 'program.ts');
  const program = ts.createProgram([file], options);
  const faults = ts.getPreEmitDiagnostics(program, program.getSourceFile(file));
  expect(faults.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);
});
