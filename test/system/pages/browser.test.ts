import { exec } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { keyFor } from '../../pages/html.js';
import { tempFolder } from '../../support/files.js';
import { startProgram } from '../../support/program.js';
import { accessibilityFaults, answerPrompts, useBrowser } from '../browser.js';
import { comparisonOf, GUIDE, MARKUP, serveSamples } from './samples.js';

const open = useBrowser();

const PHONE = { width: 340, height: 700 };
const ACCESS = {
  keys: [keyFor('staff'), keyFor('admin')],
  rules: [
    { groups: ['anonymous'], allow: ['shipped/*'] },
    { groups: ['staff', 'admin'], allow: ['*/*'] },
  ],
};
const filesOf = (name, ...paths) => paths.map((path) => `/ui/skills/${name}/files/${path}`);

test.each([
  ['light', 'desktop', 'rgb(246, 247, 246)'],
  ['dark', 'desktop', 'rgb(16, 21, 20)'],
  ['light', 'phone', 'rgb(246, 247, 246)'],
  ['dark', 'phone', 'rgb(16, 21, 20)'],
])('every page is accessible and fits in %s on a %s', async (colorScheme, device, background) => {
  const base = await serveSamples({
    access: { ...ACCESS, rules: [{ groups: ['anonymous'], allow: ['*/*'], operator: true }] },
  });
  const { page } = await open(`${base}/ui`, { colorScheme, ...(device === 'phone' && { viewport: PHONE }) });
  const paths = [
    ...['/ui', '/ui?q=release', '/ui?q=a+table+for+dinner', '/ui/problems', '/ui/collections', '/ui?collection=desk'],
    ...['/ui/connect', '/nowhere', await comparisonOf('guide', base)],
    ...['guide', 'markup', 'stale', 'a'.repeat(64), 'gide'].map((name) => `/ui/skills/${name}`),
    ...filesOf('guide', 'references/checklist.md', 'scripts/run.sh', 'assets/square.svg'),
  ];
  for (const path of paths) {
    await page.goto(base + path);
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
    const overflowing = await page
      .locator('html, .card, .lead')
      .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent));
    expect(overflowing, path).toEqual([]);
  }
});

test('a Chinese table can be read on a phone, and a transparent drawing in the dark', async () => {
  const base = await serveSamples();
  const { page } = await open(`${base}/ui/skills/guide`, { colorScheme: 'dark', viewport: PHONE });
  const cell = await page.getByRole('cell', { name: '在执行任何迁移之前' }).boundingBox();
  expect(cell.width).toBeGreaterThan(cell.height * 2);
  const backdrop = () => page.locator('main img').evaluate((image) => getComputedStyle(image).backgroundColor);
  expect(await backdrop()).toBe('rgb(255, 255, 255)');
  await page.goto(base + filesOf('guide', 'assets/square.svg')[0]);
  expect(await backdrop()).toBe('rgb(255, 255, 255)');
});

test.each(['restored from memory', 'loaded again'])('after Back the controls match a list that is %s', async (how) => {
  const { page } = await open(`${await serveSamples()}/ui`);
  // A browser does not keep a page that holds a lock.
  if (how === 'loaded again') await page.evaluate('void navigator.locks.request("page", () => new Promise(() => {}))');
  await page.getByLabel('Source').selectOption('team');
  await page.getByRole('button', { name: 'Search' }).click();
  await page.waitForURL(/source=team/);
  await page.goBack({ waitUntil: 'commit' });
  await page.getByText('Page 1 of 2').waitFor();
  await expect.poll(() => page.getByLabel('Source').inputValue()).toBe('');
});

