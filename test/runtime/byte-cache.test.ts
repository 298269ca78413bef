import { expect, test } from 'vitest';
import { ByteCache, countsFor } from '../../src/runtime/byte-cache.js';

const roomForTwo = () => new ByteCache<string, object>(countsFor('test'), 75_000, () => 10_000);

test('one pass over many keys flushes nothing, and a key that is asked again gets in', () => {
  const cache = roomForTwo();
  for (const key of ['hot', 'warm', 'a', 'b', 'c']) cache.get(key, () => ({ key }));
  expect(['warm', 'hot', 'c'].map((key) => cache.find(key))).toEqual([{ key: 'warm' }, { key: 'hot' }, undefined]);
  cache.get('c', () => ({ key: 'c' }));
  expect(['warm', 'hot', 'c'].map((key) => cache.find(key))).toEqual([{ key: 'warm' }, { key: 'hot' }, { key: 'c' }]);
});

test('callers that miss together share one load, and those who join it count as hits', async () => {
  const cache = roomForTwo();
  const [first, second] = await Promise.all([1, 2].map((number) => cache.get('key', async () => ({ number }))));
  expect(second).toBe(first);
  expect(cache.counts).toMatchObject({ hits: 1, misses: 1 });
});
