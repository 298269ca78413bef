import { exec } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { keyFor } from '../pages/html.js';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { PROJECT, startProgram } from '../support/program.js';
import { accessibilityFaults, startPrefixProxy, useBrowser } from './browser.js';

const open = useBrowser();

const PHONE = { width: 340, height: 700 };
const LONG_WORD = 'unbroken'.repeat(20);
const MARKUP = `</title></style></pre>"'><script>alert(1)</script><img src=x onerror=alert(2)>`;
const GUIDE = `# Guide

Read [the checklist](references/checklist.md), then [finish](#完成). See [more](https://example.com) or [nothing](no.md).

![A square](assets/square.svg)

| Step | ${LONG_WORD} |
|---|--:|
| 检查数据库迁移 | 1 |

> Keep a backup.

    ${LONG_WORD}

#### 完成

${LONG_WORD}`;
const HOSTILE = `${MARKUP}

[one](javascript:alert(3)) ![remote](https://example.com/pixel.png) invoice\u202Efdp.exe

<meta http-equiv="refresh" content="0;url=https://example.com"><style>body { display: none }</style>

![drawing](drawing.svg) [page](page.html)`;

async function serveSamples({ isProxied = false, ...settings } = {}) {
  const guide = (body) =>
    skillText('guide', { description: '检查数据库迁移是否安全。', body, extra: 'allowed-tools: Read' });
  const svg = (inner) => `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">${inner}</svg>`;
  const repository = makeRepository({
    ...skillsNamed('stale'),
    'guide/SKILL.md': guide('A first draft.'),
    'guide/references/checklist.md': 'Is there a backup?',
    'guide/assets/square.svg': svg('<rect width="20" height="20"/>'),
    [`guide/${LONG_WORD}.txt`]: '',
    'markup/SKILL.md': skillText('markup'),
    'markup/drawing.svg': svg('<script>alert(4)</script>'),
    'markup/page.html': '<script>alert(5)</script>Inert',
    'markup/"><img src=x onerror=alert(6)>.txt': '',
    '<b>broken/SKILL.md': skillText(JSON.stringify(MARKUP)),
  });
  const extra = ['allowed-tools', 'license'].map((key) => `${key}: ${JSON.stringify(MARKUP)}`).join('\n');
  repository.commit(
    {
      'guide/SKILL.md': guide(GUIDE),
      'stale/SKILL.md': 'No frontmatter',
      'markup/SKILL.md': skillText('markup', { description: MARKUP, body: HOSTILE, extra }),
    },
    MARKUP,
  );
  const many = skillsNamed('a'.repeat(64), ...Array.from({ length: 50 }, (_, index) => `task-${index}`));
  const sources = [
    { id: 'team', git: repository.url },
    { id: 'shipped', dir: join(PROJECT, 'skills') },
    { id: 'many', dir: tempFolder(many) },
  ];
  const proxy = isProxied ? await startPrefixProxy() : undefined;
  const folder = tempFolder({ 'config.yaml': JSON.stringify({ sources, baseUrl: proxy?.baseUrl, ...settings }) });
  const { url } = await startProgram(['--config', join(folder, 'config.yaml')]);
  if (proxy) proxy.target = url;
  return proxy?.baseUrl ?? url;
}

async function comparisonOf(name, base) {
  const { versions } = await (await fetch(`${base}/skills/${name}/versions`)).json();
  return `/ui/skills/${name}?from=${versions[1].revision}`;
}

test.each([
  ['light', 'desktop', 'rgb(246, 247, 246)'],
  ['dark', 'desktop', 'rgb(16, 21, 20)'],
  ['light', 'phone', 'rgb(246, 247, 246)'],
  ['dark', 'phone', 'rgb(16, 21, 20)'],
])('every page is accessible and fits in %s on a %s', async (colorScheme, device, background) => {
  const base = await serveSamples();
  const { page } = await open(`${base}/ui`, { colorScheme, ...(device === 'phone' && { viewport: PHONE }) });
  const skills = ['guide', 'markup', 'stale', 'a'.repeat(64), 'gide'].map((name) => `/ui/skills/${name}`);
  for (const path of ['/ui', '/ui?q=release', '/ui/problems', ...skills, await comparisonOf('guide', base)]) {
    await page.goto(base + path);
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
    const overflowing = await page
      .locator('html, .card, .lead')
      .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent));
    expect(overflowing, path).toEqual([]);
  }
});