test('a skill full of markup stays text on every page, and loads and runs nothing', async () => {
  const base = await serveSamples();
  const { page, faults } = await open(`${base}/ui`);
  const search = `/ui?q=${encodeURIComponent(MARKUP)}`;
  const paths = [
    ...['/ui', search, '/ui/problems', '/ui/collections', '/ui/connect?collection=desk', '/ui/skills/%3Cb%3Ebroken'],
    ...[
      ...filesOf('markup', 'notes.md', 'notes.md?view=source'),
      await comparisonOf('markup', base),
      '/ui/skills/markup',
    ],
  ];
  for (const path of paths) {
    await page.goto(base + path);
    expect(await page.locator('main').innerText(), path).toContain('<script>alert(1)</script>');
    expect(await page.locator('body script, [onerror], body style, body meta, [href^=javascript]').count()).toBe(0);
  }
  expect(await page.locator('.prose').innerText()).toContain('invoice⟦U+202E⟧fdp.exe');
  await page.locator('.prose img').evaluate((image) => image.decode());
  // The browser notes the status of the error page, and nothing else.
  expect(faults.splice(0)).toEqual([expect.stringContaining('400 (Bad Request)')]);

  await page.getByRole('link', { name: 'page', exact: true }).click();
  await page.getByText('<script>alert(5)</script>Inert').waitFor();
  await page.getByRole('link', { name: 'Raw' }).click();
  await page.getByText('Inert', { exact: true }).waitFor();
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
    await page.getByText('1 skill fits').waitFor();
    await follow('guide');
    await follow('finish');
    expect(await page.locator(':target').innerText()).toBe('完成');
    expect(await page.getByAltText('A square').evaluate((image) => image.naturalWidth)).toBe(20);

    await page.getByRole('button', { name: 'Compare' }).click();
    expect(await page.locator('del').first().innerText()).toContain('A first draft.');
    expect(faults).toEqual([]);

    await follow('guide');
    await follow('the checklist');
    await follow('回滚');
    expect(await page.locator('.prose :target').innerText()).toBe('回滚');
    await follow('guide');
    await follow('run.sh');
    await page.getByText('⟦U+202E⟧').waitFor();
  });

  test('a person without scripts signs in, changes key and signs out, and stays on the page', async () => {
    const base = await serveSamples({ isProxied, access: ACCESS });
    const here = `${base}/ui/skills/release-check?source=shipped`;
    const { page } = await open(here, { javaScriptEnabled: false }, { watchesRequests: false });
    const unused = await answerPrompts(page, ['key-of-staff', 'key-of-admin', 'never asked for']);
    const follow = async (name, until) => {
      await page.getByRole('link', { name, exact: true }).click();
      await page.getByText(until, { exact: true }).waitFor();
    };
    for (const [link, until] of [
      ['Sign in', 'Signed in as staff'],
      ['Change key', 'Signed in as admin'],
    ]) {
      await follow(link, until);
      expect(page.url()).toBe(here);
    }
    await page.goto(`${base}/ui/skills/guide/files/assets/square.svg`);
    expect(await page.locator('main img').evaluate((image) => image.naturalWidth)).toBe(20);

    await page.goto(here);
    await follow('Sign out', 'Sign in');
    await page.waitForURL(here);
    expect((await page.goto(`${base}/ui/skills/guide`)).status()).toBe(404);
    expect(unused).toEqual(['never asked for']);
  });

  test('Swagger UI loads from the service alone, and can send a request', async () => {
    const base = await serveSamples({ isProxied });
    const { page, faults } = await open(`${base}/ui`);
    await page.getByRole('link', { name: 'API' }).click();
    const operation = page.locator('#operations-Skills-listSkills');
    await operation.locator('.opblock-summary-control').click();
    await operation.getByRole('button', { name: 'Try it out' }).click();
    await operation.getByRole('button', { name: 'Execute' }).click();
    expect(await operation.locator('.request-url pre').innerText()).toContain(`${base}/skills`);
    expect(await operation.locator('.live-responses-table').innerText()).toContain('"release-check"');
    expect(faults).toEqual([]);
  });
});

test('where everyone needs a key, signing out ends on a page that says so', async () => {
  const base = await serveSamples({ access: { ...ACCESS, rules: ACCESS.rules.slice(1) } });
  const { page } = await open(`${base}/healthz`, { javaScriptEnabled: false }, { watchesRequests: false });
  await answerPrompts(page, ['key-of-staff', 'key-of-admin']);
  await page.goto(`${base}/ui/skills/guide`);
  await page.getByRole('link', { name: 'Sign out' }).click();
  await page.getByRole('link', { name: 'Sign in again' }).click();
  await page.getByText('Signed in as admin').waitFor();
  expect(page.url()).toBe(`${base}/ui/skills/guide`);
});

