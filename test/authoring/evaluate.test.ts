import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQueries } from '../../src/authoring/trigger-queries.js';
import { RUNS } from '../support/properties.js';
import { evaluateFiles, queriesFile, soundSkill } from './support.js';

const QUERIES = 'beans/evals/eval_queries.json';
const GARDEN = {
  'beans/SKILL.md': soundSkill('beans', { description: 'Use when sowing beans in spring.', body: '1. Add a trellis.' }),
  'compost/SKILL.md': soundSkill('compost', { description: 'Use when turning a compost heap in spring.' }),
};

test('each miss and false trigger is given with its line and the skill that won', async () => {
  const result = await evaluateFiles({
    ...GARDEN,
    [QUERIES]: queriesFile(['sow my beans', true], ['spring compost', true], ['baked beans', false], ['taxes', false]),
  });
  expect(result).toMatchObject({ skills: 2, tested: 1, queries: 4, passed: 2 });
  expect(result.diagnostics).toMatchObject([
    { code: 'trigger-missed', line: 3, skill: 'beans', query: 'spring compost', winner: 'compost' },
    { code: 'trigger-false', line: 4, skill: 'beans', query: 'baked beans', winner: 'beans' },
  ]);
});

test('neither the instructions nor the words "use when" make a match', async () => {
  const { diagnostics } = await evaluateFiles({
    ...GARDEN,
    [QUERIES]: queriesFile(['trellis', true], ['how do I use git', false]),
  });
  expect(diagnostics).toMatchObject([{ code: 'trigger-missed', query: 'trellis', winner: null }]);
});

test('nor do the other stock words of a description', async () => {
  const description = 'Use whenever someone wants beans or you need them sown. 根据季节播种。';
  const stock = ['I need a taxi', 'she wants tea', 'call someone', 'whenever it rains', '根据合同付款'];
  const result = await evaluateFiles({
    'beans/SKILL.md': soundSkill('beans', { description }),
    [QUERIES]: queriesFile(['I need beans', true], ...stock.map((query): [string, boolean] => [query, false])),
  });
  expect(result).toMatchObject({ passed: 6, diagnostics: [] });
});

test('a wider top triggers the runner-up, for better and for worse', async () => {
  const files = {
    ...GARDEN,
    [QUERIES]: queriesFile(['spring compost', true], ['spring heap', false], ['heap', false]),
  };
  expect((await evaluateFiles(files, 2)).diagnostics).toMatchObject([
    { code: 'trigger-false', query: 'spring heap', winner: 'compost' },
  ]);
});

test('a skill that no model is shown wins no query', async () => {
  const hidden = soundSkill('compost', { extra: 'disable-model-invocation: true' });
  const result = await evaluateFiles({
    ...GARDEN,
    'compost/SKILL.md': hidden,
    'compost/evals/eval_queries.json': queriesFile(['compost', true]),
    [QUERIES]: queriesFile(['planting compost seedlings in spring', true]),
  });
  expect(result).toMatchObject({ passed: 1, diagnostics: [{ level: 'warning', code: 'queries-not-run' }] });
});

test('the queries of a refused skill fail with the reason', async () => {
  const { diagnostics } = await evaluateFiles({
    'beans/SKILL.md': soundSkill('peas'),
    [QUERIES]: queriesFile(['peas', true]),
    'leeks/SKILL.md': { symlink: 'nowhere' },
  });
  expect(diagnostics).toMatchObject([
    { level: 'error', code: 'queries-not-run', message: expect.stringContaining('differs from the folder') },
  ]);
});

test('BOM, CRLF and further fields change nothing', async () => {
  const text = '\uFEFF[\r\n{"id": 1, "query": "beans", "should_trigger": true}\r\n]';
  expect(await evaluateFiles({ ...GARDEN, [QUERIES]: text })).toMatchObject({ passed: 1, diagnostics: [] });
});

