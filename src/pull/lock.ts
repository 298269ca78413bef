import { hash } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { isSafePath, layoutSchema, pinnedVersionSchema, type Layout, type PlacedVersion } from '../client/disk/copy.js';
import { ignoring, realPathOf } from '../client/disk/file-system.js';
import { messageOf, UsageError } from '../contract/errors.js';
import { baseUrlSchema, describeIssues, nameSchema, skillNameSchema } from '../contract/requests.js';
import { decodeText, NOT_UTF8 } from '../contract/text.js';

const NEWEST_LOCK_VERSION = 2;
const CONFLICT_MARK = /^(?:<{7}|>{7})/m;

export const sortedNames = (names: Iterable<string>): string[] => [...new Set(names)].sort();

const namesSchema = z.array(skillNameSchema).min(1).transform(sortedNames).optional();
export const pathSchema = z.string().refine(isSafePath, 'must be a plain relative path');

/** With no key at all, it selects the whole catalog. */
export const selectionSchema = z.strictObject({
  collection: nameSchema.optional(),
  source: nameSchema.optional(),
  names: namesSchema,
  /** Selected as well, from outside the collection or source. */
  added: namesSchema,
});

const placedVersionSchema = pinnedVersionSchema.extend({
  path: z.literal('.').or(pathSchema).optional(),
  shared: z.array(pathSchema).optional(),
});

// Strict, since a mistyped key in the selection would otherwise select everything.
const lockSchema = z.strictObject({
  lockVersion: z.literal([1, NEWEST_LOCK_VERSION]),
  url: baseUrlSchema,
  dir: z.string().min(1),
  layout: layoutSchema.default('flat'),
  selection: selectionSchema,
  skills: z.record(nameSchema, placedVersionSchema).transform((skills) => new Map(Object.entries(skills))),
});

export type Selection = z.output<typeof selectionSchema>;

export interface Lock {
  url: string;
  /** From the lock's own folder, with forward slashes. */
  dir: string;
  layout: Layout;
  selection: Selection;
  /** By listed name. */
  skills: ReadonlyMap<string, PlacedVersion>;
}

export const namesIn = ({ names = [], added = [] }: Selection = {}): string[] => [...names, ...added];

function parseLock(bytes: Buffer): Lock {
  const text = decodeText(bytes);
  if (text === undefined) throw new Error(`It ${NOT_UTF8}.`);
  if (CONFLICT_MARK.test(text)) throw new Error('It has the marks of a merge conflict. Keep either side, then pull.');
  const json: unknown = JSON.parse(text);
  const later = z.object({ lockVersion: z.number().gt(NEWEST_LOCK_VERSION) }).safeParse(json).data;
  if (later) throw new Error(`Its format version is ${later.lockVersion}, which needs a newer skill-catalog.`);
  const { data, error } = lockSchema.safeParse(json);
  if (error) throw new Error(describeIssues(error));
  const { url, dir, layout, selection, skills } = data;
  return { url, dir, layout, selection, skills };
}

/** Undefined if there is no such file. */
export async function readLock(file: string): Promise<Lock | undefined> {
  try {
    const bytes = await readFile(file).catch(ignoring('ENOENT'));
    return bytes && parseLock(bytes);
  } catch (error) {
    const why = error instanceof SyntaxError ? `It is not JSON: ${error.message}` : messageOf(error);
    throw new UsageError(`Cannot use the lock ${file}. ${why}`);
  }
}

const inOrder = ({ collection, source, names, added }: Selection) => ({ collection, source, names, added });

/** The same lock always gives the same text. It has the oldest version that can say it, which teammates can all read. */
export function formatLock({ url, dir, layout, selection, skills }: Lock): string {
  const entries = sortedNames(skills.keys()).map((name) => {
    const { source, revision, path, shared } = skills.get(name)!;
    return [name, { source, revision, path, shared }] as const;
  });
  const isVersionOne = layout === 'flat' && !selection.added && entries.every(([, { path }]) => path === undefined);
  const json = {
    lockVersion: isVersionOne ? 1 : NEWEST_LOCK_VERSION,
    url,
    dir,
    layout: isVersionOne ? undefined : layout,
    selection: inOrder(selection),
    skills: Object.fromEntries(entries),
  };
  return `${JSON.stringify(json, null, 2)}\n`;
}

/** Compares by meaning, so that a lock saved with other line ends or indents is left as it is. */
export function isSameLock(a: Lock | undefined, b: Lock | undefined): boolean {
  return (a && formatLock(a)) === (b && formatLock(b));
}

export function isSameSelection(a: Selection, b: Selection): boolean {
  return JSON.stringify(inOrder(a)) === JSON.stringify(inOrder(b));
}

export function isSameVersion(a: Partial<PlacedVersion> | undefined, b: PlacedVersion): boolean {
  return a?.source === b.source && a.revision === b.revision;
}

/** The next lock, written beside the present one and put in its place by a rename. */
export class LockDraft {
  private constructor(
    private readonly file: string,
    private readonly draft: string,
  ) {}

  /** One pull at a time writes to `dir`, so the draft is named after it, and the next one finds what a kill left. */
  static async beside(file: string, dir: string): Promise<LockDraft> {
    const real = await realPathOf(file);
    return new LockDraft(real, `${real}.${hash('sha256', dir).slice(0, 8)}.tmp`);
  }

  async write(lock: Lock): Promise<void> {
    await mkdir(dirname(this.file), { recursive: true });
    await this.discard();
    await writeFile(this.draft, formatLock(lock), { flag: 'wx', flush: true });
  }

  commit(): Promise<void> {
    return rename(this.draft, this.file);
  }

  discard(): Promise<void> {
    return rm(this.draft, { force: true });
  }
}
