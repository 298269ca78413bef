import { clipped } from '../contract/text.js';
import { goOn, MAX_EXCERPT, numbered, partsWith, type Text } from './excerpt.js';

// Over HTTP each file is a request, so one call reads only so many.
const MAX_FILES = 200;
const MAX_BYTES = 16 * 1024 * 1024;
// One file with many matches must not crowd out the others.
const MAX_FOR_A_FILE = 4000;
const MAX_PATH = 1000;

interface File {
  path: string;
  size?: number;
}

async function matchesIn(path: string, text: Text, find: string): Promise<string> {
  const label = clipped(path, MAX_PATH);
  let found = path.toLowerCase().includes(find.toLowerCase()) ? `${label} (its path matches)\n` : '';
  for await (const part of partsWith(text, find)) {
    if (found.length > MAX_FOR_A_FILE) return `${found}[${label} has more. Use find on that file.]\n`;
    found += `${label}:${numbered(part)}\n`;
  }
  return found;
}

/** The lines of these files that contain `find`, as `path:line: text`. `offset` counts files. */
export async function findInFiles(
  files: readonly File[],
  textOf: (path: string) => Text,
  find: string,
  offset = 0,
): Promise<string> {
  let found = '';
  let bytes = 0;
  for (const [count, { path, size = 0 }] of files.slice(offset).entries()) {
    bytes += size;
    const isSpent = count === MAX_FILES || (count > 0 && bytes > MAX_BYTES);
    const matches = isSpent ? '' : await matchesIn(path, textOf(path), find);
    if (isSpent || found.length + matches.length > MAX_EXCERPT)
      return `${found || `[No match in ${count} of the ${files.length} files.]\n`}\n${goOn(offset + count)}`.toWellFormed();
    found += matches;
  }
  return found.slice(0, -1).toWellFormed() || '[No file in this folder contains that text. Try a shorter one.]';
}
