import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { PROJECT, runProgram } from '../../support/program.js';

const SHIPPED = join(PROJECT, 'skills');
const search = async (...args: string[]) => (await runProgram(['search', ...args])).stdout;

test('the command shows confidence and reasons, and takes earlier turns', async () => {
  const turns = ['--context', 'hello', '--context', 'can we ship version 2 of the repository?'];
  const text = await search('once more', SHIPPED, '--min-confidence', '0.5', ...turns);
  expect(text).toMatch(
    /^1\. release-check \(skills; confidence 0\.[5-9]\d\)\n.*\n {3}Found by the earlier turns.*\n1 of 1 matching/,
  );
});

test('it says when nothing fits', async () => {
  expect(await search('can you give me a hug', SHIPPED)).toMatch(/^No skill fits well.*\n1\. .*, weak/);
  expect(await search('can you give me a hug', SHIPPED, '--min-confidence', '0.5')).toBe(
    'No skill reaches a confidence of 0.5.\n',
  );
});

test('it searches one collection', async () => {
  const config = { sources: [{ id: 'all', dir: SHIPPED }], collections: [{ id: 'ship', skills: ['all/release-*'] }] };
  const file = join(tempFolder({ 'catalog.yaml': JSON.stringify(config) }), 'catalog.yaml');
  const { skills } = JSON.parse(await search('tests', '--config', file, '--collection', 'ship', '--format', 'json'));
  expect(skills).toMatchObject([{ name: 'release-check' }]);
});
