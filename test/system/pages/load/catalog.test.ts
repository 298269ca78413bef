import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../../support/files.js';
import { PROJECT } from '../../../support/program.js';
import { serveFiles, startService } from '../../../support/service.js';
import { allOf, cardsOn, linkTo, textOf } from '../../../pages/html.js';

const numbered = (count) => Array.from({ length: count }, (_, index) => `skill-${String(index).padStart(4, '0')}`);
const tokensOn = (html) => allOf(html, /about <b>([\d,]+)/g).map((text) => Number(text.replaceAll(',', '')));

test.each(['/ui', '/ui?q=work'])('following Next from %s shows each skill once', async (start) => {
  const names = numbered(110);
  const { get } = await serveFiles(skillsNamed(...names));
  const pages = [];
  for (let url = start; url;) {
    const { text } = await get(url);
    pages.push(cardsOn(text));
    url = linkTo(text, 'Next');
  }
  expect(pages.map(({ length }) => length)).toEqual([48, 48, 14]);
  expect(pages.flat().sort()).toEqual(names);
});

test('a page past the end shows the last one', async () => {
  const { get } = await serveFiles(skillsNamed(...numbered(50)));
  expect(cardsOn((await get('/ui?page=999')).text)).toEqual(['skill-0048', 'skill-0049']);
});

test('a search finds skills in English and Chinese, and says when it finds none', async () => {
  const { get } = await serveFiles({
    'ship/SKILL.md': skillText('ship', { description: 'Checks a release before it is published.' }),
    'tables/SKILL.md': skillText('tables', { description: '检查数据库迁移是否安全。' }),
  });
  expect(cardsOn((await get('/ui?q=publish+my+release&source=')).text)).toEqual(['ship']);
  expect(cardsOn((await get(`/ui?q=${encodeURIComponent('数据库迁移')}`)).text)).toEqual(['tables']);
  expect(textOf((await get('/ui?q=xylophone')).text)).toContain('No skill matches');
  expect(cardsOn((await get('/ui?q=+&source=')).text)).toEqual(['ship', 'tables']);
});

test('a search says when nothing fits, sets weak results apart, and gives each one’s reason', async () => {
  const { get } = await startService({ sources: [{ id: 'shipped', dir: join(PROJECT, 'skills') }] });
  const miss = (await get('/ui?q=book+a+table+for+my+birthday+dinner+on+saturday+evening')).text;
  expect(textOf(miss)).toMatch(/No skill fits this task.* Weak matches/);
  expect(miss).not.toContain('<h2><a');
  expect(miss.match(/class="reason"/g)).toHaveLength(cardsOn(miss).length);

  const hit = (await get('/ui?q=check+that+my+release+is+ready')).text;
  expect(textOf(hit)).not.toContain('No skill fits');
  expect(textOf(hit.split('Weak matches')[0])).toMatch(/release-check .* Matches: .*release/);
});

test('a collection is listed with its cost, and its links lead to the skills that it chose', async () => {
  const source = (id) => ({
    id,
    dir: tempFolder({
      'same/SKILL.md': skillText('same'),
      'same/notes.txt': `Notes of ${id}`,
      ...skillsNamed(`only-${id}`),
    }),
  });
  const { get } = await startService({
    sources: [source('stable'), { ...source('preview'), unlisted: true }],
    collections: [{ id: 'early', description: 'For <early> users', skills: ['preview/same', 'stable/*'] }],
  });
  const [{ tokens }] = (await get('/collections')).json.collections;
  const list = (await get('/ui/collections')).text;
  expect(textOf(list)).toContain(`early For <early> users 2 skills, about ${tokens} tokens`);
  const { text } = await get(linkTo(list, 'early'));
  expect(cardsOn(text)).toEqual(['only-stable', 'same']);
  const skill = await get(linkTo(text, 'same'));
  expect((await get(linkTo(skill.text, 'notes.txt'))).text).toContain('Notes of preview');
});

test('the source filter reaches a shadowed skill, and does not offer an unlisted source', async () => {
  const source = (id, extra = {}) => ({
    id,
    dir: tempFolder({ 'same/SKILL.md': skillText('same', { body: `Steps from ${id}` }) }),
    ...extra,
  });
  const { get } = await startService({
    sources: [source('first'), source('second'), source('preview', { unlisted: true })],
  });
  expect(allOf((await get('/ui')).text, /<option value="([^"]+)"/g)).toEqual(['first', 'second']);
  for (const id of ['second', 'preview']) {
    const page = await get(linkTo((await get(`/ui?source=${id}`)).text, 'same'));
    expect(textOf(page.text)).toContain(`Steps from ${id}`);
  }
});

