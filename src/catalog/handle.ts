import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Diagnostic } from '../contract/api.js';
import { CatalogError } from '../contract/errors.js';
import { isResourcePath } from '../contract/names.js';
import { quoted } from '../skill/finding.js';
import type { ServedVersion } from '../skill/skill.js';
import type { LoadedSkill, SkillFile } from '../skill/files/load.js';
import type { ByteRange } from '../skill/tree.js';
import { archiveOf } from './output/archive.js';
import type { VersionCache } from './cache.js';
import type { ServedEntry } from './entry.js';
import { pathsOfSameBaseName } from './names/suggestions.js';

export function checkPath(path: string): void {
  if (!isResourcePath(path))
    throw new CatalogError(
      'invalid_path',
      'A path must have no empty, "." or ".." segment, no backslash and no control character.',
    );
}

/** One version of one skill that a caller may read. A read gives that version's bytes or fails. */
export class SkillHandle implements LoadedSkill {
  readonly version: ServedVersion;
  readonly revision: string;
  readonly instructions: string;
  readonly firstLine: number;
  readonly files: ReadonlyMap<string, SkillFile>;
  readonly diagnostics: Diagnostic[];

  constructor(
    readonly entry: ServedEntry,
    loaded: LoadedSkill,
    private readonly cache: VersionCache,
    /** Takes a failed read, has the source read again, and throws what makes `withSkill` start over. */
    readonly recoverFrom: (error: unknown) => Promise<never>,
  ) {
    this.version = entry.version;
    this.revision = loaded.revision;
    this.instructions = loaded.instructions;
    this.firstLine = loaded.firstLine;
    this.files = loaded.files;
    this.diagnostics = entry.stale ? [...loaded.diagnostics, entry.stale] : loaded.diagnostics;
  }

  /** The path is only ever a key into the list of files. */
  file(path: string): SkillFile {
    checkPath(path);
    const file = this.files.get(path);
    if (file) return file;
    throw new CatalogError('resource_not_found', `The skill "${this.entry.name}" has no file ${quoted(path)}.`, {
      suggestions: pathsOfSameBaseName(path, this.files.keys()),
    });
  }

  /** A small file as a buffer, which is shared and must not be changed; a large one as a stream. */
  read(file: SkillFile, range?: ByteRange): Promise<Buffer | Readable> {
    return this.cache.read(file, range).catch(this.recoverFrom);
  }

  /** A whole file, for a caller who has made sure that it is small enough. */
  async bytes(file: SkillFile): Promise<Buffer> {
    const content = await this.read(file);
    return Buffer.isBuffer(content) ? content : buffer(content).catch(this.recoverFrom);
  }

  archive(): Promise<Buffer | Readable> {
    return archiveOf(this, this.cache).catch(this.recoverFrom);
  }
}
