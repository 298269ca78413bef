import { exec } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { MAIN } from '../../support/program.js';
import { serveFiles } from '../../support/service.js';
import { commandsOn, keyFor, linkTo, signedInAs, textOf } from '../../pages/html.js';

const FILES = skillsNamed('refund-order', 'release-check');
const collections = [{ id: 'support', skills: ['local/refund-*'] }];

test('the first page says what this is, and leads to commands with the real address', async () => {
  const { get } = await serveFiles(FILES, { baseUrl: 'https://example.com/catalog' });
  const first = (await get('/ui')).text;
  expect(textOf(first)).toContain('This catalog serves Agent Skills');
  expect(linkTo(first, 'Connect your editor or agent')).toBe('https://example.com/catalog/ui/connect');
  const commands = commandsOn((await get('/ui/connect')).text);
  for (const program of ['claude', 'codex', 'gemini', 'npx'])
    expect(commands.find((line) => line.startsWith(program))).toContain('https://example.com/catalog/git/catalog.git');
  expect(commands).toContain('https://example.com/catalog/mcp');
  expect(commands.join()).not.toMatch(/KEY|Bearer/);
});

test('a collection’s commands work with the key in a variable, and the page never has the key', async () => {
  const access = { keys: [keyFor('staff')], rules: [{ groups: ['staff'], allow: ['*/*'] }] };
  const { get } = await serveFiles(FILES, { access, collections });
  const { text } = await get('/ui/connect?source=&collection=support', signedInAs('staff'));
  expect(text).not.toContain('key-of-staff');

  const HOME = tempFolder();
  const env = { PATH: process.env.PATH, HOME, KEY: 'key-of-staff' };
  const run = async (line) => (await promisify(exec)(line, { cwd: HOME, env })).stdout;
  const starting = (word) => commandsOn(text).filter((line) => line.startsWith(word));

  await run(starting('git config')[0]);
  await run(`git clone --quiet ${/http\S+\.git/.exec(starting('claude')[0])[0]} clone`);
  await run(starting('SKILL_CATALOG_TOKEN')[0].replace('skill-catalog pull', `"${process.execPath}" "${MAIN}" pull`));
  for (const folder of ['clone/skills', 'skills']) expect(readdirSync(join(HOME, folder))).toEqual(['refund-order']);
  expect(starting('curl')).toHaveLength(3);
  for (const line of starting('curl')) expect(await run(line)).toContain('refund-order');
});

test('Connect says how many skills editors get, and why not the others', async () => {
  const internal = skillText('inner', { extra: 'metadata:\n  internal: true' });
  const { get } = await serveFiles({ ...FILES, 'inner/SKILL.md': internal, 'release-check/aux.md': '' });
  const { text } = await get(linkTo((await get('/ui?source=local')).text, 'Connect'));
  expect(textOf(text)).toMatch(/source local: 3 skills.* Editors get 1 skill\. Why 2 skills are left out/);
  expect(textOf(text)).toMatch(/inner .*internal/);
  expect(textOf(text)).toMatch(/release-check .*Windows/);
});

test('the pull commands of two skills leave both', async () => {
  const { get } = await serveFiles(FILES);
  const cwd = tempFolder();
  for (const name of ['refund-order', 'release-check']) {
    const line = commandsOn((await get(`/ui/skills/${name}`)).text).find((each) => each.startsWith('skill-catalog'));
    await promisify(exec)(line.replace('skill-catalog', `"${process.execPath}" "${MAIN}"`), {
      cwd,
      env: { HOME: tempFolder() },
    });
  }
  expect(readdirSync(join(cwd, 'skills'))).toEqual(['refund-order', 'release-check']);
});
