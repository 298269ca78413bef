import { once } from 'node:events';
import { Readable } from 'node:stream';
import type { ByteRange } from '../../skill/tree.js';
import { STREAMS } from './bounds.js';
import { killGroup, type Git } from './git-process.js';
import { busy } from './places.js';

const MAX_OPEN = 512;
const MAX_OPEN_OF_ONE_BLOB = 128;
const MAX_FIRST_WAIT_MS = 10_000;

/** How many streams are open, by blob. */
const open = new Map<string, number>();
let openInAll = 0;

function count(id: string, change: number): void {
  const ofBlob = (open.get(id) ?? 0) + change;
  if (ofBlob > 0) open.set(id, ofBlob);
  else open.delete(id);
  openInAll += change;
}

/** One run of git, which gives the range to its end, or for as long as the reader keeps its place. */
async function* run(git: Git, id: string, { start, end }: ByteRange, maxWaitMs?: number): AsyncGenerator<Buffer> {
  let stop = (): void => undefined;
  const place = await STREAMS.take({ group: id, signal: git.signal, maxWaitMs, onLost: () => stop() });
  try {
    const child = await git.startReader(['blob', id]);
    stop = () => {
      killGroup(child);
      child.stdout.destroy();
    };
    child.stderr.resume();
    let position = 0;
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      const part = chunk.subarray(Math.max(0, start - position), end + 1 - position);
      position += chunk.length;
      if (part.length === 0) continue;
      place.rest();
      yield part;
      place.work();
      if (position > end || child.stdout.destroyed) return;
    }
  } finally {
    stop();
    place.leave();
  }
}

/** A reader that stalls may lose its process to another. When it reads on, a new one skips to where it was. */
async function* chunksOf(git: Git, id: string, { start, end }: ByteRange, lost: () => Error): AsyncGenerator<Buffer> {
  for (let next = start; next <= end;) {
    const first = next;
    for await (const part of run(git, id, { start: first, end }, first === start ? MAX_FIRST_WAIT_MS : undefined)) {
      next += part.length;
      yield part;
    }
    if (next === first) throw lost();
  }
}

/** Resolves when the first bytes are at hand, so that a lost blob is known before an answer begins. */
export async function streamBlob(git: Git, id: string, range: ByteRange, lost: () => Error): Promise<Readable> {
  if (openInAll >= MAX_OPEN || (open.get(id) ?? 0) >= MAX_OPEN_OF_ONE_BLOB) throw busy();
  count(id, 1);
  const stream = Readable.from(chunksOf(git, id, range, lost), { objectMode: false });
  // A failure may come before the caller listens, and is then found on the stream itself.
  stream.on('close', () => count(id, -1)).on('error', () => undefined);
  await once(stream, 'readable');
  return stream;
}
