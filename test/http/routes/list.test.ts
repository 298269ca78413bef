import { expect, test } from 'vitest';
import { bearer, keyFor } from '../../access/company.js';
import { queriesFile } from '../../authoring/support.js';
import { skillText, writeFiles } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { serveFiles, startService } from '../../support/service.js';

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

test('a least confidence decides the total and what a block says is left out', async () => {
  const { get, post } = await serveFiles(FILES);
  const q = 'make an invoice for this customer';
  expect((await post('/search', { q })).json.total).toBe(3);
  const { json } = await post('/search', { q, minConfidence: 0.5, budget: 1000 });
  expect(json).toMatchObject({ skills: [{ name: 'invoices' }], total: 1, omitted: 0 });
  const { text } = await get(`/skills?q=${encodeURIComponent(q)}&minConfidence=0.5&format=prompt`);
  expect(text).toContain('invoices');
  expect(text).not.toMatch(/refunds|omitted/);
});

test('context is a list of turns or one text', async () => {
  const { post } = await serveFiles(FILES);
  for (const context of [['hello', 'refund this order'], 'refund this order']) {
    const { json } = await post('/search', { q: 'once more', context });
    expect(json.skills).toMatchObject([{ name: 'refunds', reason: expect.stringContaining('earlier turns') }]);
  }
});

test.each([
  'when_to_use: For a walrus.',
  'tags: [seal, walrus]',
  'tags: seal, walrus',
  'triggers:\n  keywords:\n    - walrus',
  'metadata:\n  tags: [walrus]',
  'metadata:\n  when_to_use: For a walrus.',
])('%j is searched', async (extra) => {
  const { get } = await serveFiles({ ...FILES, ...skill('arctic', 'Counts animals.', { extra }) });
  expect((await get('/skills?q=walrus')).json.skills).toMatchObject([
    { name: 'arctic', reason: expect.stringContaining('tags') },
  ]);
});

test('positive examples are searched, and an edit to their file alone reaches the index', async () => {
  const file = 'refunds/evals/eval_queries.json';
  const { folder, names } = await serveFiles({
    ...FILES,
    [file]: `\uFEFF${queriesFile(['walrus', true], ['penguin', false])}`,
  });
  expect(await names('?q=walrus')).toEqual(['refunds']);
  expect(await names('?q=penguin')).toEqual([]);
  writeFiles(folder, { [file]: queriesFile(['penguin', true]) });
  await expect.poll(() => names('?q=penguin')).toEqual(['refunds']);
  writeFiles(folder, { [file]: '[{"query": "penguin",' });
  await expect.poll(() => names('?q=penguin')).toEqual([]);
  expect(await names('?q=refund')).toEqual(['refunds']);
});

test('a commit indexes only what it changed, and a replica with no history gives the same answers', async () => {
  const team = (number: number, word = 'plain') =>
    skill(`team-${number}`, `Handles ${word} orders${' now'.repeat(number % 3)}.`);
  const repository = makeRepository(Object.assign({}, ...Array.from({ length: 12 }, (_, number) => team(number))));
  const start = () => startService({ sources: [{ id: 'team', git: repository.url }] });
  const old = await start();
  await old.get('/skills?q=orders');
  const updates = () => old.logs.filter(({ msg }) => msg === 'Updated the search index').map(({ skills }) => skills);
  for (let number = 0; number < 9; number++) {
    repository.commit({ ...team(number, 'urgent'), ...(number === 4 && { 'team-11': null }) });
    await old.post('/sources/team/sync');
    await expect.poll(updates).toEqual(Array(number + 1).fill(1));
  }
  const fresh = await start();
  for (const path of ['/skills?q=plain+orders+now&limit=20', '/skills?q=urgnet', '/skills?q=team+11'])
    expect((await old.get(path)).text).toBe((await fresh.get(path)).text);
});

test('a word that only a hidden skill holds is never a correction, and an identical copy is found', async () => {
  const inPlugin = (id: string, name: string, description: string) => ({
    [`${id}/.claude-plugin/plugin.json`]: JSON.stringify({ name: id }),
    [`${id}/skills/${name}/SKILL.md`]: skillText(name, { description }),
  });
  const shared = (id: string) => inPlugin(id, 'plan', 'Plans a harvest.');
  const files = { ...shared('board'), ...shared('garden'), ...inPlugin('board', 'deal', 'Prepares the acquisition.') };
  const access = {
    keys: ['board', 'garden'].map((id) => keyFor(id, id)),
    rules: [
      { groups: ['board'], allow: ['*/*'] },
      { groups: ['garden'], allow: ['local/garden:*'] },
    ],
  };
  const { get, names } = await serveFiles(files, { access });
  for (const q of ['acquisiton', 'acqui']) {
    expect(await names(`?q=${q}`, bearer('board-key'))).toEqual(['deal']);
    expect(await names(`?q=${q}`, bearer('garden-key'))).toEqual([]);
  }
  expect((await get('/skills?q=harvest', bearer('garden-key'))).json.skills).toMatchObject([
    { name: 'plan', plugin: 'garden' },
  ]);
});

test('a budget with no query gives a menu of every skill that a model may use', async () => {
  const { get } = await serveFiles(FILES);
  const { text } = await get('/skills?format=prompt&budget=1000');
  expect(text.split('\n').slice(2, -1)).toEqual([
    'invoices: Makes invoices for a customer.',
    'migrate: 迁移数据库。',
    'refunds: Refunds a customer.',
  ]);
  for (const query of ['budget=1000', 'format=prompt&budget=5', 'format=prompt&budget=1000&limit=2'])
    expect((await get(`/skills?${query}`)).status).toBe(400);
});

test('a deprecated skill ranks below an equal', async () => {
  const extra = 'metadata:\n  deprecated: Use b-tax.';
  const { names } = await serveFiles({
    ...skill('a-tax', 'Files returns.', { extra }),
    ...skill('b-tax', 'Files returns.'),
  });
  for (const q of ['tax', 'files+returns']) expect(await names(`?q=${q}`)).toEqual(['b-tax', 'a-tax']);
});

test('examples are searched where an object wraps their list', async () => {
  const wrapped = `{"skill": "refunds", "tags": ["a"], "queries": ${queriesFile(['walrus', true])}}`;
  const { names } = await serveFiles({ ...FILES, 'refunds/evals/eval_queries.json': wrapped });
  expect(await names('?q=walrus')).toEqual(['refunds']);
});
