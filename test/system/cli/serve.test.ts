import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { runProgram, startProgram } from '../../support/program.js';
import { send } from '../../support/service.js';

test('with no arguments it serves ./skills, and says how many it serves and refused', async () => {
  const cwd = tempFolder({ 'skills/a/SKILL.md': skillText('a'), 'skills/b/SKILL.md': 'broken' });
  const { logs, url } = await startProgram([], { cwd });
  expect(logs().at(-1)).toMatchObject({ url, skills: 1, refused: 1 });
});

test('a source on the command line takes its id from its folder or repository', async () => {
  const top = tempFolder({ 'x/My Skills/a/SKILL.md': skillText('a'), 'y/My Skills/b/SKILL.md': skillText('b') });
  const repository = makeRepository(skillsNamed('c'), 'team.git');
  repository.git('branch', 'stable');
  repository.commit(skillsNamed('d'));
  const { url } = await startProgram([join(top, 'x/My Skills'), join(top, 'y/My Skills'), `${repository.url}#stable`]);
  expect((await send(url, '/skills')).json.skills).toMatchObject([
    { name: 'a', source: 'my-skills' },
    { name: 'b', source: 'my-skills-2' },
    { name: 'c', source: 'team' },
  ]);
});

test.each([
  [['serve', 'no-such-folder'], /no-such-folder/],
  [['serve', '--port', 'eighty'], /--port/],
  [['serve', '--config', 'no-such.yaml'], /no-such.yaml/],
  [['serve', '--no-such-flag'], /--no-such-flag/],
  [['search'], /task/],
])('%j exits 2 with its cause and no stack trace', async (args, cause) => {
  const { code, stderr } = await runProgram(args);
  expect(code).toBe(2);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a busy port exits 1', async () => {
  const folder = tempFolder(skillsNamed('a'));
  const { url } = await startProgram([folder]);
  expect(await runProgram(['serve', folder, '--port', new URL(url).port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already in use'),
  });
});

test('the search command prints the ranking that the server gives', async () => {
  const folder = tempFolder(skillsNamed('invoices', 'refunds', 'returns'));
  const { url } = await startProgram([folder, '--preload']);
  const { stdout } = await runProgram(['search', 'work on refunds', folder, '--format', 'json']);
  expect(JSON.parse(stdout).skills).toEqual((await send(url, '/skills?q=work+on+refunds')).json.skills);
  expect((await runProgram(['search', 'refunds', folder])).stdout).toContain('Does the work of refunds.');
});

test('a source flag takes one glob each time, and leaves the folder after it alone', async () => {
  const folder = tempFolder(skillsNamed('invoices', 'refunds', 'returns'));
  const { url } = await startProgram(['--exclude', 'invoices', '--exclude', 'returns', folder]);
  expect((await send(url, '/skills')).json.skills).toMatchObject([{ name: 'refunds' }]);
});
