import { expect, test } from 'vitest';
import { skillText } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';
import { allOf, commandsOn, linkTo, textOf } from './html.js';

const saying = (body) => ({ 'demo/SKILL.md': skillText('demo', { body }) });
const changedLines = (html) => allOf(html, /<(?:ins|del)>([^<]*)\n</g);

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
  expect((await get(linkTo(text, 'notes'))).text).toBe('old');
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

test('changes that are too large are named, and small ones beside them still show', async () => {
  const lines = (mark) => Array.from({ length: 20_000 }, (_, index) => `${mark} ${index}\n`).join('');
  const many = Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`demo/z/${index}`, '']));
  const { compare } = await serveHistory(
    { ...saying('one'), 'demo/a.txt': lines('old') },
    { ...saying('two'), 'demo/a.txt': lines('new'), 'demo/b.txt': 'x'.repeat(5 << 20), 'demo/c.txt': 'c\n', ...many },
  );
  const html = await compare(0, 1);
  expect(changedLines(html)).toEqual(['-one', '+two', '+c']);
  expect(html.match(/too large to show/g)).toHaveLength(2);
  expect(textOf(html)).toMatch(/154 files changed .* Here are the first 100/);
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
