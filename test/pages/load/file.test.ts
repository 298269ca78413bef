import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffFiles } from '../../../src/pages/text/line-diff.js';
import { withoutCutEnd } from '../../../src/pages/text/plain-text.js';
import { skillsNamed, writeFiles } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { serveFiles } from '../../support/service.js';
import { allOf, linesOn, linkTo, textOf } from '../html.js';

/** The page that the skill's list of files leads to. */
async function pageOf(path, content) {
  const service = await serveFiles({ ...skillsNamed('demo'), [`demo/${path}`]: content });
  const url = linkTo((await service.get('/ui/skills/demo')).text, path.split('/').at(-1));
  const { status, text: html } = await service.get(url);
  expect(status).toBe(200);
  return { ...service, pageUrl: url, html, text: textOf(html) };
}

test('a script has numbered lines, with its invisible characters spelled out, and a way back', async () => {
  const { html, get, logs } = await pageOf('scripts/run.sh', '\uFEFF#!/bin/sh\r\n\r\nrm a\u202E b\rls\0\r\n');
  expect(linesOn(html)).toEqual(['#!/bin/sh', '', 'rm a⟦U+202E⟧ b⟦U+000D⟧ls⟦U+0000⟧']);
  expect(allOf(html, /id="(L\d+)"/g)).toEqual(['L1', 'L2', 'L3']);
  expect((await get(linkTo(html, 'demo'))).text).toContain('Steps of demo');
  expect((await get(linkTo(html, 'Raw'))).text).toContain('#!/bin/sh\r\n');
  expect(logs.find(({ route }) => route.endsWith('/files/*'))).toMatchObject({
    skill: 'demo',
    resource: 'scripts/run.sh',
  });
});

test('HTML is shown as source', async () => {
  expect(linesOn((await pageOf('page.html', '<script>alert(1)</script>')).html)).toEqual(['<script>alert(1)</script>']);
});

test('long Markdown is formatted, with contents that lead to its headings, and has a source view', async () => {
  const chapters = ['One', 'Two', '第三', 'Two'].map((title) => `## ${title}\n\n${'word '.repeat(200)}\n`);
  const { html, get } = await pageOf('清单 100%.md', `---\ntitle: <b>\n---\n${chapters.join('\n')}`);
  const anchors = allOf(html, /href="#(text-[^"]+)"/g).map(decodeURIComponent);
  expect(anchors).toHaveLength(4);
  expect(allOf(html, /<h3 id="([^"]*)"/g)).toEqual(anchors);
  expect(allOf(html, /<pre[^>]*><code>([^<]*)/g)).toEqual(['---\ntitle: <b>\n---\n']);
  expect(linesOn((await get(linkTo(html, 'Source'))).text)).toContain('## 第三');
});

test.each([
  ['a.pdf', '%PDF-1.4\nplain words', 'This is a binary file'],
  ['report', '%PDF-1.4\nplain words', 'This is a binary file'],
  ['a.bin', Buffer.from([0, 1]), 'This is a binary file'],
  ['wide.ps1', Buffer.from('\uFEFFdel *', 'utf16le'), /not UTF-8.*⟦FF FE⟧d␀e␀l␀ ␀\*␀/],
  ['zero.py', 'import os\n\0os.remove(path)', /import os.*⟦U\+0000⟧os. ?remove/],
  ['joined.md', '中\u200C文\uFE0F字 \u{E0001}\u{E0068}\u{E0069}', /中⟦U\+200C⟧文⟦U\+FE0F⟧字 .*invisible: hi/],
  ['empty.md', '', 'The file is empty'],
  ['gbk.md', Buffer.from('# \xd6\xd0\xce\xc4\nplain', 'latin1'), /not UTF-8.* 1 # ⟦D6 D0 CE C4⟧ 2 plain/],
])('%s is named for what it is', async (path, content, words) => {
  expect((await pageOf(path, content)).text).toMatch(words);
});

test.each([
  ['lines.txt', '\n'.repeat(3 << 20)],
  ['line.js', `a${'中'.repeat(1 << 20)}`],
  ['quotes.txt', '"'.repeat(3 << 20)],
  ['long.md', '## Step\n\nSome words.\n\n'.repeat(150_000)],
])('a huge file gets a bounded page: %s', async (path, content) => {
  const { html, text } = await pageOf(path, content);
  expect(text).toContain('only its start is here');
  expect(text).not.toContain('not UTF-8');
  expect(html.length).toBeLessThan(1_700_000);
});

test('a link that an edit has outdated leads on to the file as it is now', async () => {
  const { pageUrl, folder, get, post } = await pageOf('notes.txt', 'old');
  writeFiles(folder, { 'demo/notes.txt': 'newer' });
  await post('/sources/local/sync');
  const { status, text } = await get(pageUrl);
  expect(status).toBe(404);
  expect(linesOn((await get(linkTo(text, 'This file as it is now'))).text)).toEqual(['newer']);
});

test('a cut never leaves half a character', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', 'é', '中', '😀'), minLength: 4 });
  fc.assert(
    fc.property(text, fc.nat(3), (whole, cut) => {
      const bytes = Buffer.from(whole);
      expect(whole.startsWith(withoutCutEnd(bytes.subarray(0, bytes.length - cut)).toString())).toBe(true);
    }),
    RUNS,
  );
});

test('marking words changes no line', () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'bc', ' ', '中', '😀', '\u202E', '\u2028', '.'), maxLength: 8 });
  fc.assert(
    fc.property(fc.array(line, { maxLength: 3 }), fc.array(line, { maxLength: 3 }), (before, after) => {
      const [hunks] = diffFiles([
        [before, after].map((lines) => Buffer.from(lines.map((each) => `${each}\n`).join(''))),
      ]);
      fc.pre(hunks.length > 0);
      const without = (other) =>
        hunks[0].lines.filter(({ kind }) => kind !== other).map(({ parts }) => parts.map(({ text }) => text).join(''));
      expect([without('added'), without('removed')]).toEqual([before, after]);
    }),
    RUNS,
  );
});

test('the bytes of any binary file can be read', async () => {
  const { html, get } = await pageOf('tool', Buffer.from('\0\xffcurl example.com', 'latin1'));
  expect(linesOn((await get(linkTo(html, 'read its bytes'))).text)).toEqual(['⟦U+0000⟧⟦FF⟧curl example.com']);
});
