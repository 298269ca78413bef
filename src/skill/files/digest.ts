import { createHash, hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isProgram } from '../../contract/content.js';
import { KIB } from '../limits.js';
import type { TreeFile } from '../tree.js';

/** Up to this size a file is read in one piece and may be kept in memory; beyond it, only streamed. */
export const SMALL_FILE_BYTES = 256 * KIB;

const SAMPLE_BYTES = 512;
/** About 15 MB, and room for the files of 20,000 usual skills. */
const MAX_DIGESTS = 50_000;

/** What one pass over a file tells. */
export interface FileFacts {
  /** SHA-256, in hex. */
  digest: string;
  hasShebang: boolean;
  /** Told by the content, because modes are no part of a revision. */
  isExecutable: boolean;
  /** No NUL byte near the start, which is how git tells text from binary. */
  looksLikeText: boolean;
  isLfsPointer: boolean;
}

function factsFrom(digest: string, firstBytes: Buffer): FileFacts {
  const sample = firstBytes.toString('latin1', 0, SAMPLE_BYTES);
  return {
    digest,
    hasShebang: sample.startsWith('#!'),
    isExecutable: isProgram(firstBytes),
    looksLikeText: !sample.includes('\0'),
    isLfsPointer: sample.startsWith('version https://git-lfs.github.com/spec/'),
  };
}

export function sha256(bytes: Buffer | string): string {
  return hash('sha256', bytes);
}

export function factsOf(bytes: Buffer): FileFacts {
  return factsFrom(sha256(bytes), bytes);
}

async function streamFacts(file: TreeFile): Promise<FileFacts> {
  const running = createHash('sha256');
  let firstBytes = Buffer.alloc(0);
  for await (const chunk of (await file.stream()) as AsyncIterable<Buffer>) {
    if (firstBytes.length < SAMPLE_BYTES) firstBytes = Buffer.concat([firstBytes, chunk]);
    running.update(chunk);
  }
  return factsFrom(running.digest('hex'), firstBytes);
}

/** Hashes each version of a file once, however many skills, or versions of a skill, hold it. */
export class Digests {
  // Bounded by size and not by count, since a count is allocated at once.
  readonly #byStamp = new LRUCache<string, FileFacts>({ maxSize: MAX_DIGESTS, sizeCalculation: () => 1 });

  async of(file: TreeFile): Promise<FileFacts> {
    const known = this.#byStamp.get(file.stamp);
    if (known) return known;
    // A walk through old versions must not download each. Until it is here, the file counts as plain binary data.
    if (file.remoteDigest) return factsFrom(file.remoteDigest, Buffer.alloc(1));
    const facts = file.size <= SMALL_FILE_BYTES ? factsOf(await file.read()) : await streamFacts(file);
    if (file.settled) this.#byStamp.set(file.stamp, facts);
    return facts;
  }

  forget(file: TreeFile): void {
    this.#byStamp.delete(file.stamp);
  }
}