test('the cost is estimated from sizes, loads no skill, and follows a change', async () => {
  const big = (name) => ({ [`${name}/SKILL.md`]: skillText(name, { body: 'word '.repeat(8000) }) });
  const { get, post, folder, catalog } = await serveFiles({ ...big('one'), ...big('two') });
  const { text } = await get('/ui');
  const [menu, everything] = tokensOn(text);
  const menuBytes = (await get('/skills?format=prompt')).bytes.length;
  expect(menu).toBeGreaterThan(menuBytes / 5);
  expect(menu).toBeLessThan(menuBytes / 3);
  expect(everything).toBe(20_000);
  expect(textOf(text)).toContain('an estimate');
  expect(catalog.caches.map(({ misses }) => misses)).toEqual([0]);

  writeFiles(folder, big('three'));
  await post('/sources/local/sync');
  expect(tokensOn((await get('/ui')).text)[1]).toBe(30_000);
});

test('the cost of a large catalog is scaled up from a sample', async () => {
  const files = numbered(1000).map((name) => [`${name}/SKILL.md`, skillText(name).padEnd(400, '.')]);
  const { text } = await (await serveFiles(Object.fromEntries(files))).get('/ui');
  expect(tokensOn(text)[1]).toBe(100_000);
  expect(textOf(text)).toContain('scaled up from 500 skills');
});

test('an empty catalog says what a skill is', async () => {
  const { get } = await serveFiles({});
  expect(textOf((await get('/ui')).text)).toContain('A skill is a folder with a SKILL.md');
});

test('every link and form starts with the base URL', async () => {
  const baseUrl = 'https://tools.example.com/catalog';
  const { get } = await serveFiles(
    { 'one/SKILL.md': skillText('one', { body: '[a](a.md) [b](../two/)' }), 'one/a.md': 'a', 'bad/SKILL.md': '' },
    { baseUrl },
  );
  for (const path of [
    '/ui',
    '/ui/skills/one',
    '/ui/skills/onee',
    '/ui/skills/one/files/a.md',
    '/ui/problems',
    '/ui/connect',
  ]) {
    const urls = allOf((await get(path)).text, /(?:href|action|src)="((?!#|data:)[^"]*)"/g);
    expect(urls.length).toBeGreaterThan(4);
    expect(urls.filter((url) => !url.startsWith(`${baseUrl}/`))).toEqual([]);
  }
  expect((await get('/ui/')).headers.location).toBe(`${baseUrl}/ui`);
});

test('a search counts only what fits, and gives it before any warning', async () => {
  const { get } = await serveFiles({
    'pdf-forms/SKILL.md': skillText('other'),
    'fill-pdf-forms/SKILL.md': skillText('fill-pdf-forms', { description: 'Fills in PDF forms.' }),
    'letters/SKILL.md': skillText('letters', {
      description: 'Writes letters to customers.',
      body: 'Attach the forms.',
    }),
  });
  const text = textOf((await get('/ui?q=fill+pdf-forms')).text);
  expect(text).toMatch(/1 skill fits, and 1 weak match .* fill-pdf-forms .* Weak matches .* refused/);
});

test('a collection’s page says what its menu holds, is empty beside another source, and shows a failure', async () => {
  const { get, post } = await startService({
    sources: [
      { id: 'a', dir: tempFolder(skillsNamed('one')) },
      { id: 'b', dir: tempFolder(skillsNamed('two')) },
      { id: 'broken', git: `file://${tempFolder()}/none.git`, optional: true },
    ],
    collections: [
      { id: 'desk', skills: ['a/*'] },
      { id: 'lost', skills: ['broken/*'] },
    ],
  });
  await post('/sources/broken/sync');
  expect(textOf((await get('/ui?collection=desk')).text)).toMatch(
    /16,000 tokens.* gives a model every name with its whole/,
  );
  for (const page of ['/ui', '/ui/connect', '/ui/problems']) {
    const { status, text } = await get(`${page}?source=b&collection=desk`);
    expect([status, cardsOn(text), allOf(text, /value="(\w+)" selected/g)]).toEqual([200, [], ['b', 'desk']]);
  }
  expect((await get('/ui?source=b&collection=desk&q=two')).status).toBe(200);
  expect((await get('/ui?source=none&collection=desk')).status).toBe(404);
  const lost = textOf((await get('/ui?collection=lost')).text);
  expect(lost).toMatch(/broken failed It could not be loaded/);
  expect(lost).not.toContain('There is no collection');
});
