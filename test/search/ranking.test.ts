import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { buildIndex } from '../../src/search/build.js';
import type { SearchDocument } from '../../src/search/ranking.js';

const skill = (name: string, description = '', body = ''): SearchDocument => ({ name, description, body });

function order(documents: SearchDocument[], query: string): number[] {
  return buildIndex(documents)
    .rank(query, { limit: 10 })
    .hits.map((hit) => hit.document);
}

describe('relevance', () => {
  it('counts a name above a description, and a description above a body', () => {
    const documents = [
      skill('red-one', 'plain', 'invoice'),
      skill('red-two', 'invoice', 'plain'),
      skill('red-invoice', 'plain', 'plain'),
    ];
    expect(order(documents, 'invoice')).toEqual([2, 1, 0]);
  });

  it('counts a rare word above a common one', () => {
    expect(order([skill('x1', 'report'), skill('x2', 'report'), skill('x3', 'ledger')], 'report ledger')).toEqual([
      2, 0, 1,
    ]);
  });

  it('counts a word that the query repeats for more', () => {
    expect(order([skill('x1', 'report'), skill('x2', 'ledger')], 'report ledger ledger')).toEqual([1, 0]);
  });

  it('matches other forms of an English word', () => {
    expect(order([skill('x1', 'Paints walls'), skill('x2', 'Deploys services')], 'deploying')).toEqual([1]);
  });

  it("prefers words in the query's order", () => {
    expect(order([skill('x1', 'table water'), skill('x2', 'water table')], 'water table')).toEqual([1, 0]);
  });

  it('keeps counts that overflow out of the other fields', () => {
    const flood = skill('x1', 'spam '.repeat(1024), 'eggs '.repeat(65_536));
    for (const query of ['spam', 'eggs']) expect(order([skill('x0'), flood], query)).toEqual([1]);
  });

  it('reads the end of a 1 MiB body and of a 32,000-character query', () => {
    const documents = [skill('x1', 'other'), skill('x2', '', `${'pad '.repeat(262_000)}needle`)];
    expect(order(documents, `${'hay '.repeat(7998)}needle`)).toEqual([1]);
  });

  it.each(['', '  ', 'the of', '?!', 'zebra', 'constructor', '斑马'])('finds nothing for %j', (query) => {
    expect(buildIndex([skill('ledger', 'The book of accounts')]).rank(query, { limit: 5 })).toEqual({
      hits: [],
      total: 0,
    });
  });

  it('finds nothing in an empty catalog', () => {
    expect(order([], 'anything 天气')).toEqual([]);
  });
});

describe('Chinese queries', () => {
  const documents = [
    skill('x1', 'Weather forecast for a city'),
    skill('x2', '查询城市天气预报'),
    skill('x3', 'Pays an invoice'),
  ];

  it('find a Chinese skill by its words and an English one by their meaning', () => {
    expect(order(documents, '天气预报').toSorted()).toEqual([0, 1]);
  });

  it('may be in traditional characters', () => {
    expect(order(documents, '發票')).toEqual([2]);
  });

  it('put the only Chinese skill above an English one that shares a word in passing', () => {
    const others = Array.from({ length: 50 }, (_, number) => skill(`other-${number}`, 'Pays an invoice'));
    expect(order([skill('x1', 'Maps a city'), skill('x2', '查询城市天气'), ...others], '城市天气')).toEqual([1, 0]);
  });
});

describe('a query that is a name', () => {
  const rival = skill('release-check-release-check', 'release check '.repeat(20), 'release check');

  it.each(['release-check', 'Release Check', ' RELEASE  CHECK '])('puts that skill first for %j', (query) => {
    expect(order([rival, skill('release-check', 'Other words')], query)).toEqual([1, 0]);
  });

  it.each(['a', 'how-to', '我的', 'straße', 'οδος'])('finds %j in capitals', (name) => {
    expect(order([rival, skill(name)], name.toUpperCase().replaceAll('-', ' '))).toEqual([1]);
  });

  it('puts every skill of that name first', () => {
    expect(order([skill('release-check'), rival, skill('release-check')], 'release check')).toEqual([0, 2, 1]);
  });

  it('does not bring back a rejected skill', () => {
    expect(buildIndex([skill('a')]).rank('a', { limit: 5, accept: () => false })).toEqual({ hits: [], total: 0 });
  });
});

describe('narrowing and cutting', () => {
  const settings = { seed: 20_240_611, numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
  const word = fc.constantFrom('test', 'testing', 'city', 'weather', 'the', '天气', '天气预报', '城市');
  const text = fc.array(word, { maxLength: 4 }).map((words) => words.join(' '));
  const catalog = fc.array(fc.record({ name: word, description: text, body: text, visible: fc.boolean() }), {
    maxLength: 40,
    size: 'max',
  });

  it('breaks ties by document number', () => {
    const twins = Array.from({ length: 50 }, () => skill('twin', 'same words'));
    expect(order(twins, 'words')).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  it('gives the head of the full ranking, less the rejected documents', () => {
    fc.assert(
      fc.property(catalog, text, fc.nat(6), (documents, query, limit) => {
        const index = buildIndex(documents);
        const accept = (document: number) => documents[document]!.visible;
        const all = index.rank(query, { limit: Infinity }).hits.filter((hit) => accept(hit.document));
        expect(index.rank(query, { limit, accept })).toEqual({ hits: all.slice(0, limit), total: all.length });
      }),
      settings,
    );
  });

  it('matches the same documents as if the rejected ones did not exist', () => {
    fc.assert(
      fc.property(catalog, text, (documents, query) => {
        const matches = (pool: typeof documents) =>
          buildIndex(pool)
            .rank(query, { limit: Infinity, accept: (document) => pool[document]!.visible })
            .hits.map((hit) => documents.indexOf(pool[hit.document]!))
            .sort();
        expect(matches(documents)).toEqual(matches(documents.filter(({ visible }) => visible)));
      }),
      settings,
    );
  });
});
