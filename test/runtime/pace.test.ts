import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortPaced } from '../../src/runtime/pace.js';
import { RUNS } from '../support/properties.js';

test('a paced sort gives the order of a plain one, equal items included, and leaves its input alone', async () => {
  const byRank = (a, b) => a.rank - b.rank;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(40), { maxLength: 2100, size: 'max' }), async (ranks) => {
      const items = Object.freeze(ranks.map((rank, at) => ({ rank, at })));
      const places = (sorted) => sorted.map(({ at }) => at).join();
      expect(places(await sortPaced(items, byRank))).toBe(places(items.toSorted(byRank)));
    }),
    RUNS,
  );
});
