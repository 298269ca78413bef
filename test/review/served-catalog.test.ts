import { expect, test } from 'vitest';
import { queriesFile } from '../authoring/support.js';
import { sha256, skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';
import { kindsIn, reviewAgainst } from './support.js';

const BILLING = {
  'invoice/SKILL.md': skillText('invoice', { description: 'Use when writing an invoice.' }),
  'invoice/terms.md': 'Terms',
  'invoice/big.md': 'Unchanged',
  'tax/SKILL.md': skillText('tax', { description: 'Use when filing tax.' }),
  'broken/SKILL.md': 'no frontmatter',
};
const SUPPORT = {
  'refund/SKILL.md': skillText('refund', { description: 'Use for refunds.', body: 'See [it](../invoice/terms.md).' }),
  'refund/evals/eval_queries.json': queriesFile(
    ['customer wants money back, refund', true],
    ['file my tax', true],
    ['money', false],
  ),
};

const serve = (settings = {}, billing: object = { dir: tempFolder(BILLING) }) =>
  startService({
    sources: [
      { id: 'billing', ...billing },
      { id: 'support', dir: tempFolder(SUPPORT) },
    ],
    ...settings,
  });
const findingsOf = async ({ url }, change, token?) =>
  (await reviewAgainst(url, { ...BILLING, ...change }, token)).findings;

test('no change gives no findings, and only the changed files of a changed skill are downloaded', async () => {
  const service = await serve();
  const downloads = () =>
    service.logs.filter(({ skill }) => skill).map(({ skill, resource = '' }) => `${skill}/${resource}`);
  expect(await findingsOf(service, {})).toEqual([]);
  expect(downloads()).toEqual([]);
  expect(kindsIn(await findingsOf(service, { 'invoice/terms.md': 'New terms' }))).toEqual(['invoice changed']);
  expect(new Set(downloads())).toEqual(new Set(['invoice/', 'invoice/SKILL.md', 'invoice/terms.md']));
});

test('another source’s name is a clash, also inside a plugin', async () => {
  const service = await serve();
  const refund = skillText('refund', { description: 'Other.' });
  const inPlugin = { 'p/.claude-plugin/plugin.json': '{"name":"p"}', 'p/skills/refund/SKILL.md': refund };
  for (const change of [{ 'refund/SKILL.md': refund }, inPlugin])
    expect(await findingsOf(service, change)).toContainEqual(
      expect.objectContaining({ kind: 'clash', skill: 'refund', message: expect.stringContaining('support') }),
    );
});

test('a request that a skill newly wins from another is reported, and one that it won already is not', async () => {
  const description = 'Use when filing tax, or when a customer wants money back.';
  expect(await findingsOf(await serve(), { 'tax/SKILL.md': skillText('tax', { description }) })).toMatchObject([
    { kind: 'routing', skill: 'tax', message: expect.stringMatching(/money back.*refund of the source support/) },
    { kind: 'changed' },
  ]);
});

test('another source’s link breaks with the skill or the file that it leads to', async () => {
  const service = await serve();
  expect(kindsIn(await findingsOf(service, { invoice: null }))).toEqual(['invoice removed', 'refund broken-link']);
  expect(kindsIn(await findingsOf(service, { 'invoice/terms.md': null }))).toEqual([
    'invoice changed',
    'refund broken-link',
  ]);
  expect(kindsIn(await findingsOf(service, { 'invoice/big.md': null }))).toEqual(['invoice changed']);
});

test('a new link into another source is followed there', async () => {
  const body = '[a](../refund/SKILL.md)\n[b](../refund/gone.md)';
  const change = { 'tax/SKILL.md': skillText('tax', { description: 'Use when filing tax.', body }) };
  expect(await findingsOf(await serve(), change)).toMatchObject([
    { kind: 'broken-link', line: 7 },
    { kind: 'changed' },
  ]);
});

test('skills that the token may not see are in no finding', async () => {
  const service = await serve({
    access: {
      keys: [{ id: 'ci', sha256: sha256('key'), groups: ['ci'] }],
      rules: [{ groups: ['ci'], allow: ['billing/*'] }],
    },
  });
  const change = { invoice: null, 'refund/SKILL.md': skillText('refund') };
  expect(kindsIn(await findingsOf(service, change, 'key'))).toEqual(['invoice removed', 'refund added']);
});

test('neither a hold nor a denial makes an untouched skill look changed', async () => {
  const { url, commit } = makeRepository({ ...BILLING, 'invoice/terms.md': 'Old terms' });
  commit(BILLING);
  const service = await serve({}, { git: url });
  const { revision } = (await service.get('/skills/invoice/versions')).json.versions[1];
  await service.apply({
    sources: [{ id: 'billing', git: url }],
    hold: [{ name: 'invoice', source: 'billing', revision }],
    deny: [{ name: 'tax', revision: (await service.get('/skills/tax')).json.revision }],
  });
  expect(await reviewAgainst(service.url, BILLING)).toEqual({ findings: [], denied: ['tax'] });
  expect(kindsIn(await findingsOf(service, { 'tax/fix.md': 'Mended' }))).toEqual(['tax added']);
});

test('nor do both together, as in an incident', async () => {
  const { url, commit } = makeRepository({ ...BILLING, 'invoice/terms.md': 'Old terms' });
  commit(BILLING);
  const service = await serve({}, { git: url });
  const [bad, good] = (await service.get('/skills/invoice/versions')).json.versions;
  await service.apply({
    sources: [{ id: 'billing', git: url }],
    hold: [{ name: 'invoice', source: 'billing', revision: good.revision }],
    deny: [{ name: 'invoice', revision: bad.revision }],
  });
  expect(await reviewAgainst(service.url, BILLING)).toEqual({ findings: [], denied: ['invoice'] });
});

test('a source that has not loaded is a failure, and not an empty source', async () => {
  const service = await serve({}, { git: `${tempFolder()}/nowhere`, optional: true });
  await expect(findingsOf(service, {})).rejects.toMatchObject({ code: 'unavailable' });
});
