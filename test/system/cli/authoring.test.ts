import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { runProgram } from '../../support/program.js';
import { queriesFile, soundSkill } from '../../authoring/support.js';

const repository = () =>
  tempFolder({
    'skills/beans/SKILL.md': soundSkill('beans', { description: 'Helps 100%.' }),
    'skills/peas/SKILL.md': soundSkill('peas'),
    'skills/peas/evals/eval_queries.json': queriesFile(['peas', true], ['beans', true]),
    'drafts/leeks/SKILL.md': soundSkill('onions'),
  });

test('the shipped skills pass validate --strict and eval', async () => {
  const validated = await runProgram(['validate', '--strict', '--format', 'json']);
  expect([validated.code, JSON.parse(validated.stdout)]).toEqual([0, { skills: 3, diagnostics: [] }]);
  const evaluated = await runProgram(['eval', '--format', 'json']);
  expect([evaluated.code, JSON.parse(evaluated.stdout)]).toMatchObject([0, { tested: 3, diagnostics: [] }]);
});

test('an error fails validate, and a warning only under --strict', async () => {
  const cwd = repository();
  const codeOf = async (...args: string[]) => (await runProgram(['validate', ...args], { cwd })).code;
  expect([await codeOf(), await codeOf('--strict'), await codeOf('.')]).toEqual([0, 1, 1]);
  expect(await codeOf('drafts', '--lenient-names')).toBe(0);
});

test('paths start at the working folder, however the skill is named', async () => {
  const root = repository();
  for (const [cwd, argument, shown] of [
    ['.', join(root, 'skills'), 'skills/beans/SKILL.md'],
    ['.', 'skills/beans/SKILL.md', 'skills/beans/SKILL.md'],
    ['skills/beans', '.', 'SKILL.md'],
    ['drafts', '../skills/beans/', '../skills/beans/SKILL.md'],
  ]) {
    const { stdout } = await runProgram(['validate', argument], { cwd: join(root, cwd) });
    expect(stdout.split('\n')[0]).toBe(`${shown}:3: warning description-vague`);
  }
});

test('GitHub annotations escape their properties and their message', async () => {
  const cwd = tempFolder({ 'a,b:c/beans/SKILL.md': soundSkill('beans', { description: 'Helps 100%.' }) });
  const { stdout } = await runProgram(['validate', '.', '--format', 'github'], { cwd });
  expect(stdout).toMatch(/^::warning file=a%2Cb%3Ac\/beans\/SKILL\.md,line=3,title=description-vague::.*100%25/);
});

test.each(['text', 'json', 'github'])('skill text drives neither a terminal nor a workflow, as %s', async (format) => {
  const query = 'a\n::stop-commands::x \x1b[2J \x9b \u202E \u{E0041} ##[group]';
  const cwd = tempFolder({
    '::stop-commands::x/peas/SKILL.md': soundSkill('peas'),
    '::stop-commands::x/peas/evals/eval_queries.json': queriesFile([query, true]),
  });
  const { stdout } = await runProgram(['eval', '.', '--format', format], { cwd });
  expect(stdout).toContain('trigger-missed');
  expect(stdout).not.toMatch(/^\s*::stop|##\[|[^\P{Cc}\n]|\p{Cf}/mu);
  if (format === 'json') expect(JSON.parse(stdout).diagnostics[0].query).toBe(query);
});

test('eval prints a miss with its winner and its own limits, and exits 1', async () => {
  const { code, stdout } = await runProgram(['eval'], { cwd: repository() });
  expect(code).toBe(1);
  expect(stdout).toMatch(/^skills\/peas\/evals\/eval_queries\.json:3: error trigger-missed\n.*"beans" won/);
  expect(stdout).toContain('1 of 2 queries passed, for 1 of 2 skills. Word matching only approximates');
});

test('a run that checks nothing does not pass quietly', async () => {
  const cwd = tempFolder();
  expect(await runProgram(['validate', '.', '--strict'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No skill was found'),
  });
  expect(await runProgram(['eval', '.'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No query was found'),
  });
});

test.each([
  [['validate', 'nowhere'], 'nowhere'],
  [['validate', 'package.json/SKILL.md'], 'has no folder'],
  [['validate', '--format', 'xml'], 'xml'],
  [['eval', '--top', '0'], 'whole number'],
])('%j is bad usage', async (args, cause) => {
  expect(await runProgram(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});
