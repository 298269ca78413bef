import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../../support/files.js';
import { serveFiles, startService } from '../../../support/service.js';
import { BROWSER, keyFor, linesOn, linkTo, signedInAs, textOf, troublesOn } from '../../../pages/html.js';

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

test('others than operators learn only that a source within their rules has failed', async () => {
  const away = { ...missingSource(), optional: true };
  const { get } = await startService({
    sources: [{ id: 'local', dir: tempFolder(skillsNamed('one')) }, away],
    access: {
      keys: [keyFor('staff')],
      rules: [
        { groups: ['anonymous'], allow: ['local/*'] },
        { groups: ['staff'], allow: ['*/*'] },
      ],
    },
  });
  for (const path of ['/ui/problems', '/ui/skills/gone']) {
    const text = textOf((await get(path, signedInAs('staff'))).text);
    expect(text).toContain('away failed It could not be loaded');
    expect(text).not.toMatch(/No problems|fatal|file:|repository/);
    expect(textOf((await get(path)).text)).not.toContain('away');
  }
  expect(textOf((await get('/ui', signedInAs('staff'))).text)).toContain('1 source failed');
  expect(textOf((await get('/ui/problems')).text)).toContain('No problems were found');
});

const MISSING = {
  ...skillsNamed('outer', 'twice', 'old-one'),
  'outer/parts/inner/SKILL.md': skillText('inner'),
  'deep/er/twice/SKILL.md': skillText('twice', { description: 'The other one.' }),
  'bad-yaml/SKILL.md': '---\nname: bad-yaml\ndescription: Fine.\nname: <again>\n---\nSteps',
  'folder/SKILL.md': skillText('written-name'),
  'almost/SKILL.md.txt': skillText('almost'),
};

test.each([
  ['inner', /^outer\/parts\/inner local not listed .*nested-skill.* The skill that won is outer/],
  ['twice', /^deep\/er\/twice local not listed .*duplicate-name.* The skill that won is twice , from twice/],
  ['old-one', /^old-one local withdrawn .* deny/],
  ['bad-yaml', /^bad-yaml local refused .*SKILL.md:4.* 4 name: <again>/],
  ['written-name', /^folder local refused .*name-mismatch/],
  ['almost', /^almost local not listed .*rename it to SKILL.md/],
])('an author who looks for %s learns why, in a search, at its address and under Problems', async (name, why) => {
  const { get } = await serveFiles(MISSING, { deny: [{ name: 'old-one' }] });
  for (const path of [`/ui?q=${name}`, `/ui/skills/${name}`])
    expect(troublesOn((await get(path)).text), path).toEqual([expect.stringMatching(why)]);
  expect(troublesOn((await get('/ui/problems')).text)).toContainEqual(expect.stringMatching(why));
});

test('a denied skill shows none of its lines, even if it is also refused', async () => {
  const [open, denying] = [await serveFiles(MISSING), await serveFiles(MISSING, { deny: [{ name: 'bad-yaml' }] })];
  expect(linesOn((await open.get('/ui?q=bad-yaml')).text)).toContain('description: Fine.');
  expect(linesOn((await denying.get('/ui?q=bad-yaml')).text)).toEqual([]);
});

test('until the catalog is ready, pages are 503 and show an operator which source is missing', async () => {
  const { get } = await startService({ sources: [missingSource()] }, { waitUntilReady: false });
  expect((await get('/ui/problems')).status).toBe(503);
  await expect.poll(async () => textOf((await get('/ui/problems')).text)).toContain('away failed');
});

test.each([
  ['/ui?page=0', 400, '“page” must be'],
  ['/ui?source=Not+One', 400, '“source” must be'],
  ['/ui/skills/%3Cb%3E', 400, '“name” must be'],
  ['/ui/skills/release-check?from=abc', 400, '“from” must be'],
  ['/ui?source=nowhere', 404, 'There is no source'],
  ['/ui/nothing/here', 404, 'There is no such page'],
  ['/ui/skills/relase-check', 404, 'Did you mean: release-check'],
  [`/ui/skills/release-check?revision=${'0'.repeat(64)}`, 404, 'revision_not_found'],
  ['/ui/skills/Release-Check', 400, 'Did you mean: release-check'],
  ['/ui/skills/release-check?revision=0000', 404, 'Open release-check'],
  ['/ui/skills/release-check?source=nowhere', 404, 'All skills'],
  ['/ui/skills/release-check?source=a&source=b', 400, 'All skills'],
  ['/ui/skills/release-check/files/docs/SKILL.md', 404, 'Did you mean: SKILL.md Search Open release-check'],
  ['/ui/skills/release-check/files/a//b', 400, 'Open release-check'],
  ['/ui/connect?collection=none', 404, 'All collections'],
  ['/ui/%zz', 400, 'percent-encoded'],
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

test.each([
  ['/nowhere', 404],
  ['/%zz', 400],
  ['/docs/nothing', 404],
  ['/skills/relase-check', 404],
  ['/skills?limit=0', 400],
  ['/search', 405],
  ['/mcp', 405],
])('%s is a page with a way on for a browser, and JSON for a program', async (path, status) => {
  const { get } = await serveFiles(skillsNamed('release-check'));
  const page = await get(path, BROWSER);
  expect(page.status).toBe(status);
  expect(linkTo(page.text, 'All skills')).toBe('/ui');
  const java = 'text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2';
  for (const accept of ['*/*', 'application/json, text/html', java])
    expect((await get(path, { accept })).json, accept).toMatchObject({ status });
});
