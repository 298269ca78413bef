import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildSegment } from '../../../src/search/index/build.js';
import { Corpus } from '../../../src/search/index/corpus.js';
import { mergeSegments, nextMerge } from '../../../src/search/index/merge.js';
import { rank } from '../../../src/search/query/ranking.js';
import { bytesOfSegment, sizeOf, type Segment } from '../../../src/search/index/segment.js';
import { RUNS } from '../../support/properties.js';
import { corpusOf, search, skill } from '../support.js';

const word = fc.constantFrom(
  'test',
  'testing',
  'tesitng',
  'city',
  'weather',
  'weath',
  'leather',
  'the',
  '天气',
  '天气预报',
  '城市',
);
const text = fc.array(word, { maxLength: 4 }).map((words) => words.join(' '));
const texts = fc.array(text, { maxLength: 2 });
const document = fc.record({
  name: word,
  description: text,
  hints: texts,
  examples: texts,
  body: text,
  isVisible: fc.boolean(),
});
const batches = fc.array(fc.array(document, { minLength: 1, maxLength: 6 }), { maxLength: 5 });

test('an answer shows neither the hidden documents nor how the rest came to be indexed', async () => {
  await fc.assert(
    fc.asyncProperty(batches, text, texts, async (groups, query, context) => {
      const answer = (corpus: Corpus) => rank(corpus, query, { limit: 5, context });
      const visible = groups.flat().filter(({ isVisible }) => isVisible);
      const expected = await answer(corpusOf(visible));

      const parts = groups.map((group) => ({
        segment: buildSegment(group),
        documents: [...group.keys()].filter((at) => group[at]!.isVisible),
      }));
      const places = parts.flatMap(({ segment, documents }) => documents.map((document) => ({ segment, document })));
      expect(await answer(new Corpus(places))).toEqual(expected);
      const segment = mergeSegments(parts);
      expect(await answer(new Corpus(visible.map((_, document) => ({ segment, document }))))).toEqual(expected);
    }),
    RUNS,
  );
});

test('a limit and a least confidence give the head of the full ranking, and each result says why it is there', async () => {
  const minConfidence = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
  await fc.assert(
    fc.asyncProperty(
      batches,
      text,
      texts,
      fc.integer({ min: 1, max: 6 }),
      minConfidence,
      async (groups, query, context, limit, minConfidence) => {
        const { hits } = await search(groups.flat(), query, { limit: Infinity, context });
        const kept = hits.filter(({ confidence }) => confidence >= minConfidence);
        expect(kept).toEqual(hits.slice(0, kept.length));
        expect(await search(groups.flat(), query, { limit, minConfidence, context })).toEqual({
          hits: kept.slice(0, limit),
          total: kept.length,
          isMiss: hits.every(({ confidence }) => confidence < 0.5),
        });
        for (const { matched, reason } of hits) expect(matched.length > 0 || reason !== undefined).toBe(true);
      },
    ),
    RUNS,
  );
});

test('a merge keeps nothing of the documents that it drops', () => {
  const kept = skill('ledger', 'Keeps accounts');
  const merged = mergeSegments([{ segment: buildSegment([skill('secret', 'Other words'), kept]), documents: [1] }]);
  expect(merged).toEqual(buildSegment([kept]));
});

test('a long run of small changes leaves few segments', () => {
  const inUse = new Map<Segment, { size: number }>();
  for (let change = 0; change < 600; change++) {
    inUse.set(buildSegment([skill(`skill-${change}`, `word${change}`)]), { size: 1 });
    for (let chosen; (chosen = nextMerge(inUse));) {
      const merged = mergeSegments(chosen.map((segment) => ({ segment, documents: [...segment.holdsCjk.keys()] })));
      for (const segment of chosen) inUse.delete(segment);
      inUse.set(merged, { size: sizeOf(merged) });
    }
    expect(inUse.size).toBeLessThan(30);
  }
  const [largest] = [...inUse.keys()].sort((a, b) => bytesOfSegment(b) - bytesOfSegment(a));
  expect(nextMerge(new Map([[largest!, { size: sizeOf(largest!) / 2 }]]))).toEqual([largest]);
});
