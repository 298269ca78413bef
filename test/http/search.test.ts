import { expect, test } from 'vitest';
import { skillText, writeFiles } from '../support/files.js';
import { serveFiles } from '../support/service.js';

const skill = (name, description, more = {}) => ({ [`${name}/SKILL.md`]: skillText(name, { description, ...more }) });
const FILES = {
  ...skill('invoices', 'Makes invoices for a customer.', { body: 'Use the ledger.' }),
  ...skill('refunds', 'Refunds a customer.'),
  ...skill('purge', 'Purges a customer.', { extra: 'disable-model-invocation: true' }),
  ...skill('migrate', '迁移数据库。'),
};

test('a search ranks by name, description and body, and says which words matched', async () => {
  const { get, post, names } = await serveFiles(FILES);
  const { json } = await get('/skills?q=customer+invoices&limit=1');
  expect(json).toMatchObject({
    skills: [{ name: 'invoices', matched: ['customer', 'invoices'] }],
    total: 3,
    next: null,
  });
  expect((await post('/search', { q: 'customer invoices', limit: 1 })).json).toEqual(json);
  expect((await get('/skills?q=ledger')).json.skills).toMatchObject([{ name: 'invoices', matched: [] }]);
  expect(await names(`?q=${encodeURIComponent('请迁移我的数据库')}`)).toEqual(['migrate']);
  expect(await names('?q=xylophone')).toEqual([]);
});

test('a budget keeps the leading entries that fit', async () => {
  const { get } = await serveFiles(FILES);
  const whole = (await get('/skills?q=customer&budget=10000')).json;
  expect(whole).toMatchObject({ total: 3, omitted: 0 });
  const cut = (await get(`/skills?q=customer&budget=${whole.tokens - 1}`)).json;
  expect(cut.omitted).toBeGreaterThan(0);
  expect(cut.tokens).toBeLessThan(whole.tokens);
  expect(cut.skills).toEqual(whole.skills.slice(0, 3 - cut.omitted));
  expect((await get('/skills?q=customer&budget=1')).json).toMatchObject({ skills: [], total: 3, omitted: 3 });
});

test('a prompt block never offers a skill that a model may not invoke', async () => {
  const { text } = await (await serveFiles(FILES)).get('/skills?q=purge+customer&format=prompt');
  expect(text).toContain('refunds');
  expect(text).not.toContain('purge');
});

test('a removed skill leaves the results at once, and a new one joins them', async () => {
  const { folder, names, post } = await serveFiles(FILES);
  expect(await names('?q=refunds')).toEqual(['refunds']);
  writeFiles(folder, { refunds: null, ...skill('returns', 'Handles refunds.') });
  await post('/sources/local/sync');
  expect(await names('?q=refunds')).not.toContain('refunds');
  await expect.poll(() => names('?q=refunds')).toEqual(['returns']);
});
