import { once } from 'node:events';
import { Readable } from 'node:stream';
import { CatalogError } from '../contract/errors.js';
import { within } from '../runtime/deadline.js';
import { killGroup, type Git } from './process.js';
import { STREAMS, takeTurn, URGENT, whenInTheWay } from './queues.js';

const MAX_OPEN = 512;
const MAX_OPEN_OF_ONE_BLOB = 128;
const MAX_FIRST_WAIT_MS = 10_000;
const MAX_STALL_MS = 500;

/** Both ends are included. */
type Range = { start: number; end: number };

const busy = () => new CatalogError('unavailable', 'Too much is being read from git at once. Try again.');

/** How many streams are open, by blob. */
const open = new Map<string, number>();
let openInAll = 0;

function count(id: string, change: number): void {
  const ofBlob = (open.get(id) ?? 0) + change;
  if (ofBlob > 0) open.set(id, ofBlob);
  else open.delete(id);
  openInAll += change;
}

/** The blob with the fewest streams goes first, so that a crowd on one file holds up no other. */
async function waitForTurn({ signal }: Git, id: string, maxWaitMs?: number): Promise<() => void> {
  const turn = takeTurn(STREAMS, { signal, priority: -(open.get(id) ?? 0) });
  const endTurn = await (maxWaitMs === undefined ? turn : within(maxWaitMs, turn));
  if (endTurn) return endTurn;
  turn.then((end) => end()).catch(() => undefined);
  throw busy();
}

/** One run of git, which gives the range to its end, unless the reader stalls while others wait. */
async function* run(git: Git, id: string, { start, end }: Range, maxWaitMs?: number): AsyncGenerator<Buffer> {
  const endTurn = await waitForTurn(git, id, maxWaitMs);
  const child = await git.startInTurn(['cat-file', 'blob', id], URGENT).catch((error: unknown) => {
    endTurn();
    throw error;
  });
  let isWithReader = false;
  const stalled = whenInTheWay(STREAMS, MAX_STALL_MS, () => isWithReader && stop());
  const stop = () => {
    clearInterval(stalled);
    killGroup(child);
    child.stdout.destroy();
    endTurn();
  };
  try {
    child.stderr.resume();
    let position = 0;
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      const part = chunk.subarray(Math.max(0, start - position), end + 1 - position);
      position += chunk.length;
      if (part.length === 0) continue;
      stalled.refresh();
      isWithReader = true;
      yield part;
      isWithReader = false;
      if (position > end || child.stdout.destroyed) return;
    }
  } finally {
    stop();
  }
}

/** A reader that stalls may lose its process to another. When it reads on, a new one skips to where it was. */
async function* chunksOf(git: Git, id: string, { start, end }: Range, lost: () => Error): AsyncGenerator<Buffer> {
  for (let next = start; next <= end;) {
    const first = next;
    for await (const part of run(git, id, { start: first, end }, first === start ? MAX_FIRST_WAIT_MS : undefined)) {
      next += part.length;
      yield part;
    }
    if (next === first) throw lost();
  }
}

/** Streams part of a blob. It resolves when the first bytes are at hand, so that a lost blob is known before an answer begins. */
export async function streamBlob(git: Git, id: string, range: Range, lost: () => Error): Promise<Readable> {
  if (openInAll >= MAX_OPEN || (open.get(id) ?? 0) >= MAX_OPEN_OF_ONE_BLOB) throw busy();
  count(id, 1);
  const stream = Readable.from(chunksOf(git, id, range, lost), { objectMode: false });
  // A failure may come before the caller listens, and is then found on the stream itself.
  stream.on('close', () => count(id, -1)).on('error', () => undefined);
  await once(stream, 'readable');
  return stream;
}
