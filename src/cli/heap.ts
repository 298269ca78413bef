import { availableParallelism } from 'node:os';
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** The room for new objects doubles, so it ends at 8 MB, and twice that is held. V8 would go on to twice as much. */
const ENOUGH_YOUNG_BYTES = 6_000_000;

/** V8 shrinks that room whenever the server is idle. If it could not grow back, a search would take twice as long. */
function steerYoungSpace(): void {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')!;
  const isEnough = young.space_used_size + young.space_available_size > ENOUGH_YOUNG_BYTES;
  setFlagsFromString(`--semi-space-growth-factor=${isEnough ? 1 : 2}`);
}

/** On a machine with memory to spare, V8 trades a great deal of it for a little speed. These flags are read as it runs. */
export function keepHeapSmall(): void {
  // The heap would reach four times what is in use before it is collected.
  setFlagsFromString('--heap-growing-percent=10');
  // Four marking threads on one core would leave requests a fifth of it. From Node 24 on, doing without them is worse.
  if (availableParallelism() === 1 && parseInt(process.versions.node) < 24)
    setFlagsFromString('--no-concurrent-marking');
  // A small buffer that is kept holds on to the whole pool that it was cut from, which is 64 KiB in Node 26.
  Buffer.poolSize = 8192;
  steerYoungSpace();
  new PerformanceObserver(steerYoungSpace).observe({ entryTypes: ['gc'] });
  // Each thread sets the factor back at some moment of its start, and the next collection may double the room.
  process.on('worker', (worker) => {
    const timer = setInterval(steerYoungSpace, 1).unref();
    worker.once('online', () => clearInterval(timer)).once('exit', () => clearInterval(timer));
  });
}
