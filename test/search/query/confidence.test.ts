import { expect, test } from 'vitest';
import { fitLogistic } from '../../../scripts/fit-logistic.js';
import { OFFICE, order, search, skill } from '../support.js';

const REQUEST = 'write a reminder for the overdue invoices';
const AT_HALF = { minConfidence: 0.5 };

test('a request that a skill fits is confident of that skill alone', async () => {
  const query = `${REQUEST} today`;
  expect(await order(OFFICE, query)).toEqual([1, 2]);
  expect(await search(OFFICE, query, AT_HALF)).toMatchObject({ hits: [{ position: 1 }], total: 1, isMiss: false });
});

test.each(['how are you today', 'what is your name', 'where can I watch a film this evening'])(
  'one shared word of %j is a weak match',
  async (query) => {
    expect(await search(OFFICE, query)).toMatchObject({ total: 1, isMiss: true });
    expect(await search(OFFICE, query, AT_HALF)).toEqual({ hits: [], total: 0, isMiss: true });
  },
);

test('a name is certain, a word of it is confident, and neither is a miss because more was asked for', async () => {
  expect((await search(OFFICE, 'Meeting Minutes', { minConfidence: 1 })).hits).toMatchObject([
    { position: 3, confidence: 1 },
  ]);
  expect(await order(OFFICE, 'spreadsheet', AT_HALF)).toEqual([2]);
  expect(await search(OFFICE, REQUEST, { minConfidence: 1 })).toEqual({ hits: [], total: 0, isMiss: false });
});

test('a follow-up takes the newest turn that says something, as confidently, and tells why', async () => {
  const context = ['remove the duplicate rows of this spreadsheet', REQUEST, 'thanks'];
  const { hits } = await search(OFFICE, 'ok, do the same again today', { context, ...AT_HALF });
  expect(hits).toMatchObject([{ position: 1, matched: [], reason: expect.stringMatching(/earlier turns/) }]);
});

test('a clear request is answered as if it had no context', async () => {
  const context = ['roll the service out to the Kubernetes cluster'];
  expect(await search(OFFICE, REQUEST, { context })).toEqual(await search(OFFICE, REQUEST));
});

test('a long turn on another subject does not inherit the confidence of the one before', async () => {
  const query = 'which river flows through Vienna, Bratislava and Budapest, and how long and deep is that river';
  expect(await order(OFFICE, query, { context: [REQUEST], ...AT_HALF })).toEqual([]);
});

test('a long context keeps its newest end', async () => {
  const padding = 'of the '.repeat(5000);
  expect(await order(OFFICE, 'again', { context: [`meeting minutes ${padding}overdue invoices`] })).toEqual([1]);
  expect(await order(OFFICE, 'again', { context: ['meeting minutes', ...Array(1000).fill('')] })).toEqual([]);
});

test('the fit recovers the odds of its rows', () => {
  const row = (input, isTrue, weight) => ({ inputs: [1, input], isTrue, weight });
  const [constant, slope] = fitLogistic([row(0, true, 0.1), row(0, false, 0.4), row(1, true, 0.4), row(1, false, 0.1)]);
  expect(constant).toBeCloseTo(Math.log(1 / 4), 1);
  expect(slope).toBeCloseTo(Math.log(16), 1);
});

test.each([
  ['overdue payment', 'Hi there! Could you please help me with overdue payment? Thanks a lot.'],
  ['the canary rollback', 'can u look over the canary rollback real quick pls'],
  ['写简历', '你好，麻烦你帮我写简历吧，谢谢'],
])('courtesy around %j changes nothing', async (bare, polite) => {
  const skills = [...OFFICE, skill('resume', '撰写简历和求职信。')];
  const expected = await search(skills, bare, AT_HALF);
  expect(expected.total).toBe(1);
  expect(await search(skills, polite, AT_HALF)).toEqual(expected);
});

test('words that only look like courtesy are kept, and courtesy alone is a weak match', async () => {
  const skills = [skill('x1', '申请报销'), skill('x2', 'Runs the help desk'), skill('x3', 'Says hello')];
  expect((await search(skills, '申请')).hits).toMatchObject([{ matched: ['申请'] }]);
  expect((await search(skills, 'help desk')).hits).toMatchObject([{ matched: ['help', 'desk'] }]);
  expect(await search(skills, 'hello')).toMatchObject({ hits: [{ position: 2 }], isMiss: true });
});

test('a keyword of a description is confident, and so is a phrase that it quotes, however everyday its words', async () => {
  const skills = [
    ...OFFICE,
    skill('planner', `Use when the user says "what do you think of today" or 'it's too much work'.`),
  ];
  expect(await order(skills, 'transcript', AT_HALF)).toEqual([3]);
  for (const phrase of ['What do you think of today?', 'it’s too much work'])
    expect((await order(skills, phrase, AT_HALF))[0]).toBe(4);
});

test.each(['people', 'how'])('the group %j of a menu is found by its word, before other matches', async (word) => {
  const skills = [
    skill('survey', 'Asks people about people, and how people feel.'),
    ...['how-to-hire', 'how-to-train'].map((name) => skill(name, 'A guide.', '', { plugin: 'people' })),
  ];
  expect((await search(skills, word)).hits.slice(0, 2)).toMatchObject([
    { position: 1, reason: expect.stringContaining('plugin') },
    { position: 2 },
  ]);
});

test('a Chinese keyword is confident of a skill that holds it in English', async () => {
  expect(await order(OFFICE, '帮我查发票', AT_HALF)).toEqual([1]);
});
