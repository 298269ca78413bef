import { hash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { recognize } from '../client/disk/compare.js';
import { Destination, type Copy } from '../client/disk/copy.js';
import { Disk } from '../client/disk/disk.js';
import { realPathOf } from '../client/disk/file-system.js';
import type { Workspace } from '../client/disk/workspace.js';
import { nameSchema, sha256Schema } from '../contract/requests.js';
import { pathSchema, readLock } from './lock.js';

// Inside the folder of skills, because that may be a disk of its own, and a rename cannot cross disks.
export const WORK_FOLDER = '.skill-catalog-pull';
const LOCK_NAME = /\.(?:json|lock)$/;
const LOCK_START_BYTES = 256;

/** A copy that pull wrote, or found to be the wanted one. */
export interface RecordedCopy extends Copy {
  name: string;
  revision: string;
}

const copySchema = z.object({
  name: nameSchema,
  revision: sha256Schema,
  folder: pathSchema,
  files: z.array(z.tuple([pathSchema, z.string()])).transform((files) => new Map(files)),
});
const recordSchema = z.object({
  lockFile: z.string(),
  fingerprint: z.string().optional(),
  copies: z.array(copySchema),
});

type PullRecord = Omit<z.output<typeof recordSchema>, 'copies'> & { copies: readonly RecordedCopy[] };

const idOf = (text: string) => hash('sha256', text);
const textOf = (record: PullRecord) =>
  JSON.stringify(record, (_key, value: unknown) => (value instanceof Map ? [...value] : value));

// Without a record a folder is only taken for someone else's, so failing to read one loses nothing.
const textIn = (file: string) => readFile(file, 'utf8').catch(() => '');

async function readRecord(file: string): Promise<PullRecord | undefined> {
  try {
    return recordSchema.parse(JSON.parse(await textIn(file)));
  } catch {
    return undefined;
  }
}

/** Spares the reading of every JSON file in a project. */
async function startsAsLock(file: string): Promise<boolean> {
  try {
    const isFile = (await stat(file)).isFile();
    return isFile && (await buffer(createReadStream(file, { end: LOCK_START_BYTES }))).includes('"lockVersion"');
  } catch {
    return false;
  }
}

/** Writes to the user's cache. A sandbox may have no home to write to, and can do without. */
async function remember(file: string, text: string): Promise<void> {
  if (text === (await textIn(file))) return;
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
    .then(() => writeFile(draft, text))
    .then(() => rename(draft, file))
    .catch(() => undefined);
}

const addressFile = (cacheDir: string, url: string) => join(cacheDir, 'pull', 'addresses', idOf(url));

/** Notes that this user has named an address, so that a lock which has it may be given the key. */
export const trustAddress = (cacheDir: string, url: string): Promise<void> => remember(addressFile(cacheDir, url), url);

export const isTrustedAddress = (cacheDir: string, url: string): boolean => existsSync(addressFile(cacheDir, url));

/** What earlier pulls wrote to a folder. */
export interface PastPulls {
  /** The copies that this lock's pulls wrote. */
  own: readonly RecordedCopy[];
  /** Those, and the copies of other locks that share the folder. */
  all: readonly RecordedCopy[];
  /** For each folder and shared file that another lock selects, that lock. */
  claims: ReadonlyMap<string, string>;
  /** Of the list and the lock, as the last pull left them in agreement. */
  fingerprint: string | undefined;
}

/**
 * What pulls have written to one folder. A lock cannot tell, since anyone may have written it.
 * - A record for each lock, in the user's cache, has the files that its last pull left.
 * - The journal, in the work folder, has what a pull was installing when it was killed.
 */
export class Records {
  readonly #lockFile: string;
  readonly #folder: string;
  readonly #record: string;
  readonly #firstFormat: string;
  readonly #journal: string;

  constructor(
    private readonly dir: string,
    lockFile: string,
    cacheDir: string,
  ) {
    this.#lockFile = resolve(lockFile);
    this.#folder = join(cacheDir, 'pull', 'v2', idOf(dir));
    this.#record = join(this.#folder, `${idOf(this.#lockFile)}.json`);
    this.#firstFormat = join(cacheDir, 'pull', 'v1', idOf(`${this.#lockFile}\0${join(dir, WORK_FOLDER)}`));
    this.#journal = join(dir, WORK_FOLDER, 'journal');
  }

  /** Whether this user has pulled this lock into this folder before. */
  get exist(): boolean {
    return existsSync(this.#record) || existsSync(this.#firstFormat);
  }

  async read(): Promise<PastPulls> {
    const [record, journal] = [await readRecord(this.#record), await readRecord(this.#journal)];
    const others: PullRecord[] = [];
    for (const name of await readdir(this.#folder).catch(() => [])) {
      const other = join(this.#folder, name) === this.#record ? undefined : await readRecord(join(this.#folder, name));
      if (other) others.push(other);
    }
    const own = [...(record?.copies ?? (await this.#inFirstFormat())), ...(journal?.copies ?? [])];
    return {
      own,
      all: [...own, ...others.flatMap(({ copies }) => copies)],
      claims: await this.#claims(others.map(({ lockFile }) => lockFile)),
      fingerprint: record?.fingerprint,
    };
  }

  /** Call before any folder changes, with the copies that are there and those that are coming. */
  async announce(copies: readonly RecordedCopy[], workspace: Workspace): Promise<void> {
    const draft = workspace.newPath();
    await writeFile(draft, textOf({ lockFile: this.#lockFile, copies }));
    await rename(draft, this.#journal);
  }

  save(copies: readonly RecordedCopy[], fingerprint: string | undefined): Promise<void> {
    return remember(this.#record, textOf({ lockFile: this.#lockFile, fingerprint, copies }));
  }

  /** Call once the folders and the lock agree. */
  closeJournal(): Promise<void> {
    return rm(this.#journal, { force: true });
  }

  /** The first format has a name and a revision on each line, so the files are those on disk, if they match. */
  async #inFirstFormat(): Promise<RecordedCopy[]> {
    const [disk, copies] = [new Disk(this.dir), [] as RecordedCopy[]];
    for (const [, name, revision] of (await textIn(this.#firstFormat)).matchAll(/^([a-z0-9-]+) ([0-9a-f]{64})$/gm)) {
      const copy = await recognize(disk, new Destination(name!), (each) => each === revision);
      if (copy) copies.push({ name: name!, ...copy });
    }
    return copies;
  }

  /** The other locks of this folder are those that have a record, and those that lie beside this one. */
  async #claims(recorded: string[]): Promise<Map<string, string>> {
    const names = await readdir(dirname(this.#lockFile)).catch(() => []);
    const beside = names.filter((name) => LOCK_NAME.test(name)).map((name) => join(dirname(this.#lockFile), name));
    const self = await realPathOf(this.#lockFile);
    const claims = new Map<string, string>();
    for (const file of new Set([...recorded, ...beside])) {
      if (!(await startsAsLock(file)) || (await realPathOf(file)) === self) continue;
      const lock = await readLock(file).catch(() => undefined);
      const lockedDir = lock && (await realPathOf(resolve(dirname(file), lock.dir)).catch(() => undefined));
      if (!lock || (lockedDir !== this.dir && !recorded.includes(file))) continue;
      for (const [name, version] of lock.skills) {
        const { folder, shared } = new Destination(name, version);
        for (const path of [folder, ...shared.values()]) claims.set(path, file);
      }
    }
    return claims;
  }
}
