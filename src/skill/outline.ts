import { hash } from 'node:crypto';
import { visitPaced } from '../runtime/pace.js';
import type { FileFacts } from './digest.js';
import { ChangedError, type ListedFile, type Tree } from './tree.js';

type HashedFile = ListedFile & FileFacts;

/**
 * The paths of a skill's own files and what hashing them told, as one short string that can be kept for every skill.
 * The first line stands for the files' stamps. No path that is served holds a control character.
 */
export type Outline = string;

/** This bounds what is kept of a skill that has left the cache. Few have more. */
const MAX_FILES = 32;
const FLAGS = ['hasShebang', 'isExecutable', 'looksLikeText', 'isLfsPointer'] as const;
const DIGEST_LENGTH = 64;

const stampOf = (files: readonly ListedFile[]) =>
  hash('sha256', files.map(({ content }) => content.stamp).join(), 'base64');

function lineOf(file: HashedFile): string {
  const bits = FLAGS.reduce((sum, flag, at) => sum | (Number(file[flag]) << at), 0);
  return file.digest + bits.toString(16) + file.path;
}

function factsIn(line: string): FileFacts {
  const bits = parseInt(line[DIGEST_LENGTH]!, 16);
  const facts = { digest: line.slice(0, DIGEST_LENGTH) } as FileFacts;
  FLAGS.forEach((flag, at) => (facts[flag] = (bits & (1 << at)) !== 0));
  return facts;
}

/** Each file must lie at its path, with no link on the way. None is made of files too fresh for their stamps to prove them. */
export function outlineOf(files: readonly HashedFile[]): Outline | undefined {
  if (files.length > MAX_FILES || !files.every(({ content }) => content.settled)) return undefined;
  return [stampOf(files), ...files.map(lineOf)].join('\n');
}

/** Lists no folder and reads no file. Throws `ChangedError` unless each is as it was. */
export async function filesIn(outline: Outline, tree: Tree): Promise<(ListedFile & { facts: FileFacts })[]> {
  const [stamp, ...lines] = outline.split('\n');
  const files = new Array<ListedFile & { facts: FileFacts }>(lines.length);
  await visitPaced(lines, tree.parallelism, async (line, at) => {
    const path = line.slice(DIGEST_LENGTH + 1);
    files[at] = { path, content: await tree.file(path), facts: factsIn(line) };
  });
  if (stampOf(files) !== stamp) throw new ChangedError();
  return files;
}
