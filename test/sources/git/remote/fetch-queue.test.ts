import { expect, test } from 'vitest';
import { FETCHES } from '../../../../src/git/queues.js';
import { FetchQueue } from '../../../../src/sources/git/remote/fetch-queue.js';

test('an awaited fetch goes first, and then hosts take turns', async () => {
  const order = [];
  FETCHES.pause();
  const fetches = ['crowd', 'crowd', 'crowd', 'other', 'other', 'awaited'].map((host) =>
    new FetchQueue(host, new AbortController().signal, () => host === 'awaited').add(async () => order.push(host)),
  );
  FETCHES.start();
  await Promise.all(fetches);
  expect(order).toEqual(['awaited', 'crowd', 'other', 'crowd', 'other', 'crowd']);
});