test.each([true, false])(
  'after signing out, Back shows no restricted page (scripts: %s)',
  async (javaScriptEnabled) => {
    const base = await serveSamples({ access: ACCESS });
    const { page } = await open(`${base}/ui`, { javaScriptEnabled }, { watchesRequests: false });
    await answerPrompts(page, ['key-of-staff']);
    const follow = (name) => page.getByRole('link', { name, exact: true }).click();
    await follow('Sign in');
    await follow('guide');
    await follow('Problems');
    await follow('Sign out');
    await page.waitForURL(`${base}/ui/problems`);
    await page.getByRole('link', { name: 'Sign in', exact: true }).waitFor();
    // Playwright loses track of a page that comes out of memory, so the debugger is asked.
    const session = await page.context().newCDPSession(page);
    const { entries } = await session.send('Page.getNavigationHistory');
    await session.send('Page.navigateToHistoryEntry', {
      entryId: entries.find(({ url }) => url.endsWith('/guide')).id,
    });
    const shown = async () =>
      (await session.send('Runtime.evaluate', { expression: 'document.body.innerText' })).result.value;
    await expect.poll(shown).toContain('There is no skill named');
  },
);

test('cancelling “Change key” signs out, and says so', async () => {
  const base = await serveSamples({ access: ACCESS });
  const { page } = await open(`${base}/ui`, {}, { watchesRequests: false });
  await answerPrompts(page, ['key-of-admin']);
  await page.getByRole('link', { name: 'Sign in' }).click();
  await page.getByRole('link', { name: 'Change key' }).click();
  await page.getByText('You are not signed in').waitFor();
  expect(await page.content()).not.toContain('Signed in as');
  expect((await page.goto(`${base}/ui/skills/guide`)).status()).toBe(404);
});

test('the skip link comes first, and /docs fits a phone and leads back', async () => {
  const { url } = await startProgram([]);
  const { page, faults } = await open(`${url}/docs`, { viewport: PHONE, isMobile: true });
  await page.locator('#operations-Skills-listSkills .opblock-summary-control').click();
  await page.getByRole('button', { name: 'Try it out' }).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  await page.getByRole('link', { name: 'Browse the skills' }).click();
  await page.waitForURL(`${url}/ui`);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/ui#main`);
  expect(faults).toEqual([]);
});

test('Swagger UI can send the two examples that have a body of JSON', async () => {
  const { url } = await startProgram([]);
  const { page } = await open(`${url}/docs`);
  for (const id of ['Skills-searchSkills', 'Protocols-callMcp']) {
    const press = (selector) => page.locator(`#operations-${id} ${selector}`).dispatchEvent('click');
    await press('.opblock-summary-control');
    await press('.try-out__btn');
    const isPost = (answer) => answer.request().method() === 'POST';
    const [answer] = await Promise.all([page.waitForResponse(isPost), press('.execute')]);
    expect(await answer.text()).toMatch(/"name":"(release-check|activate_skill)"/);
  }
});

test('the copy button copies a command', async () => {
  const base = await serveSamples();
  const { page, faults } = await open(`${base}/ui/connect`, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByRole('button', { name: 'Copy' }).first().click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    `claude plugin install skill-catalog --marketplace ${base}/git/catalog.git`,
  );
  expect(faults).toEqual([]);
});

test('one click selects a command, and the curl commands work in a shell', async () => {
  const { page } = await open(`${await serveSamples()}/ui/skills/guide`);
  const cwd = tempFolder();
  const env = { ...process.env, TMPDIR: tempFolder() };
  let printed = '';
  for (const command of await page.locator('.command', { hasText: 'curl' }).all()) {
    await command.click();
    printed += (await promisify(exec)(await page.evaluate(() => String(getSelection())), { cwd, env })).stdout;
  }
  expect(printed).toContain(GUIDE);
  expect(readFileSync(join(cwd, 'guide/references/checklist.md'), 'utf8')).toContain('Is there a backup?');
});
