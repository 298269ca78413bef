import { createHash } from 'node:crypto';
import { mkdir, open } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import type { Activation, Resource } from '../../contract/api.js';
import { revisionOf } from '../../contract/content.js';
import { CatalogError } from '../../contract/errors.js';
import { SKILL_FILE } from '../../contract/names.js';
import type { Pin } from '../../contract/reader.js';
import { checkSafe, type Copy, type Destination } from './copy.js';
import { errnoOf } from './file-system.js';

/** The activation gives every size but that of SKILL.md, which the service limits to 1 MiB. */
export const MAX_SKILL_FILE_BYTES = 2 ** 20;

// How a disk says that it cannot hold a name.
const BAD_NAME = ['ENAMETOOLONG', 'EILSEQ', 'EINVAL'];

export type SaveFile = (path: string, content: Readable) => Promise<void>;

/** Where skills come from: a service, or a catalog in this process. */
export interface Origin {
  /** A skill's activation, for the sake of its list of files. */
  manifest(name: string, pin: Pin): Promise<Activation>;
  /** Hands each file of that version to `save`, SKILL.md too. `scratch` is a path for a file of its own. */
  readFiles(name: string, manifest: Activation, save: SaveFile, scratch: string): Promise<void>;
}

type Expected = Pick<Resource, 'path' | 'size' | 'executable'> & Partial<Pick<Resource, 'digest'>>;

export const damaged = (why: string, cause?: unknown): CatalogError =>
  new CatalogError('unavailable', `The download is damaged: ${why}.`, { cause });
const collision = (path: string) =>
  new CatalogError('invalid_path', `${JSON.stringify(path)} collides with another of the skill’s names on this disk.`);

function expectedFiles({ resources }: Activation): Map<string, Expected> {
  const files = new Map<string, Expected>();
  for (const file of [{ path: SKILL_FILE, size: MAX_SKILL_FILE_BYTES, executable: false }, ...resources]) {
    checkSafe(file.path);
    if (files.has(file.path)) throw collision(file.path);
    files.set(file.path, file);
  }
  return files;
}

/** A folder that is written once. Nothing is ever overwritten, so the disk itself tells which names collide on it. */
class NewFolder {
  readonly #made = new Set(['.']);

  constructor(
    private readonly root: string,
    private readonly place: Destination,
  ) {}

  /** Resolves to the file's digest. */
  async add({ path, size, executable, digest: expected }: Expected, content: Readable): Promise<string> {
    const mismatch = () => damaged(`${JSON.stringify(path)} does not match its digest`);
    const hash = createHash('sha256');
    const file = await this.#create(path, executable ? 0o777 : 0o666);
    try {
      for await (const chunk of content as AsyncIterable<Buffer>) {
        if ((size -= chunk.length) < 0) throw mismatch();
        hash.update(chunk);
        await file.appendFile(chunk);
      }
    } finally {
      await file.close();
    }
    const digest = hash.digest('hex');
    if (expected !== undefined && expected !== `sha256:${digest}`) throw mismatch();
    return digest;
  }

  async #create(path: string, mode: number) {
    const located = this.place.locate(path);
    try {
      await this.#makeFolder(posix.dirname(located));
      return await open(join(this.root, located), 'wx', mode);
    } catch (cause) {
      if (errnoOf(cause) === 'EEXIST') throw collision(path);
      if (!BAD_NAME.includes(errnoOf(cause) ?? '')) throw cause;
      const message = `${JSON.stringify(located)} is too long a name for this disk, or one that it forbids.`;
      throw new CatalogError('invalid_path', message, { cause });
    }
  }

  async #makeFolder(path: string): Promise<void> {
    if (this.#made.has(path)) return;
    await this.#makeFolder(posix.dirname(path));
    await mkdir(join(this.root, path));
    this.#made.add(path);
  }
}

/**
 * Makes the new folder `into`, and writes a version to its place in it. Each file is checked against its digest, and
 * the whole against the revision. A path from the origin is only ever a key into the list of files.
 */
export async function writeSkill(
  origin: Origin,
  name: string,
  manifest: Activation,
  place: Destination,
  into: string,
): Promise<Copy> {
  const expected = expectedFiles(manifest);
  const folder = new NewFolder(into, place);
  const written = new Map<string, string>();
  const save: SaveFile = async (path, content) => {
    const file = expected.get(path);
    if (!file) throw damaged(`${JSON.stringify(path)} is not on its list of files`);
    written.set(path, await folder.add(file, content));
  };
  await mkdir(into, { recursive: true });
  await origin.readFiles(name, manifest, save, `${into}.part`);

  const missing = [...expected.keys()].find((path) => !written.has(path));
  if (missing !== undefined) throw damaged(`${JSON.stringify(missing)} is missing`);
  const files = [...written].map(([path, digest]) => ({ path, digest }));
  if (revisionOf(files) !== manifest.revision) throw damaged('its files do not match the digest of its revision');
  return place.copyOf(files);
}
