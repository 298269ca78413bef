import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIELDS, IN } from '../../../src/search/index/fields.js';
import { fieldsIn, weigh } from '../../../src/search/index/postings.js';
import { RUNS } from '../../support/properties.js';

test('a term gives the fields of exactly the documents that hold it, whether it is rare or common', () => {
  const property = fc.property(fc.uniqueArray(fc.nat(60), { minLength: 1, maxLength: 60, size: 'max' }), (held) => {
    const documents = held.toSorted((a, b) => a - b);
    const inName = documents.map(() => 1 << FIELDS.find(({ field }) => field === 'name').shift);
    const postings = weigh(documents, inName, 100, () => 1);
    for (let document = 0; document < 70; document++)
      expect(fieldsIn(postings, document)).toBe(held.includes(document) ? IN.name : 0);
  });
  fc.assert(property, RUNS);
});
