/**
 * Paths in order, each ended by a line break. As a set, a long list would hold up the thread that receives it from
 * the parser, and take ten times the memory.
 */
export type PathList = string;

/** A path with a line break is left out, as no such folder is searched. */
export function pathListOf(paths: string[]): PathList {
  return [...paths.filter((path) => !path.includes('\n')).sort(), ''].join('\n');
}

export function isListed(path: string, list: PathList): boolean {
  for (let [low, high] = [0, list.length]; low < high;) {
    const end = list.indexOf('\n', (low + high) >>> 1);
    const start = end === 0 ? 0 : list.lastIndexOf('\n', end - 1) + 1;
    const listed = list.slice(start, end);
    if (listed === path) return true;
    if (listed < path) low = end + 1;
    else high = start;
  }
  return false;
}
