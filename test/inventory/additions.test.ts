import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { isProgram } from '../../src/contract/content.js';
import { additionsOf } from '../../src/inventory/additions.js';
import { inventoryOf } from '../../src/inventory/inventory.js';
import { sha256 } from '../support/files.js';

function version(texts: Record<string, string | Buffer>, frontmatter = {}, modelInvocable = true) {
  const files = Object.entries({ 'SKILL.md': '', ...texts }).map(([path, text]) => ({
    path,
    bytes: Buffer.from(text),
    digest: sha256(text),
    mediaType: path.endsWith('.md') ? 'text/markdown' : 'application/octet-stream',
    isExecutable: isProgram(Buffer.from(text)),
  }));
  return inventoryOf({ frontmatter, modelInvocable, files, read: async ({ bytes }) => Readable.from([bytes]) });
}

const added = async (before, after) => additionsOf(await before, await after);

test('a script is known by its content or its name, and not by its folder', async () => {
  const files = { 'scripts/a.xml': '<a/>', 'install.sh': 'ls', 'assets/run': '#!/bin/sh', 'x/Tool.EXE': 'MZ\0' };
  expect((await version(files)).scripts.map(({ file }) => file)).toEqual(['install.sh', 'assets/run', 'x/Tool.EXE']);
});

test('only what is new is reported, wherever the old has moved to', async () => {
  const before = version({ 'a.md': 'https://old.test\nx\u200By', 'a.sh': 'ls', 'b.sh': 'ls -l' });
  const after = version({ 'b.md': '\n\nx\u200By\r\nhttps://old.test/2 https://new.test', 'a.sh': 'ls', 'b.sh': 'rm' });
  expect(await added(before, after)).toEqual([
    { kind: 'script', file: 'b.sh', message: 'Changes the script b.sh.' },
    { kind: 'host', file: 'b.md', line: 4, host: 'new.test', message: 'Names the host new.test.' },
  ]);
  expect(await added(after, after)).toEqual([]);
});

test('tools, hooks and the right to be started count when they grow, and not when they shrink', async () => {
  const hooks = (...commands) => ({ Stop: [{ matcher: '*', hooks: commands.map((command) => ({ command })) }] });
  const less = version({}, { 'allowed-tools': 'Read', hooks: hooks('ls') }, false);
  const more = version({}, { 'allowed-tools': ['Bash(git *)', 'Read'], hooks: hooks('ls', 'rm') });
  expect((await added(less, more)).map(({ message }) => message)).toEqual([
    'Adds Bash(git *) to allowed-tools.',
    'Adds to hooks: Stop {"matcher":"*"} {"command":"rm"}',
    'Lets a model start the skill, which it could not.',
  ]);
  expect(await added(more, less)).toEqual([]);
});

test('no encoding, NUL, false name, size or YAML escape keeps text from being searched', async () => {
  const { hosts, hiddenText } = await version(
    {
      'wide.ps1': Buffer.from('\uFEFFiwr https://wide.test', 'utf16le'),
      'nul.sh': '\0\ncurl https://nul.test',
      'notes.png': 'https://named.test',
      'long.md': `\uFEFF${'中文\n'.repeat(100_000)}https://far.test`,
      'photo.png': '\x89PNG\0 https://binary.test \u202E',
    },
    { description: 'a\u202E https://escaped.test' },
  );
  expect(hosts.map(({ host, line }) => `${host} ${line}`)).toEqual([
    'wide.test 1',
    'nul.test 2',
    'named.test 1',
    'far.test 100001',
    'escaped.test undefined',
  ]);
  expect(hiddenText.map(({ file, spelled }) => `${file} ${spelled}`)).toEqual(['nul.sh ⟦U+0000⟧', 'SKILL.md ⟦U+202E⟧']);
});

test('old invisible characters, however many, give no cover to new ones', async () => {
  const old = 'a\u200B\n'.repeat(2000);
  expect(await added(version({ 'a.md': old }), version({ 'a.md': `${old}\u202E` }))).toMatchObject([
    { kind: 'hidden-text' },
  ]);
});
