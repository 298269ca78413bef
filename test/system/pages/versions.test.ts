import { exec, execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { sha256, skillText, tempFolder, writeFiles } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { startService } from '../../support/service.js';
import { allOf, commandsOn, linkTo, textOf } from '../../pages/html.js';

const saying = (body) => ({ 'demo/SKILL.md': skillText('demo', { body }) });
const changedLines = (html) => allOf(html.replace(/<\/?mark>/g, ''), /<(?:ins|del)>([^<]*)\n</g);
const marksOn = (html) => allOf(html, /<mark>([^<]*)</g);

async function serveHistory(first, ...later) {
  const repository = makeRepository(first);
  later.forEach((files, index) => repository.commit(files, `Edit ${index + 1}`));
  const sources = [{ id: 'team', git: repository.url }];
  const service = await startService({ sources });
  const revisions = (await service.get('/skills/demo/versions')).json.versions
    .map(({ revision }) => revision)
    .reverse();
  const compare = async (from, to) =>
    (await service.get(`/ui/skills/demo?from=${revisions[from]}&revision=${revisions[to]}`)).text;
  return { ...service, sources, revisions, compare };
}

test('any two versions can be compared, in either direction', async () => {
  const { get, compare } = await serveHistory(saying('one'), saying('two'), saying('<b>three\u202E'));
  expect(changedLines(await compare(0, 2))).toEqual(['-one', '+<b>three⟦U+202E⟧']);
  expect(changedLines(await compare(1, 0))).toEqual(['-two', '+one']);
  expect(textOf(await compare(1, 1))).toContain('0 files changed');
  const latest = await get(linkTo((await get('/ui/skills/demo')).text, 'Changes'));
  expect(changedLines(latest.text)[0]).toBe('-two');
});

test('an earlier version says so, and its files and commands are pinned to it', async () => {
  const { get, revisions } = await serveHistory(
    { ...saying('[notes](notes.md)'), 'demo/notes.md': 'old' },
    { 'demo/notes.md': 'new' },
  );
  const { text } = await get(`/ui/skills/demo?revision=${revisions[0]}`);
  expect(textOf(text)).toContain('This is an earlier version');
  expect(textOf((await get(linkTo(text, 'notes'))).text)).toMatch(/This is an earlier version.* old/);
  expect(commandsOn(text).map((line) => line.includes(revisions[0]))).toEqual([true, true]);
  expect(textOf((await get(`/ui/skills/demo?revision=${revisions[1]}`)).text)).not.toContain('earlier version');
});

test('a comparison tells of added, removed, binary and re-saved files', async () => {
  const { compare } = await serveHistory(
    { ...saying('one'), 'demo/gone.md': 'gone\n', 'demo/saved.md': 'a\nb\n', 'demo/a.bin': Buffer.from([0, 1]) },
    {
      'demo/gone.md': null,
      'demo/new.md': 'new\n',
      'demo/saved.md': '\uFEFFa\r\nb\r\n',
      'demo/a.bin': Buffer.from([0, 2]),
    },
  );
  const html = await compare(0, 1);
  expect(changedLines(html)).toEqual(['-gone', '+new']);
  expect(textOf(html)).toMatch(
    /a\.bin changed .*not a text file.* gone\.md removed .* new\.md added .* saved\.md changed .*Only line ends/,
  );
});

test('a comparison marks the changed words, in Chinese too, but not in a line that was rewritten', async () => {
  const { compare } = await serveHistory(
    saying('Wait ten days, then ship.\n\nsame\n\n请先检查数据库\n\nsame again\n\nNothing alike'),
    saying('Wait two days, then ship.\n\nsame\n\n请先备份数据库\n\nsame again\n\nQuite different words'),
  );
  expect(marksOn(await compare(0, 1))).toEqual(['ten', 'two', '检查', '备份']);
});

test('a comparison names a PDF, a renamed file and a file in GBK for what they are', async () => {
  const pdf = (word) => `%PDF-1.4\n1 0 obj (${word}) endobj\n`;
  const gbk = (hex) => Buffer.concat([Buffer.from('title: '), Buffer.from(hex, 'hex'), Buffer.from('\n')]);
  const { compare } = await serveHistory(
    {
      ...saying('one'),
      'demo/a.pdf': pdf('one'),
      'demo/b.txt': gbk('d6d0cec4'),
      'demo/old.md': 'moved\n',
      'demo/draft.md': 'a\nb\nc\n',
    },
    {
      'demo/a.pdf': pdf('two'),
      'demo/b.txt': gbk('d3a2cec4'),
      'demo/old.md': null,
      'demo/new.md': 'moved\n',
      'demo/draft.md': null,
      'demo/final.md': 'a\nb\nd\n',
    },
  );
  const html = await compare(0, 1);
  expect(textOf(html)).toMatch(
    /4 files changed .* a.pdf changed binary .* b.txt changed .* not UTF-8.* draft.md → final.md renamed .* old.md → new.md renamed .* is the same/,
  );
  expect(changedLines(html)).toEqual(['-title: ⟦D6 D0 CE C4⟧', '+title: ⟦D3 A2 CE C4⟧', '-c', '+d']);
});

test('history gives the author and the date, and after a revert marks one version as shown', async () => {
  const { get, revisions } = await serveHistory(saying('one'), saying('two'), saying('one'));
  const { text } = await get('/ui/skills/demo');
  expect(textOf(text)).toMatch(/shown Changes Edit 2 test, \d+ [A-Z][a-z]+ \d{4}, \d\d:\d\d UTC .* restored later/);
  expect(text.match(/>shown</g)).toHaveLength(1);
  expect(allOf(text, /<option value="(\w+)" selected/g)).toEqual([revisions[1], revisions[0]]);
  expect((await get(`/ui/skills/demo?revision=${revisions[0].slice(0, 10)}`)).status).toBe(200);
});

test('a shortened revision works on every page, and not in the API', async () => {
  const { get, revisions } = await serveHistory(saying('one'), saying('two'));
  const [first, second] = revisions.map((revision) => revision.slice(0, 10));
  expect((await get(`/ui/skills/demo?revision=${first}`)).text).toContain('<p>one</p>');
  expect((await get(`/ui/skills/demo/files/SKILL.md?revision=${first}`)).text).toContain('<p>one</p>');
  expect(changedLines((await get(`/ui/skills/demo?from=${first}&revision=${second}`)).text)).toEqual(['-one', '+two']);
  expect((await get(`/skills/demo?revision=${first}`)).status).toBe(400);
});

test('a start that two revisions share is a choice, unless one is denied, which is then as if unknown', async () => {
  const revisionOf = (body) => sha256(`${sha256(skillText('demo', { body }))}  SKILL.md\n`);
  const start = revisionOf('first').slice(0, 4);
  let twin = 0;
  while (!revisionOf(`${twin}`).startsWith(start)) twin++;
  const { get, sources, revisions } = await serveHistory(saying('first'), saying(`${twin}`));
  const doubt = await get(`/ui/skills/demo?revision=${start}`);
  expect(doubt.status).toBe(400);
  for (const revision of revisions) expect(linkTo(doubt.text, revision)).toBe(`/ui/skills/demo?revision=${revision}`);

  const denying = await startService({ sources, deny: [{ name: 'demo', revision: revisions[0] }] });
  const shared = await denying.get(`/ui/skills/demo?revision=${start}`);
  expect(shared.text).toContain(`<p>${twin}</p>`);
  expect(shared.text).not.toContain(revisions[0]);
  const answerTo = async (short) =>
    (await denying.get(`/ui/skills/demo?revision=${short}`, { 'x-request-id': 'same' })).text;
  expect(await answerTo(revisions[0].slice(0, 10))).toBe(await answerTo('0000000000'));
});

test('a held skill says so, and so does its newer version', async () => {
  const { sources, revisions } = await serveHistory(saying('one'), saying('two'));
  const { get } = await startService({ sources, hold: [{ name: 'demo', source: 'team', revision: revisions[0] }] });
  expect(textOf((await get('/ui')).text)).toContain('team held');
  expect(textOf((await get('/ui/skills/demo')).text)).toMatch(/hold this skill at this revision.* one/);
  expect(textOf((await get(`/ui/skills/demo?revision=${revisions[1]}`)).text)).toContain('not the version at which');
});

test('the unpack command leaves exactly its version, and loses no file', async () => {
  const { get, revisions } = await serveHistory(
    { ...saying('one'), 'demo/old.md': 'old' },
    { 'demo/old.md': null, 'demo/run.sh': '#!/bin/sh\n' },
  );
  const TMPDIR = tempFolder();
  const unpack = async (version, cwd) => {
    const line = commandsOn((await get(`/ui/skills/demo?revision=${revisions[version]}`)).text).at(-1);
    await promisify(exec)(line, { cwd, env: { ...process.env, TMPDIR } });
  };
  const project = tempFolder({ 'demo.zip': 'mine' });
  await unpack(0, project);
  await unpack(1, project);
  expect(readdirSync(project, { recursive: true }).sort()).toEqual([
    'demo',
    'demo.zip',
    'demo/SKILL.md',
    'demo/run.sh',
  ]);
  expect(statSync(join(project, 'demo/run.sh')).mode & 0o100).toBe(0o100);
  expect(readdirSync(TMPDIR, { recursive: true })).toContainEqual(expect.stringMatching(/old\/old.md$/));

  const foreign = tempFolder({ 'demo/mine.txt': 'mine' });
  await expect(unpack(1, foreign)).rejects.toThrow('exists');
  expect(readdirSync(join(foreign, 'demo'))).toEqual(['mine.txt']);
});

test('changes that are too large are named, and small ones beside them still show', async () => {
  const lines = (mark) => Array.from({ length: 20_000 }, (_, index) => `${mark} ${index}\n`).join('');
  const many = Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`demo/z/${index}`, '']));
  const { compare, get } = await serveHistory(
    { ...saying('one'), 'demo/a.txt': lines('old') },
    { ...saying('two'), 'demo/a.txt': lines('new'), 'demo/b.txt': 'x'.repeat(5 << 20), 'demo/c.txt': 'c\n', ...many },
  );
  const html = await compare(0, 1);
  expect(changedLines(html)).toEqual(['-one', '+two', '+c']);
  expect(html.match(/no room for these/g)).toHaveLength(2);
  expect(textOf(html)).toMatch(/154 files changed .* Page 1 of 2/);
  expect(textOf((await get(linkTo(html, 'Next'))).text)).toContain('z/99 added');
});

