import { describe, expect, it } from 'vitest';
import { MAX_TERMS } from '../../../src/search/index/build.js';
import { order, search, skill } from '../support.js';

describe('relevance', () => {
  it('counts a name above a description, and a description above a body', async () => {
    const documents = [
      skill('red-one', 'plain', 'invoice'),
      skill('red-two', 'invoice', 'plain'),
      skill('red-invoice', 'plain', 'plain'),
    ];
    expect(await order(documents, 'invoice')).toEqual([2, 1, 0]);
  });

  it('counts a rare word above a common one', async () => {
    expect(await order([skill('x1', 'report'), skill('x2', 'report'), skill('x3', 'ledger')], 'report ledger')).toEqual(
      [2, 0, 1],
    );
  });

  it('counts a word that the query repeats for more', async () => {
    expect(await order([skill('x1', 'report'), skill('x2', 'ledger')], 'report ledger ledger')).toEqual([1, 0]);
  });

  it('matches other forms of an English word', async () => {
    expect(await order([skill('x1', 'Paints walls'), skill('x2', 'Deploys services')], 'deploying')).toEqual([1]);
  });

  it("prefers words in the query's order", async () => {
    expect(await order([skill('x1', 'table water'), skill('x2', 'water table')], 'water table')).toEqual([1, 0]);
  });

  it('keeps counts that overflow out of the other fields', async () => {
    const flood = skill('x1', 'spam '.repeat(1024), 'eggs '.repeat(65_536));
    for (const query of ['spam', 'eggs']) expect(await order([skill('x0'), flood], query)).toEqual([1]);
  });

  it('reads the end of a 1 MiB body and of a 32,000-character query', async () => {
    const documents = [skill('x1', 'other'), skill('x2', '', `${'pad '.repeat(262_000)}needle`)];
    expect(await order(documents, `${'hay '.repeat(7998)}needle`)).toEqual([1]);
  });

  it("leaves out one skill's terms past the cap, and no other skill's", async () => {
    const words = Array.from({ length: MAX_TERMS + 100 }, (_, number) => `w${number}`);
    const documents = [skill('x1', 'ledger', `${words.join(' ')} needle`), skill('x2', '', 'needle')];
    expect(await order(documents, 'needle')).toEqual([1]);
    expect(await order(documents, `w${MAX_TERMS - 100}`)).toEqual([0]);
  });

  it('breaks ties by position', async () => {
    const twins = Array.from({ length: 50 }, () => skill('twin', 'same words'));
    expect(await order(twins, 'words')).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  it.each(['', '  ', 'the of', '?!', 'zebra', 'constructor', '斑马'])('finds nothing for %j', async (query) => {
    expect(await search([skill('ledger', 'The book of accounts')], query)).toEqual({
      hits: [],
      total: 0,
      isMiss: true,
    });
  });

  it('finds nothing in an empty catalog', async () => {
    expect(await order([], 'anything 天气')).toEqual([]);
  });
});

describe('Chinese queries', () => {
  const documents = [
    skill('x1', 'Weather forecast for a city'),
    skill('x2', '查询城市天气预报'),
    skill('x3', 'Pays an invoice'),
  ];

  it('find a Chinese skill by its words and an English one by their meaning', async () => {
    expect((await order(documents, '天气预报')).toSorted()).toEqual([0, 1]);
  });

  it('count shared characters only beside a shared word', async () => {
    expect(await order([skill('x1', '回归报告'), skill('x2', '测试报告'), skill('x3', '试探')], '报告 试用')).toEqual([
      1, 0,
    ]);
  });

  it('may be in traditional characters', async () => {
    expect(await order(documents, '發票')).toEqual([2]);
  });

  it('put the only Chinese skill above an English one that shares a word in passing', async () => {
    const others = Array.from({ length: 50 }, (_, number) => skill(`other-${number}`, 'Pays an invoice'));
    expect(await order([skill('x1', 'Maps a city'), skill('x2', '查询城市天气'), ...others], '城市天气')).toEqual([
      1, 0,
    ]);
  });
});

describe('a query that is a name', () => {
  const rival = skill('release-check-release-check', 'release check '.repeat(20), 'release check');

  it.each(['release-check', 'Release Check', ' RELEASE  CHECK '])('puts that skill first for %j', async (query) => {
    expect(await order([rival, skill('release-check', 'Other words')], query)).toEqual([1, 0]);
  });

  it.each(['a', 'how-to', '我的', 'straße', 'οδος'])('finds %j in capitals', async (name) => {
    expect(await order([rival, skill(name)], name.toUpperCase().replaceAll('-', ' '))).toEqual([1]);
  });

  it('puts every skill of that name first', async () => {
    expect(await order([skill('release-check'), rival, skill('release-check')], 'release check')).toEqual([0, 2, 1]);
  });

  it('does not bring back a rejected skill', async () => {
    expect(await search([skill('a')], 'a', { priors: Float32Array.of(0) })).toEqual({
      hits: [],
      total: 0,
      isMiss: true,
    });
  });
});

describe('matched and reason', () => {
  const more = { hints: ['accounting'], examples: ['chase a late payer'] };
  const documents = [skill('reminders', 'Merging the overdue PDF invoices. 审查合同', 'Open the ledger.', more)];
  const first = async (query: string) => (await search(documents, query)).hits[0];

  it("give the query's words once each, lower-cased and in its order, and then no reason", async () => {
    expect(await first('PDF merging, the pdf forms')).toMatchObject({ matched: ['pdf', 'merging'], reason: undefined });
    expect(await first('合同')).toMatchObject({ matched: ['合同'], reason: undefined });
  });

  it.each([
    ['ledger', /^Found in the body of its instructions\.$/],
    ['merged', /stem.*"merged"/],
    ['overd', /prefix.*"overd" as "overdue"/],
    ['invocies', /spelling.*"invocies" as "invoices"/],
    ['发票', /translation.*"发票" as "invoice"/],
    ['accounting', /tags.*"accounting"/],
    ['payer', /example.*"payer"/],
  ])('say how %j found it', async (query, reason) => {
    expect(await first(query)).toMatchObject({ matched: [], reason: expect.stringMatching(reason) });
  });

  it('tell of a correction beside words that matched', async () => {
    expect(await first('overdue invocies')).toMatchObject({
      matched: ['overdue'],
      reason: expect.stringMatching(/invoices/),
    });
  });
});
