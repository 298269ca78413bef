import { posix } from 'node:path';
import { z } from 'zod';
import type { Activation } from '../../contract/api.js';
import { CatalogError } from '../../contract/errors.js';
import { isResourcePath, SKILL_FILE } from '../../contract/names.js';
import { SHARED_FOLDER } from '../../contract/prompts.js';
import { nameSchema, sha256Schema } from '../../contract/requests.js';

// The service never serves git's own folder, whose settings can make git run a program.
const GIT_FOLDER = /(?:^|\/)\.git(?:\/|$)/i;
// Windows would take these for a device, a stream or another name.
const NOT_ON_WINDOWS = /[<>:"|?*]|[. ](?:\/|$)|(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d|git~1)(?:[./]|$)/i;

/** An activation has no digest of SKILL.md. This stands for it until the file is at hand. */
export const UNKNOWN_DIGEST = '';

export function isSafePath(path: string): boolean {
  return isResourcePath(path) && !GIT_FOLDER.test(path) && !(process.platform === 'win32' && NOT_ON_WINDOWS.test(path));
}

export function checkSafe(path: string): void {
  if (!isSafePath(path))
    throw new CatalogError('invalid_path', `The path ${JSON.stringify(path)} is not safe to write.`);
}

export const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(`${folder}/`);

/** The folders above a relative path, the outermost first. */
export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

export const layoutSchema = z.enum(['flat', 'source']);
export type Layout = z.output<typeof layoutSchema>;

/** Exactly one content of one skill. */
export const pinnedVersionSchema = z.strictObject({ source: nameSchema, revision: sha256Schema });
export type PinnedVersion = z.output<typeof pinnedVersionSchema>;

/** A version, and in the source layout where its folder and its shared files lie in the source. */
export interface PlacedVersion extends PinnedVersion {
  path?: string;
  shared?: string[];
}

/** One version of a skill in a folder of skills. Its paths start at that folder, and have forward slashes. */
export interface Copy {
  folder: string;
  /** The SHA-256 of each file, in hex. */
  files: ReadonlyMap<string, string>;
}

/** Where a version's files go in a folder of skills. */
export class Destination {
  readonly folder: string;
  /** Where each shared file goes, by its path in the skill. In the flat layout they are like any other file. */
  readonly shared: ReadonlyMap<string, string>;

  constructor(name: string, version?: PlacedVersion) {
    this.folder = version?.path === undefined ? name : posix.join(version.source, version.path);
    this.shared = new Map(version?.shared?.map((file) => [`${SHARED_FOLDER}/${file}`, `${version.source}/${file}`]));
  }

  locate(pathInSkill: string): string {
    return this.shared.get(pathInSkill) ?? `${this.folder}/${pathInSkill}`;
  }

  copyOf(files: readonly { path: string; digest: string }[]): Copy {
    return { folder: this.folder, files: new Map(files.map(({ path, digest }) => [this.locate(path), digest])) };
  }
}

/** The paths in the source of the shared files that a version gets. */
export function sharedFilesOf({ resources }: Activation): string[] {
  return resources.filter(({ shared }) => shared).map(({ path }) => path.slice(SHARED_FOLDER.length + 1));
}

/** The version as the source layout places it. */
export function inSourceLayout(manifest: Activation, path = manifest.path): PlacedVersion {
  const { source, revision } = manifest;
  const shared = sharedFilesOf(manifest);
  if (path !== '.') checkSafe(path);
  shared.forEach(checkSafe);
  return { source, revision, path, shared: shared.length > 0 ? shared : undefined };
}

/** A version's files by their paths in the skill, given the digest of its SKILL.md. */
export function filesOf({ resources }: Activation, skillFileDigest: string): { path: string; digest: string }[] {
  const files = resources.map(({ path, digest }) => ({ path, digest: digest.replace('sha256:', '') }));
  for (const { path } of files) checkSafe(path);
  return [{ path: SKILL_FILE, digest: skillFileDigest }, ...files];
}