test('a denied revision is neither listed nor compared', async () => {
  const { sources, revisions, compare } = await serveHistory(saying('withdrawn words'), saying('two'));
  expect(await compare(0, 1)).toContain('withdrawn words');
  const { get } = await startService({ sources, deny: [{ name: 'demo', revision: revisions[0] }] });
  expect((await get('/ui/skills/demo')).text).not.toContain(revisions[0]);
  expect((await get(`/ui/skills/demo?from=${revisions[0]}`)).status).toBe(410);
});

test('a stale skill is marked, with the line that broke it', async () => {
  const { get } = await serveHistory(saying('good steps'), { 'demo/SKILL.md': skillText('other') });
  expect(textOf((await get('/ui')).text)).toContain('team stale');
  expect(textOf((await get('/ui/skills/demo')).text)).toMatch(/demo\/SKILL.md:2 name-mismatch .* good steps/);
  expect(textOf((await get('/ui/problems')).text)).toMatch(/demo team stale .* demo\/SKILL.md:2 name-mismatch/);
});

test('a small change shows after many large ones, and each file can be compared by itself', async () => {
  const lines = (mark) => Array.from({ length: 100 }, (_, index) => `${mark} ${index}\n`).join('');
  const large = Object.fromEntries(Array.from({ length: 43 }, (_, index) => [`demo/a/${index}.txt`, lines(index)]));
  const { compare, get } = await serveHistory(
    { ...saying('one'), 'demo/z.txt': 'old\n' },
    { ...large, 'demo/z.txt': 'new\n' },
  );
  const html = await compare(0, 1);
  expect(changedLines(html).slice(-2)).toEqual(['-old', '+new']);
  const alone = linkTo(html, 'Compare this file by itself');
  expect(changedLines((await get(alone)).text)).toHaveLength(100);
  expect((await get(alone.replace(/file=.*/, 'file=none'))).status).toBe(404);
});

test('a comparison starts with what the change adds, and gives its commits with a merge’s authors', async () => {
  const repository = makeRepository({ ...saying('See https://old.example.org'), 'demo/kept.py': '' });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=merger', '-c', 'user.email=m@example.com', ...args], {
      cwd: repository.folder,
    });
  git('checkout', '-qb', 'topic');
  writeFiles(repository.folder, { 'demo/install.sh': 'curl https://get.tools.dev\n' });
  git('add', '.');
  git('commit', '-qm', 'Add an installer', '--author', 'contributor <c@example.com>');
  git('checkout', '-q', '-');
  git('merge', '-q', '--no-ff', '-m', 'Merge the installer', 'topic');
  const { get } = await startService({ sources: [{ id: 'team', git: repository.url }] });
  const text = textOf((await get(linkTo((await get('/ui/skills/demo')).text, 'Changes'))).text);
  expect(text).toMatch(
    /adds script Adds the script install.sh. host Names the host get.tools.dev.* Commits .* 1 file changed/,
  );
  expect(text).toMatch(/Merge the installer merger, \d+ \w+ \d{4}.* contributor/);
  expect(text).not.toContain('kept.py');
});
