import { Readable } from 'node:stream';
import { Zip, ZipPassThrough } from 'fflate';
import { SMALL_FILE_BYTES } from '../../skill/files/digest.js';
import type { LoadedSkill } from '../../skill/files/load.js';
import { pace } from '../../runtime/pace.js';
import type { VersionCache } from '../cache.js';

// Zip times have no zone, and fflate writes local time, so a local date gives the same bytes everywhere.
const FIXED_DATE = new Date(1980, 0, 1, 12);
const UNIX = 3;
// The flag by which a zip entry says that its sizes follow its data.
const SIZES_FOLLOW = 0b1000;
const [PLAIN_MODE, EXECUTABLE_MODE] = [0o100644, 0o100755];

/**
 * fflate sets `SIZES_FOLLOW` only in an entry's local header, and the `skills` installer refuses an archive whose
 * two headers differ. An entry's own `flag` goes into both, but counts from the header's second bit.
 */
const asEntryFlag = (headerFlag: number) => headerFlag >> 1;

export function totalBytes({ files }: LoadedSkill): number {
  return [...files.values()].reduce((sum, { size }) => sum + size, 0);
}

async function* zipChunks({ files }: LoadedSkill, cache: VersionCache): AsyncGenerator<Uint8Array> {
  const written: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    if (chunk.length > 0) written.push(chunk);
  });
  for (const file of files.values()) {
    await pace();
    const entry = new ZipPassThrough(file.path);
    Object.assign(entry, {
      mtime: FIXED_DATE,
      os: UNIX,
      flag: asEntryFlag(SIZES_FOLLOW),
      attrs: (file.isExecutable ? EXECUTABLE_MODE : PLAIN_MODE) << 16,
    });
    zip.add(entry);
    const content = await cache.read(file);
    for await (const chunk of (Buffer.isBuffer(content) ? [content] : content) as AsyncIterable<Buffer>) {
      entry.push(chunk);
      yield* written.splice(0);
    }
    entry.push(new Uint8Array(0), true);
  }
  zip.end();
  yield* written;
}

/** A small archive is finished before it is handed out, so that a fault becomes an error and not a cut download. */
export async function archiveOf(skill: LoadedSkill, cache: VersionCache): Promise<Buffer | Readable> {
  const chunks = zipChunks(skill, cache);
  if (totalBytes(skill) > SMALL_FILE_BYTES) return Readable.from(chunks, { objectMode: false });
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return Buffer.concat(parts);
}
