import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forEachPair, pack } from '../../src/search/packed-numbers.js';
import { RUNS } from '../support/properties.js';

test('any pairs of 32-bit numbers come back as they were packed', () => {
  const number = fc.oneof(fc.nat(300), fc.integer({ min: 0, max: 2 ** 32 - 1 }));
  fc.assert(
    fc.property(fc.array(fc.tuple(number, number)), (pairs) => {
      const unpacked = [];
      forEachPair(pack(pairs.flat()), (...pair) => unpacked.push(pair));
      expect(unpacked).toEqual(pairs);
    }),
    RUNS,
  );
});