test('a skill full of markup stays text on every page, and loads and runs nothing', async () => {
  const base = await serveSamples();
  const { page, faults } = await open(`${base}/ui`);
  const search = `/ui?q=${encodeURIComponent(MARKUP)}`;
  for (const path of ['/ui', search, '/ui/problems', await comparisonOf('markup', base), '/ui/skills/markup']) {
    await page.goto(base + path);
    expect(await page.locator('main').innerText(), path).toContain('<script>alert(1)</script>');
    expect(await page.locator('script, [onerror], body style, body meta, [href^=javascript]').count()).toBe(0);
  }
  expect(await page.locator('.prose').innerText()).toContain('invoice⟦U+202E⟧fdp.exe');
  await page.locator('.prose img').evaluate((image) => image.decode());
  expect(faults).toEqual([]);

  await page.getByRole('link', { name: 'page', exact: true }).click();
  await page.getByText('Inert').waitFor();
  expect(faults).toEqual([expect.stringContaining('Blocked script execution')]);
});

describe.each([
  ['at the root', false],
  ['behind a path prefix', true],
])('%s', (_where, isProxied) => {
  test('a person without scripts can page, search in Chinese, read and compare', async () => {
    const base = await serveSamples({ isProxied });
    const { page, faults } = await open(`${base}/`, { javaScriptEnabled: false });
    const follow = (name) => page.getByRole('link', { name, exact: true }).click();
    await follow('Next');
    await page.getByText('Page 2 of 2').waitFor();

    await page.getByLabel('Task').fill('数据库迁移');
    await page.getByLabel('Source').selectOption('team');
    await page.getByRole('button', { name: 'Search' }).click();
    await page.getByText('1 skill found').waitFor();
    await follow('guide');
    await follow('finish');
    expect(await page.locator(':target').innerText()).toBe('完成');
    expect(await page.getByAltText('A square').evaluate((image) => image.naturalWidth)).toBe(20);

    await page.getByRole('button', { name: 'Compare' }).click();
    expect(await page.locator('del').innerText()).toContain('A first draft.');
    expect(faults).toEqual([]);

    await follow('guide');
    await follow('the checklist');
    await page.getByText('Is there a backup?').waitFor();
  });

  test('Swagger UI loads from the service alone, and can send a request', async () => {
    const base = await serveSamples({ isProxied });
    const { page, faults } = await open(`${base}/ui`);
    await page.getByRole('link', { name: 'API' }).click();
    const operation = page.locator('#operations-Skills-listSkills');
    await operation.locator('.opblock-summary-control').click();
    await operation.getByRole('button', { name: 'Try it out' }).click();
    await operation.getByRole('button', { name: 'Execute' }).click();
    expect(await operation.locator('.request-url pre').innerText()).toBe(`${base}/skills`);
    expect(await operation.locator('.live-responses-table').innerText()).toContain('"release-check"');
    expect(faults).toEqual([]);
  });
});

test('a browser signs in with a key as its password', async () => {
  const rules = [
    { groups: ['anonymous'], allow: ['shipped/*'] },
    { groups: ['staff'], allow: ['team/*'] },
  ];
  const base = await serveSamples({ access: { keys: [keyFor('staff')], rules } });
  const { page } = await open(`${base}/ui`, { httpCredentials: { username: 'anyone', password: 'key-of-staff' } });
  expect(await page.getByRole('link', { name: 'guide' }).count()).toBe(0);
  await page.getByRole('link', { name: 'Sign in' }).click();
  await page.getByRole('link', { name: 'guide' }).click();
  await page.getByRole('link', { name: 'the checklist' }).click();
  await page.getByText('Is there a backup?').waitFor();
});

test('one click selects a command, and the curl commands work in a shell', async () => {
  const { page } = await open(`${await serveSamples()}/ui/skills/guide`);
  const cwd = tempFolder();
  let printed = '';
  for (const command of await page.locator('.command', { hasText: 'curl' }).all()) {
    await command.click();
    printed += (await promisify(exec)(await page.evaluate(() => String(getSelection())), { cwd })).stdout;
  }
  expect(printed).toContain(GUIDE);
  expect(readFileSync(join(cwd, 'guide/references/checklist.md'), 'utf8')).toBe('Is there a backup?');
});
