import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { send, serveFiles, startService } from '../../support/service.js';
import { allOf, commandsOn, linkTo, textOf } from '../html.js';

async function pageOf(options, files = {}, settings = {}) {
  const service = await serveFiles({ 'demo/SKILL.md': skillText('demo', options), ...files }, settings);
  const { status, text: html } = await service.get('/ui/skills/demo');
  expect(status).toBe(200);
  return { ...service, html, text: textOf(html) };
}

test('relative links lead to the files that they name', async () => {
  const { html, get } = await pageOf(
    { body: '[plain](./references/a.md#top) [odd](<references/清单 100%.md>) [hash](c#.md) [other](../other/b.md)' },
    {
      'demo/references/a.md': 'plain',
      'demo/references/清单 100%.md': 'odd',
      'demo/c#.md': 'hash',
      'other/SKILL.md': skillText('other'),
      'other/b.md': 'other',
    },
  );
  for (const label of ['plain', 'odd', 'hash', 'other'])
    expect((await get(linkTo(html, label).split('#')[0])).text).toContain(`<p>${label}</p>`);
});

test('a skill shows its files, diagnostics and frontmatter, and its tools as not granted', async () => {
  const { text } = await pageOf(
    { extra: 'allowed-tools: Read Bash(git:*)\nlicense: MIT\nmetadata: oops' },
    { 'demo/scripts/run.sh': '#!/bin/sh\n' },
  );
  expect(text).toContain('Declared tools Read Bash(git:*) not granted');
  expect(text).toContain('scripts/ run.sh script 10 B');
  expect(text).toContain('demo/SKILL.md:6 field-shape metadata is not a map');
  expect(text).toContain('license MIT');
});

test('viewing a skill is in the audit trail, and is not an activation', async () => {
  const { get, logs } = await pageOf({});
  const activations = async () => /skill_activations_total\{.*\} (\d+)/.exec((await get('/metrics')).text)[1];
  expect(await activations()).toBe('0');
  const { revision } = (await get('/skills/demo')).json;
  await expect.poll(activations).toBe('1');
  expect(logs.find(({ route }) => route === '/ui/skills/:name')).toMatchObject({ skill: 'demo', revision });
});

test('a page answers HEAD and If-None-Match, under a policy that allows only its own script', async () => {
  const { get, url } = await pageOf({});
  const { headers, text } = await send(url, '/ui/skills/demo', { method: 'HEAD' });
  expect(text).toBe('');
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-[^']+'; img-src 'self'/);
  expect(headers['content-security-policy']).toMatch(/; script-src 'sha256-[^']+';/);
  expect(headers['content-security-policy']).not.toContain('unsafe');
  expect((await get('/ui/skills/demo', { 'if-none-match': headers.etag })).status).toBe(304);
});

test('commands quote their URLs', async () => {
  const { html } = await pageOf({}, {}, { baseUrl: "https://example.com/it's$(here)" });
  const base = String.raw`'https://example.com/it'\''s$(here)`;
  expect(commandsOn(html)).toEqual([
    `npx skills@1.7.1 add ${base}/skills/demo'`,
    `curl -fsS ${base}/skills/demo?format=markdown'`,
    `skill-catalog pull ${base}' --add demo --to skills`,
    expect.stringContaining(`curl -fsS ${base}/skills/demo/archive.zip?source=local&revision=`),
  ]);
});

test('the installer is not offered for a skill that it would skip', async () => {
  const { html } = await pageOf({}, { 'demo/SKILL.md': '---\nname: demo\ndescription: Use when: asked\n---\nSteps' });
  expect(commandsOn(html).map((line) => line.split(' ')[0])).toEqual(['curl', 'skill-catalog', 't=$(mktemp']);
});

