import { setFlagsFromString } from 'node:v8';

/** On a machine with memory to spare, V8 trades a great deal of it for a little speed. These flags are read as it runs. */
export function keepHeapSmall(): void {
  // The heap would reach four times what is in use before it is collected.
  setFlagsFromString('--heap-growing-percent=15');
  // The space for new objects would double until it takes 32 MB. Each thread that starts sets this back.
  const stopDoubling = () => setFlagsFromString('--semi-space-growth-factor=1');
  stopDoubling();
  process.on('worker', (worker) => worker.once('online', stopDoubling));
}
