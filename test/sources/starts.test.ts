import { spawn } from 'node:child_process';
import { expect, it } from 'vitest';
import { startForCaller, startInBackground } from '../../src/sources/git/starts.js';

const noting = (order, name) => () => {
  order.push(name);
  return spawn('git', ['--version']);
};

it('starts a caller’s process ahead of the fetches that wait, which then go on in their order', async () => {
  const order = [];
  const fetches = ['first', 'second', 'third'].map((name) => startInBackground(noting(order, name)));
  await fetches[0];
  await Promise.all([startForCaller(noting(order, 'caller')), ...fetches]);
  expect(order).toEqual(['first', 'caller', 'second', 'third']);
});

it.each([
  ['a caller', startForCaller],
  ['the background', startInBackground],
])('goes on after a start for %s has failed', async (_, start) => {
  const failed = start(() => spawn('git', ['\0']));
  const next = start(() => spawn('git', ['--version']));
  await expect(failed).rejects.toThrow('null bytes');
  expect((await next).pid).toBeGreaterThan(0);
});
