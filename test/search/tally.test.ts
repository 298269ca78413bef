import fc from 'fast-check';
import { expect, test } from 'vitest';
import { postingsOf, STEPS_IN_A_POINT } from '../../src/search/postings.js';
import { Tally } from '../../src/search/tally.js';
import { RUNS } from '../support/properties.js';

const weight = fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 3000 }), fc.integer({ min: 30_000, max: 65_535 }));
const termsAmong = (size: number) =>
  fc.array(
    fc.record({ weights: fc.array(weight, { minLength: size, maxLength: size }), factor: fc.constantFrom(1, 0.25, 2) }),
    { maxLength: 80, size: 'max' },
  );

function termWith(all: number[]) {
  const documents = [...all.keys()].filter((document) => all[document]! > 0);
  const weights = Uint16Array.from(documents, (document) => all[document]!);
  const fields = new Uint8Array(documents.length).fill(1);
  return postingsOf({ documents, weights, fields }, all.length);
}

test('each document gets the sum of its own weights, however heavy its neighbours are', () => {
  const cases = fc.integer({ min: 1, max: 11 }).chain((size) => fc.tuple(fc.constant(size), termsAmong(size)));
  fc.assert(
    fc.property(cases, ([size, terms]) => {
      const tally = new Tally(size);
      for (const { weights, factor } of terms) tally.add(termWith(weights), factor);
      const sumFor = (document: number) =>
        terms.reduce((sum, { weights, factor }) => sum + (factor * weights[document]!) / STEPS_IN_A_POINT, 0);
      expect([...tally.scores()]).toEqual(Array.from({ length: size }, (_, document) => sumFor(document)));
    }),
    RUNS,
  );
});
