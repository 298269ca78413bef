import { createHash, hash } from 'node:crypto';
import type { Dirent, Stats } from 'node:fs';
import { lstat, open, readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isProgram } from '../../contract/content.js';
import { isWithheld } from '../../contract/withheld.js';
import { foldersAbove } from './copy.js';
import { ignoring } from './file-system.js';

const CHUNK_BYTES = 2 ** 18;
const MAX_TEXT_BYTES = 16 * 2 ** 20;

export interface LocalFile {
  digest: string;
  size: number;
  /** A program without its executable bit, as after a copy that keeps no modes. */
  hasLostMode: boolean;
}

/** What lies at a path or below it, but for plain folders. */
export interface Occupants {
  visible: string[];
  /** Files and folders whose names the service withholds, such as `.env` and `node_modules`. They are not entered. */
  withheld: string[];
}

async function readFacts(path: string): Promise<LocalFile> {
  const file = await open(path);
  try {
    const { mode, size } = await file.stat();
    const running = createHash('sha256');
    const chunk = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    let startsAsProgram = false;
    for (let position = 0; position < size;) {
      const { bytesRead } = await file.read(chunk, 0, chunk.length, position);
      if (bytesRead === 0) break;
      if (position === 0) startsAsProgram = isProgram(chunk);
      running.update(chunk.subarray(0, bytesRead));
      position += bytesRead;
    }
    const hasLostMode = startsAsProgram && (mode & 0o100) === 0 && process.platform !== 'win32';
    return { digest: running.digest('hex'), size, hasLostMode };
  } finally {
    await file.close();
  }
}

/** One look at a folder of skills. Each folder and file is read once, and no link is followed. */
export class Disk {
  readonly #top = new Map<string, Promise<Stats | undefined>>();
  readonly #folders = new Map<string, Promise<Map<string, Dirent>>>();
  readonly #files = new Map<string, Promise<LocalFile | undefined>>();

  constructor(readonly root: string) {}

  /** Undefined unless a plain file is there. */
  async file(path: string): Promise<LocalFile | undefined> {
    if (!(await this.#entry(path))?.isFile()) return undefined;
    if (!this.#files.has(path)) this.#files.set(path, readFacts(join(this.root, path)).catch(ignoring('ENOENT')));
    return this.#files.get(path);
  }

  /** The digests that a text file would have with LF and with CRLF at the ends of its lines. */
  async withOtherLineEnds(path: string): Promise<string[]> {
    const file = await this.file(path);
    if (!file || file.size > MAX_TEXT_BYTES) return [];
    const text = await readFile(join(this.root, path), 'latin1');
    // Git converts no file with a NUL in it.
    if (text.includes('\0')) return [];
    return ['\n', '\r\n'].map((end) => hash('sha256', Buffer.from(text.replace(/\r?\n/g, end), 'latin1')));
  }

  /** A file or link that stands where a folder above `path` belongs counts as lying there. */
  async entriesAt(path: string): Promise<Occupants> {
    for (const step of [...foldersAbove(path), path]) {
      const entry = await this.#entry(step);
      if (!entry?.isDirectory()) return { visible: entry ? [step] : [], withheld: [] };
    }
    const entries: Occupants = { visible: [], withheld: [] };
    const folders = [path];
    for (const folder of folders) {
      for (const [name, entry] of await this.#list(folder)) {
        const list = isWithheld(name) ? entries.withheld : entry.isDirectory() ? folders : entries.visible;
        list.push(`${folder}/${name}`);
      }
    }
    return entries;
  }

  // Below the top, names come from the folder's list, so that they are exact on a disk that ignores case.
  async #entry(path: string): Promise<Dirent | Stats | undefined> {
    const folder = posix.dirname(path);
    if (folder !== '.') return (await this.#list(folder)).get(posix.basename(path));
    if (!this.#top.has(path)) this.#top.set(path, lstat(join(this.root, path)).catch(ignoring('ENOENT', 'ENOTDIR')));
    return this.#top.get(path);
  }

  #list(folder: string): Promise<Map<string, Dirent>> {
    const read = async () => {
      if (!(await this.#entry(folder))?.isDirectory()) return new Map<string, Dirent>();
      const entries = await readdir(join(this.root, folder), { withFileTypes: true }).catch(ignoring('ENOENT'));
      return new Map(entries?.map((entry) => [entry.name, entry]));
    };
    if (!this.#folders.has(folder)) this.#folders.set(folder, read());
    return this.#folders.get(folder)!;
  }
}
