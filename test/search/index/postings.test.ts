import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placeIn } from '../../../src/search/index/postings.js';
import { RUNS } from '../../support/properties.js';

test('a document is found among a term’s wherever it stands, however they are spread', () => {
  const numbers = fc.uniqueArray(fc.oneof(fc.nat(30), fc.nat(5000)), { maxLength: 200, size: 'max' });
  const property = fc.property(numbers, (held) => {
    const documents = Uint32Array.from(held).sort();
    for (const wanted of [0, ...held, ...held.map((each) => each + 1)])
      expect(placeIn({ documents }, wanted)).toBe(documents.indexOf(wanted));
  });
  fc.assert(property, RUNS);
});