test.each([
  ['[\n{"query": "a", "should_trigger": true}\n{}]', 3, 'not valid JSON'],
  ['[\n{"query": "a, ]", "should_trigger": true},\n{"query": "b", "should_trigger": true},\n]', 3, 'not valid JSON'],
  ['[\n\n{"query": "a", "should_trigger": True}]', 3, 'not valid JSON'],
  ['{"queries": []}', 1, 'does not hold a list'],
  ['[\n\n{"query": "beans", "should_trigger": "false"}]', 3, 'without quotes'],
  ['[{"query": " ", "should_trigger": true}]', 1, 'empty "query"'],
  ['[null]', 1, 'not an object'],
  [Buffer.from('\uFEFF[]', 'utf16le'), 1, 'not UTF-8'],
  [{ symlink: '../../compost/SKILL.md' }, undefined, 'leaves the skill'],
])('a bad file is an error that leaves other skills tested: %#', async (content, line, cause) => {
  const { passed, diagnostics } = await evaluateFiles({
    ...GARDEN,
    [QUERIES]: content,
    'compost/evals/eval_queries.json': queriesFile(['heap', true]),
  });
  expect(passed).toBe(1);
  expect(diagnostics.map((each) => [each.level, each.line, each.message])).toEqual([
    ['error', line, expect.stringContaining(cause)],
  ]);
});

test('a list that an object wraps is taken, and its entries keep their lines', async () => {
  const text = `{"skill": "queries", "tags": ["a", "b"],\n"queries": ${queriesFile(['beans', true], ['nothing', true])}}`;
  expect(await evaluateFiles({ ...GARDEN, [QUERIES]: text })).toMatchObject({
    passed: 1,
    diagnostics: [{ code: 'trigger-missed', line: 4 }],
  });
});

test('a file over 1 MiB is refused', async () => {
  const { diagnostics } = await evaluateFiles({ ...GARDEN, [QUERIES]: `[${' '.repeat(1 << 20)}]` });
  expect(diagnostics).toMatchObject([{ code: 'queries-invalid', message: expect.stringContaining('1 MiB') }]);
});

test('each entry has the line on which it starts, whatever it holds', () => {
  const entry = fc.record({
    query: fc.string().map((text) => `q${text}`),
    should_trigger: fc.boolean(),
    more: fc.jsonValue(),
  });
  fc.assert(
    fc.property(fc.array(entry), (entries) => {
      const text = JSON.stringify(entries, null, 1);
      const starts = text.split('\n').flatMap((line, index) => (line === ' {' ? index + 1 : []));
      expect(parseQueries(text).queries.map(({ line }) => line)).toEqual(starts);
    }),
    RUNS,
  );
});

test('a query is tested neither against itself nor with a correction', async () => {
  const result = await evaluateFiles({ ...GARDEN, [QUERIES]: queriesFile(['grow legumes', true], ['sownig', true]) });
  expect(result).toMatchObject({ queries: 2, passed: 0 });
});

test('the queries of a plugin’s renamed skill, and of an identical copy, are run', async () => {
  const plugin = (id: string, crop: string) => ({
    [`${id}/.claude-plugin/plugin.json`]: JSON.stringify({ name: id }),
    [`${id}/skills/sow/SKILL.md`]: soundSkill('sow', { description: `Use for ${crop}.` }),
    [`${id}/skills/sow/evals/eval_queries.json`]: queriesFile([crop, true], [`${crop} soup`, false]),
  });
  const result = await evaluateFiles({
    ...plugin('farm', 'beans'),
    ...plugin('garden', 'peas'),
    ...plugin('yard', 'beans'),
  });
  expect(result).toMatchObject({ skills: 2, tested: 3, queries: 6, passed: 3 });
  expect(result.diagnostics.map(({ skill }) => skill).sort()).toEqual(['garden-sow', 'sow', 'sow']);
});

test.each([
  { 'beans/SKILL.md': soundSkill('beans', { extra: 'metadata:\n  internal: true' }) },
  { 'beans/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n' },
])('the queries of a skill that any mark keeps from models are not run', async (files) => {
  const result = await evaluateFiles({ ...GARDEN, [QUERIES]: queriesFile(['beans', true]), ...files });
  expect(result).toMatchObject({ skills: 1, queries: 0, diagnostics: [{ code: 'queries-not-run', level: 'warning' }] });
});
