import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forEachHolder, forEachPosting, postingsOf, STEPS_IN_A_POINT } from '../../src/search/postings.js';
import { RUNS } from '../support/properties.js';

const SIZE = 20_000;

/** Rare terms share a block, long ones get their own, and common ones are also spread by document. */
const term = fc.record({
  count: fc.constantFrom(0, 1, 2, 3, 100, 4096, 4097, 5000),
  first: fc.nat(3),
  weight: fc.integer({ min: 1, max: 65_535 }),
});

function holdersOf({ count, first, weight }) {
  const documents = Array.from({ length: count }, (_, at) => first + 3 * at);
  const weights = Uint16Array.from(documents, (document) => 1 + ((weight + document) % 65_535));
  return { documents, weights, fields: Uint8Array.from(documents, (document) => 1 + (document % 31)) };
}

function told(tell) {
  const lines: string[] = [];
  tell((...values) => lines.push(values.join()));
  return lines.join(' ');
}

test('each term gives back its own holders, whichever terms were stored beside it', () => {
  const asked = fc.array(fc.oneof(fc.nat(12), fc.nat(SIZE - 1)), { maxLength: 20 });
  fc.assert(
    fc.property(fc.array(term, { maxLength: 4 }), asked, (terms, some) => {
      const stored = terms.map(holdersOf).map((holders) => ({ ...holders, postings: postingsOf(holders, SIZE) }));
      for (const { documents, weights, fields, postings } of stored) {
        const line = (which, at) => (at < 0 ? [] : [[which, fields[at], weights[at] / STEPS_IN_A_POINT].join()]);
        expect(told((visit) => forEachPosting(postings, visit))).toBe(documents.flatMap(line).join(' '));
        expect(told((visit) => forEachHolder(some, postings, visit))).toBe(
          some.flatMap((document, number) => line(number, documents.indexOf(document))).join(' '),
        );
      }
    }),
    RUNS,
  );
});
