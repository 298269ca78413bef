import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { serveFiles, startService } from '../support/service.js';
import { linkTo, textOf } from './html.js';

const missingSource = () => ({ id: 'away', git: pathToFileURL(join(tempFolder(), 'missing')).href });

test('a refused skill comes before any number of warnings, with its file, line and fix', async () => {
  const warned = Array.from({ length: 60 }, (_, index) => [
    `a-${index}/SKILL.md`,
    skillText(`a-${index}`, { extra: 'metadata: oops' }),
  ]);
  const { get } = await serveFiles({ ...Object.fromEntries(warned), 'ops/zebra/SKILL.md': skillText('horse') });
  const { text } = await get(linkTo((await get('/ui')).text, 'Missing a skill? See 1 error'));
  expect(textOf(text)).toMatch(/1 refused, 60 with warnings .* ops\/zebra\/SKILL.md:2 name-mismatch .*? Rename .* a-0/);
  expect((await get(linkTo(text, 'a-0'))).status).toBe(200);
  expect((await get(linkTo(text, 'Next'))).text.match(/field-shape/g)).toHaveLength(11);
});

test('a skill that is refused only when it is opened joins the list', async () => {
  const notUtf8 = Buffer.concat([Buffer.from(skillText('late')), Buffer.from([0xff])]);
  const { get } = await serveFiles({ 'late/SKILL.md': notUtf8 });
  expect(textOf((await get('/ui/problems')).text)).toContain('No problems were found');
  expect((await get('/ui/skills/late')).status).toBe(422);
  expect(textOf((await get('/ui/problems')).text)).toMatch(/1 refused .* late\/SKILL.md encoding/);
});

test('a source that failed is shown with its cause', async () => {
  const { get } = await startService({
    sources: [
      { id: 'local', dir: tempFolder(skillsNamed('one')) },
      { ...missingSource(), optional: true },
    ],
  });
  const { error } = (await get('/sources')).json.sources[1];
  const text = textOf((await get('/ui/problems')).text);
  expect(text).toMatch(/local ok .* away failed/);
  expect(text).toContain(error.replace(/\s+/g, ' '));
});

test('until the catalog is ready, pages are 503 and show an operator which source is missing', async () => {
  const { get } = await startService({ sources: [missingSource()] }, { waitUntilReady: false });
  const { status, text } = await get('/ui/problems');
  expect(status).toBe(503);
  expect(textOf(text)).toContain('away failed');
});

test.each([
  ['/ui?page=0', 400, 'page:'],
  ['/ui?source=Not+One', 400, 'source: must be'],
  ['/ui/skills/%3Cb%3E', 400, 'name: must be'],
  ['/ui/skills/release-check?from=abc', 400, 'from: must be'],
  ['/ui?source=nowhere', 404, 'There is no source'],
  ['/ui/nothing/here', 404, 'There is no such page'],
  ['/ui/skills/relase-check', 404, 'Did you mean: release-check'],
  [`/ui/skills/release-check?revision=${'0'.repeat(64)}`, 404, 'revision_not_found'],
  ['/ui/skills/old', 410, 'withdrawn'],
  ['/ui/skills/broken', 422, 'broken/SKILL.md:1 frontmatter-missing'],
])('%s is a page with the status %i', async (path, expected, words) => {
  const { get } = await serveFiles(
    { ...skillsNamed('release-check', 'old'), 'broken/SKILL.md': 'No frontmatter' },
    { deny: [{ name: 'old' }] },
  );
  const { status, headers, text } = await get(path);
  expect(status).toBe(expected);
  expect(headers).toMatchObject({ 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' });
  expect(headers['content-security-policy']).toContain("default-src 'none'");
  expect(textOf(text)).toContain(words);
});
