import { expect, test } from 'vitest';
import { ByteCache, countsFor } from '../../src/runtime/byte-cache.js';

const roomForTwo = () => new ByteCache<string, object>(countsFor('test'), 25_000, () => 10_000);

test('the value that was used longest ago makes room', () => {
  const cache = roomForTwo();
  for (const key of ['hot', 'cold', 'hot', 'new']) cache.get(key, () => ({ key }));
  expect(['cold', 'hot', 'new'].map((key) => cache.find(key))).toEqual([undefined, { key: 'hot' }, { key: 'new' }]);
});

test('callers that miss together share one load, and those who join it count as hits', async () => {
  const cache = roomForTwo();
  const [first, second] = await Promise.all([1, 2].map((number) => cache.get('key', async () => ({ number }))));
  expect(second).toBe(first);
  expect(cache.counts).toMatchObject({ hits: 1, misses: 1 });
});