test('a skill shows its plugin and its deprecation, and links to its own plugin’s sibling and shared file', async () => {
  const plugin = (name) => ({
    [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
    [`${name}/SALT.md`]: `Salt of ${name}`,
    [`${name}/skills/access/SKILL.md`]: skillText('access', { body: `Access of ${name}` }),
    [`${name}/skills/${name}-setup/SKILL.md`]: skillText(`${name}-setup`, {
      body: '[sibling](../access/SKILL.md) [salt](../../SALT.md)',
      extra: 'metadata:\n  deprecated: Use <b>other</b>.',
    }),
  });
  const dir = tempFolder({ ...plugin('garden'), ...plugin('harbour') });
  const { get } = await startService({ sources: [{ id: 'local', dir, share: ['*/SALT.md'] }] });
  for (const name of ['garden', 'harbour']) {
    const { text } = await get(`/ui/skills/${name}:${name}-setup`);
    expect(textOf(text)).toMatch(new RegExp(`plugin ${name} deprecated .* still works. Use <b>other</b>`));
    expect(textOf((await get(linkTo(text, 'sibling'))).text)).toContain(`Access of ${name}`);
    expect(textOf((await get(linkTo(text, 'salt'))).text)).toContain(`Salt of ${name}`);
  }
});

test('a link to a sibling stays in its source, though an earlier source has that name', async () => {
  const own = { 'demo/SKILL.md': skillText('demo', { body: '[sibling](../same/)' }), ...skillsNamed('same') };
  const { get } = await startService({
    sources: [
      { id: 'first', dir: tempFolder(skillsNamed('same')) },
      { id: 'second', dir: tempFolder(own) },
    ],
  });
  expect(linkTo((await get('/ui/skills/demo')).text, 'sibling')).toBe('/ui/skills/same?source=second');
});

test('many files are paged', async () => {
  const files = Object.fromEntries(Array.from({ length: 120 }, (_, index) => [`demo/assets/${index}.txt`, 'x']));
  const { html, get } = await pageOf({}, files);
  const listed = (page) => allOf(page, />(\d+\.txt)</g);
  const second = (await get(linkTo(html, 'Next').replace('#files', ''))).text;
  const third = (await get(linkTo(second, 'Next').replace('#files', ''))).text;
  expect(listed(html)).toHaveLength(49);
  expect(new Set([html, second, third].flatMap(listed)).size).toBe(120);
});

test('long instructions are formatted to their end', async () => {
  const { html } = await pageOf({ body: `${'A step that is described at length. '.repeat(25_000)}\n\n**The end**` });
  expect(html).toContain('<strong>The end</strong>');
});

test.each(
  Object.entries({
    'tables of empty cells': `|${'a|'.repeat(250)}\n|${'-|'.repeat(250)}\n${'a\n'.repeat(260)}\n`.repeat(100),
    'one long link used many times': `[a]: https://example.com/${'x'.repeat(50_000)}\n\n${'[a] '.repeat(1000)}`,
  }),
)('text that swells when formatted is shown as written: %s', async (_kind, body) => {
  const { html, text, get } = await pageOf({ body }, { 'plain/SKILL.md': skillText('plain', { body: '*fine*' }) });
  expect(text).toContain('shown as written');
  expect(html.length).toBeLessThan(150_000);
  expect((await get('/ui/skills/plain')).text).toContain('<em>fine</em>');
});

test('a skill’s page lists its scripts, tools and hosts, and its files by folder', async () => {
  const { get } = await serveFiles({
    'demo/SKILL.md': skillText('demo', { body: 'Fetch https://api.vendor.dev/v1', extra: 'allowed-tools: Bash' }),
    'demo/scripts/schema.xml': '<a/>',
    'demo/install.sh': 'true',
    'demo/z.md': '',
  });
  const { text } = await get('/ui/skills/demo');
  expect(textOf(text)).toMatch(/Scripts install.sh Declared tools Bash .* Hosts that it names api.vendor.dev/);
  expect(textOf(text)).toMatch(/Files SKILL.md \d+ B install.sh script 4 B z.md 0 B scripts\/ schema.xml 4 B/);
  expect(linkTo(text, 'api.vendor.dev')).toMatch(/files\/SKILL.md.*view=source#L\d+$/);
});
