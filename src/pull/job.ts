import { statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { isSafePath, type Layout } from '../client/disk/copy.js';
import { realPathOf } from '../client/disk/file-system.js';
import { UsageError } from '../contract/errors.js';
import { isSameSelection, readLock, type Lock, type Selection } from './lock.js';
import { isTrustedAddress, Records, trustAddress } from './records.js';

/** What was asked for. What it leaves out comes from the lock. */
export interface PullRequest {
  lockFile: string;
  /** Used, and recorded. */
  url?: string;
  /** Used in place of the lock's address, which stays as it is. */
  urlOverride?: string;
  token?: string;
  dir?: string;
  layout?: Layout;
  selection?: Selection;
  /** The selection's names join the lock's, in place of replacing them. */
  add?: boolean;
  frozen?: boolean;
  check?: boolean;
  force?: boolean;
  /** Where this user's records are kept. */
  cacheDir: string;
}

export interface Job {
  lock: Lock | undefined;
  url: string;
  /** Set if no request may be made, since it would take the key to an address that only the lock names. */
  keyRefusal: UsageError | undefined;
  /** Absolute. */
  dir: string;
  /** False if the lock tells of another folder, and so not of what was written to this one. */
  isLockedDir: boolean;
  records: Records;
  force: boolean;
  /** The next lock, but for its skills and for names that are being added. */
  heading: Omit<Lock, 'skills'>;
}

const withSlashes = (path: string) => path.replaceAll(sep, '/');

/** Whether a lock may name this folder on its own word: one in the lock's folder, and not in git's. */
function isInside(dir: string, lockFolder: string): boolean {
  const path = relative(lockFolder, dir);
  return path === '' || (!isAbsolute(path) && isSafePath(withSlashes(path)));
}

/** Relative, so that it holds in every clone of a project, unless it was given as an absolute path outside. */
function asRecorded(dir: string, lockFolder: string): string {
  const path = relative(lockFolder, dir) || '.';
  const isOutside = path.split(sep)[0] === '..';
  return withSlashes(isAbsolute(dir) && isOutside ? resolve(dir) : path);
}

function selectionOf({ selection, url, add, frozen }: PullRequest, lock: Lock | undefined): Selection {
  if (add && lock && !frozen) return lock.selection;
  // An address with no names asks for everything, whatever was pulled before.
  if (!frozen) return selection ?? (url === undefined && lock ? lock.selection : {});
  if (lock && isSameSelection(selection ?? lock.selection, lock.selection)) return lock.selection;
  throw new UsageError('The selection differs from the lock’s, which --frozen may not change. Leave out one of them.');
}

/** The address to use. Anyone may have written the lock, so its own gets the key only if this user has named it too. */
async function addressOf(request: PullRequest, lock: Lock | undefined) {
  const given = request.url ?? request.urlOverride;
  if (given !== undefined) await trustAddress(request.cacheDir, given);
  const url = given ?? lock?.url;
  if (url === undefined || given !== undefined || !request.token || isTrustedAddress(request.cacheDir, url))
    return { url, keyRefusal: undefined };
  const message =
    `SKILL_CATALOG_TOKEN was not sent to ${url}, which only ${request.lockFile} names. ` +
    'If that is your catalog, set SKILL_CATALOG_URL to it.';
  return { url, keyRefusal: new UsageError(message) };
}

export async function jobOf(request: PullRequest): Promise<Job> {
  const { lockFile } = request;
  const lock = await readLock(lockFile);
  const missing = (what: string) => new UsageError(`There is no ${lockFile}, so ${what}.`);
  if (request.frozen && !lock) throw missing('--frozen has nothing to go by. Pull once without it');
  const layout = request.layout ?? lock?.layout ?? 'flat';
  if (request.frozen && layout !== lock?.layout)
    throw new UsageError('The layout differs from the lock’s, which --frozen may not change. Leave out one of them.');

  const { url, keyRefusal } = await addressOf(request, lock);
  if (url === undefined)
    throw missing('give the catalog’s address, with http:// or https://, or set SKILL_CATALOG_URL');
  if (keyRefusal && !request.frozen) throw keyRefusal;

  const lockFolder = dirname(resolve(lockFile));
  const lockedDir = lock && (await realPathOf(resolve(lockFolder, lock.dir)));
  const dir = request.dir === undefined ? lockedDir : await realPathOf(request.dir);
  if (dir === undefined) throw missing('say where the skills go with --to');
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new UsageError(`${dir} is not a folder.`);
  const records = new Records(dir, lockFile, request.cacheDir);
  if (request.dir === undefined && !records.exist && !isInside(dir, await realPathOf(lockFolder)))
    throw new UsageError(
      `${lockFile} puts skills outside its own folder, in ${dir}. To agree, give that once with --to.`,
    );
  const isLockedDir = dir === lockedDir;

  const heading = {
    url: request.url ?? lock?.url ?? url,
    dir: lock && isLockedDir ? lock.dir : asRecorded(request.dir ?? dir, lockFolder),
    layout,
    selection: selectionOf(request, lock),
  };
  return { lock, url, keyRefusal, dir, isLockedDir, records, force: request.force === true, heading };
}
