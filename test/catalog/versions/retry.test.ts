import { expect, test } from 'vitest';
import { outOfReach } from '../../../src/catalog/errors.js';
import { Outdated, retryOnChange } from '../../../src/catalog/versions/retry.js';

test('a skill that never stops changing gets five attempts, however many loops are around the read', async () => {
  let attempts = 0;
  const read = async () => {
    attempts++;
    throw outOfReach('a', undefined, Outdated);
  };
  await expect(retryOnChange(() => retryOnChange(read))).rejects.toMatchObject({ code: 'unavailable' });
  expect(attempts).toBe(5);
});
