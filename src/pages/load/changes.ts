import { isUtf8 } from 'node:buffer';
import type { SkillHandle } from '../../catalog/handle.js';
import { byteOrder, SKILL_FILE } from '../../contract/names.js';
import { MIB } from '../../skill/limits.js';
import type { SkillFile } from '../../skill/files/load.js';
import type { FileChange } from '../model/skill.js';
import { inBackground } from '../text/background.js';
import { isBinary } from '../text/plain-text.js';

const MAX_COMPARED_BYTES = 4 * MIB;
const NOTHING = Buffer.alloc(0);

/** A file in one version. It has `bytes` once it has been read. */
interface FileVersion extends SkillFile {
  bytes?: Buffer;
}

interface FilePair {
  was?: FileVersion;
  is?: FileVersion;
}

const copyOf = (file: SkillFile | undefined): FileVersion | undefined => file && { ...file };
const sidesOf = ({ was, is }: FilePair) => [was, is].filter((side) => side !== undefined);

function differing(before: SkillHandle, after: SkillHandle): FilePair[] {
  const others = [...new Set([...before.files.keys(), ...after.files.keys()])].sort(byteOrder);
  return [...new Set([SKILL_FILE, ...others])]
    .map((path) => ({ was: copyOf(before.files.get(path)), is: copyOf(after.files.get(path)) }))
    .filter(({ was, is }) => was?.digest !== is?.digest);
}

const removedOf = (pairs: FilePair[]) => pairs.flatMap(({ was, is }) => (is ? [] : was!));
const addedOf = (pairs: FilePair[]) => pairs.flatMap(({ was, is }) => (was ? [] : is!));

/** Makes one pair of each removed and added file that `formerPaths` ties together. */
function withRenames(pairs: FilePair[], formerPaths: ReadonlyMap<string, string>): FilePair[] {
  const removed = new Map(removedOf(pairs).map((side) => [side.path, side]));
  const moved = new Set(formerPaths.values());
  return pairs
    .filter(({ was, is }) => is ?? !moved.has(was!.path))
    .map(({ was, is }) => ({ is, was: was ?? removed.get(formerPaths.get(is!.path) ?? '') }));
}

function findExactRenames(pairs: FilePair[]): Map<string, string> {
  const byDigest = new Map<string, string[]>();
  for (const { digest, path, size } of removedOf(pairs).toReversed())
    if (size > 0 && !byDigest.get(digest)?.push(path)) byDigest.set(digest, [path]);
  const renames = new Map<string, string>();
  for (const { digest, path } of addedOf(pairs)) {
    const former = byDigest.get(digest)?.pop();
    if (former !== undefined) renames.set(path, former);
  }
  return renames;
}

const bytesOf = (pair: FilePair) => sidesOf(pair).reduce((sum, { size }) => sum + size, 0);

/** The smallest first, so that one large file does not keep the others from being compared. */
async function readWithinLimit(pairs: FilePair[], before: SkillHandle, after: SkillHandle): Promise<void> {
  let bytesLeft = MAX_COMPARED_BYTES;
  for (const { was, is } of pairs.toSorted((a, b) => bytesOf(a) - bytesOf(b))) {
    const sides = sidesOf({ was, is });
    const bytes = bytesOf({ was, is });
    if (was?.digest === is?.digest || bytes > bytesLeft || sides.some((side) => isBinary(side))) continue;
    bytesLeft -= bytes;
    if (was) was.bytes = await before.bytes(was);
    if (is) is.bytes = await after.bytes(is);
  }
}

function bytesByPath(sides: FileVersion[]): Map<string, Buffer> {
  return new Map(sides.flatMap(({ path, bytes }) => (bytes ? [[path, bytes]] : [])));
}

/** Its lines are "too large" until they have been compared. */
function changeOf({ was, is }: FilePair): FileChange {
  const sides = sidesOf({ was, is });
  const isRenamed = was && is && was.path !== is.path;
  const hasBinary = sides.some((side) => isBinary(side, side.bytes));
  return {
    path: (is ?? was)!.path,
    formerPath: isRenamed ? was.path : undefined,
    kind: isRenamed ? 'renamed' : !was ? 'added' : !is ? 'removed' : 'changed',
    diff: was?.digest === is?.digest ? 'identical' : hasBinary ? 'binary' : 'too-large',
    isUtf8: hasBinary || sides.every(({ bytes = NOTHING }) => isUtf8(bytes)),
  };
}

/** The files that differ, SKILL.md first. A file that was only moved is one pair. */
export function changedFiles(before: SkillHandle, after: SkillHandle): FilePair[] {
  const byPath = differing(before, after);
  return withRenames(byPath, findExactRenames(byPath));
}

/** One file of `after`, with the one that `before` has at `formerPath`. It fails if neither is there. */
export function oneFile(before: SkillHandle, after: SkillHandle, path: string, formerPath = path): FilePair {
  const was = before.files.get(formerPath);
  return { was: copyOf(was), is: copyOf(was ? after.files.get(path) : after.file(path)) };
}

/** Compares the lines of some pairs. It gives fewer changes than pairs where a file was both moved and edited. */
export async function changesOf(pairs: FilePair[], before: SkillHandle, after: SkillHandle): Promise<FileChange[]> {
  await readWithinLimit(pairs, before, after);
  const edited = await inBackground('findEditedRenames', bytesByPath(removedOf(pairs)), bytesByPath(addedOf(pairs)));

  const changes = withRenames(pairs, edited ?? new Map()).map((pair) => ({ pair, change: changeOf(pair) }));
  const texts = changes.filter(({ pair, change }) => change.diff === 'too-large' && sidesOf(pair)[0]!.bytes);
  const diffs = await inBackground(
    'diffFiles',
    texts.map(({ pair: { was, is } }) => [was?.bytes ?? NOTHING, is?.bytes ?? NOTHING]),
  );
  texts.forEach(({ change }, index) => (change.diff = diffs?.[index] ?? 'too-large'));
  return changes.map(({ change }) => change);
}
