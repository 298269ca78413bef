import PQueue from 'p-queue';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startInTurn, takeTurn, URGENT, whenInTheWay, workInTurn } from '../../src/git/queues.js';

const { signal } = new AbortController();

function useFakeTimers() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
}

test('what a caller waits for starts before the background, and a failed start holds up none', async () => {
  const order = [];
  const failing = startInTurn({ signal }, () => JSON.parse(''));
  const starts = ['poll', 'scan', 'read'].map((name) =>
    startInTurn({ signal, priority: name === 'read' ? URGENT : 0 }, () => order.push(name)),
  );
  await expect(failing).rejects.toThrow(SyntaxError);
  await Promise.all(starts);
  expect(order).toEqual(['read', 'poll', 'scan']);
});

test('a wait ends when its source closes', async () => {
  const [queue, source] = [new PQueue({ concurrency: 1 }), new AbortController()];
  await takeTurn(queue, { signal });
  const waiting = takeTurn(queue, source);
  source.abort();
  await expect(waiting).rejects.toMatchObject({ code: 'unavailable' });
  expect(queue.size).toBe(0);
});

test('a holder gives way only when it is idle and another waits', async () => {
  useFakeTimers();
  const queue = new PQueue({ concurrency: 1 });
  const giveWay = vi.fn(await takeTurn(queue, { signal }));
  const timer = whenInTheWay(queue, 100, giveWay);
  await vi.advanceTimersByTimeAsync(1050);
  const next = takeTurn(queue, { signal });
  timer.refresh();
  await vi.advanceTimersByTimeAsync(99);
  expect(giveWay).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  await next;
});

test('work that never ends delays the next for its turn only', async () => {
  useFakeTimers();
  for (let count = 0; count < 3; count++) void workInTurn({ signal }, () => new Promise(() => undefined), 100);
  const next = vi.fn(async () => undefined);
  void workInTurn({ signal }, next);
  await vi.advanceTimersByTimeAsync(99);
  expect(next).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(next).toHaveBeenCalled();
});
