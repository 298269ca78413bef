import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { keyFor } from '../access/company.js';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../support/files.js';
import { startService } from '../support/service.js';
import { installPrograms, newLaptop } from './programs.js';

const NAME = 'collection-support';
const ID = `${NAME}@${NAME}`;
// Claude Code asks the server again only after about 30 seconds.
const PATIENTLY = { timeout: 120_000, interval: 5000 };

/** The commands are those of docs/clients.md. `folder` gives where the skills in use lie, and `list` prints those that are loaded. */
const EDITORS = [
  {
    name: 'Claude Code',
    install: (url: string) => [`claude plugin install ${NAME} --marketplace ${url}`],
    update: [`claude plugin marketplace update ${NAME}`, `claude plugin update ${ID}`],
    folder: async ({ run }) =>
      join(JSON.parse(await run('claude', 'plugin', 'list', '--json'))[0].installPath, 'skills'),
    list: `claude plugin details ${NAME}`,
    followsTheList: true,
  },
  {
    name: 'Codex',
    install: (url: string) => [`codex plugin marketplace add ${url}`, `codex plugin add ${ID}`],
    update: ['codex plugin marketplace upgrade'],
    folder({ home }) {
      const versions = join(home, '.codex/plugins/cache', NAME, NAME);
      return join(versions, readdirSync(versions)[0], 'skills');
    },
    list: 'codex debug prompt-input hello',
    followsTheList: true,
  },
  {
    name: 'Gemini CLI',
    install: (url: string) => [`gemini extensions install ${url} --consent`],
    update: ['gemini extensions update --all'],
    folder: ({ home }) => join(home, '.gemini/extensions', NAME, 'skills'),
    list: 'gemini skills list',
    followsTheList: true,
  },
  {
    name: 'Copilot CLI',
    install: (url: string) => [`copilot plugin marketplace add ${url}`, `copilot plugin install ${ID}`],
    update: [`copilot plugin update ${ID}`],
    folder: ({ home }) => join(home, '.copilot/installed-plugins', NAME, NAME, 'skills'),
    list: 'copilot skill list',
    followsTheList: true,
  },
  {
    name: 'skills',
    install: (url: string) => [`skills add ${url} -g -y --skill *`],
    update: ['skills update -g -y'],
    folder: ({ home }) => join(home, '.agents/skills'),
    list: 'skills list -g',
    followsTheList: false,
    copiesOnlySkills: true,
  },
];

const programs = mkdtempSync(join(tmpdir(), 'skill-catalog-editors-'));
beforeAll(() => installPrograms(programs));
afterAll(() => rmSync(programs, { recursive: true, force: true }));

test.each(EDITORS)('$name installs with a key, gets an update, and keeps its copy without the key', async (editor) => {
  const dir = tempFolder({ ...skillsNamed('refunds', 'returns', 'merger'), 'refunds/run.sh': '#!/bin/sh\n' });
  const access = { keys: [keyFor('agent', 'support')], rules: [{ groups: ['support'], allow: ['team/re*'] }] };
  const settings = { sources: [{ id: 'team', dir }], collections: [{ id: 'support', skills: ['team/*'] }], access };
  const { url, logs, apply } = await startService(settings);
  const laptop = newLaptop(programs);
  const runAll = async (commands: string[]) => {
    for (const command of commands) await laptop.run(...command.split(' '));
  };
  const installed = async () => {
    const folder = await editor.folder(laptop);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name, 'SKILL.md'), 'utf8')]));
  };
  const updated = () => runAll(editor.update).then(installed);

  await laptop.run('git', 'config', '--global', `http.${url}/.extraHeader`, 'Authorization: Bearer agent-key');
  await runAll(editor.install(`${url}/git/collections/support.git`));
  expect(await installed()).toEqual({ refunds: skillText('refunds'), returns: skillText('returns') });
  expect(statSync(join(await editor.folder(laptop), 'refunds/run.sh')).mode & 0o100).toBeTruthy();

  const refunds = skillText('refunds', { body: 'New steps.' });
  writeFiles(dir, { 'refunds/SKILL.md': refunds, ...skillsNamed('receipts') });
  await apply({ ...settings, deny: [{ name: 'returns' }] });
  const expected = editor.followsTheList
    ? { refunds, receipts: skillText('receipts') }
    : { refunds, returns: skillText('returns') };
  await expect.poll(updated, PATIENTLY).toEqual(expected);

  await apply({ ...settings, access: { ...access, keys: [] } });
  const wasRefused = () => logs.some(({ status }) => status === 401);
  expect(wasRefused()).toBe(false);
  await expect.poll(() => runAll(editor.update).then(wasRefused, wasRefused), PATIENTLY).toBe(true);
  expect(await installed()).toEqual(expected);

  await apply({ ...settings, deny: ['refunds', 'returns', 'receipts'].map((name) => ({ name })) });
  await expect.poll(updated, PATIENTLY).toEqual(editor.followsTheList ? {} : expected);
});

test.each(EDITORS)('$name finds a shared file from a skill, and loads no sample as a skill', async (editor) => {
  const dir = tempFolder({
    'desk/.claude-plugin/plugin.json': '{"name": "desk"}',
    'desk/POLICY.md': 'Thirty days.',
    'desk/skills/refunds/SKILL.md': skillText('refunds', { body: 'Read ../../POLICY.md.' }),
  });
  const sources = [{ id: 'team', dir, share: ['*/POLICY.md'] }];
  const { url } = await startService({ sources, collections: [{ id: 'support', skills: ['team/*'] }] });
  const laptop = newLaptop(programs);
  const run = (command: string) => laptop.run(...command.split(' '));
  const policy = async () => {
    const path = editor.copiesOnlySkills ? '_shared/desk/POLICY.md' : '../../POLICY.md';
    return readFileSync(join(await editor.folder(laptop), 'refunds', path), 'utf8');
  };
  const updatedPolicy = async () => {
    for (const command of editor.update) await run(command);
    return policy();
  };

  for (const command of editor.install(`${url}/git/collections/support.git`)) await run(command);
  expect(await policy()).toBe('Thirty days.');

  // The sample brings a further manifest. Updates must work as it comes, and once it is there.
  writeFiles(dir, { 'desk/skills/refunds/samples/specimen/SKILL.md': skillText('specimen') });
  for (const text of ['Sixty days.', 'Ninety days.']) {
    writeFiles(dir, { 'desk/POLICY.md': text });
    await expect.poll(updatedPolicy, PATIENTLY).toBe(text);
  }
  expect(existsSync(join(await editor.folder(laptop), 'refunds/samples/specimen/SKILL.md'))).toBe(true);
  const loaded = await run(editor.list);
  expect(loaded).toContain('refunds');
  expect(loaded).not.toContain('specimen');
});
