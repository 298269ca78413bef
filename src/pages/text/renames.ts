import { textOf } from './plain-text.js';

/** As in git. */
const MIN_SIMILARITY = 0.5;

const linesOf = (bytes: Uint8Array) => new Set(textOf(bytes).match(/\S.*/g));

function similarityOf(a: Set<string>, b: Set<string>): number {
  const [smaller, larger] = a.size < b.size ? [a, b] : [b, a];
  return [...smaller].filter((line) => larger.has(line)).length / Math.max(1, larger.size);
}

/** For each added file that is a removed one with some edits, that file's path. The most alike are paired first. */
export function findEditedRenames(
  removed: ReadonlyMap<string, Uint8Array>,
  added: ReadonlyMap<string, Uint8Array>,
): Map<string, string> {
  const read = (files: typeof added) => [...files].map(([path, bytes]) => ({ path, lines: linesOf(bytes) }));
  const formers = read(removed);
  const pairs = read(added)
    .flatMap((to) =>
      formers.map((from) => ({ from: from.path, to: to.path, similarity: similarityOf(from.lines, to.lines) })),
    )
    .filter(({ similarity }) => similarity >= MIN_SIMILARITY)
    .sort((a, b) => b.similarity - a.similarity);
  const renames = new Map<string, string>();
  for (const { from, to } of pairs)
    if (!renames.has(to) && ![...renames.values()].includes(from)) renames.set(to, from);
  return renames;
}
