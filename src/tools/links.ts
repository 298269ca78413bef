import { posix } from 'node:path';
import { unescape } from 'node:querystring';

/** A path as a skill writes it. */
export interface WrittenPath {
  /** The folder that its placeholder stands for. Without one it starts wherever the file that writes it lies. */
  anchor?: 'skill' | 'plugin';
  /** What it may spell, the most literal first. A ".." stands only at the start, and '' is the folder itself. */
  paths: string[];
}

// In a command line, the placeholder or the whole path is often in quotes.
const PLACEHOLDER =
  /^["'@]?(?:\{baseDir\}|\$(?:\{(?:(?:CLAUDE_)?SKILL_DIR|CLAUDE_PLUGIN_ROOT)\}|(?:CLAUDE_)?SKILL_DIR|CLAUDE_PLUGIN_ROOT))["']?(?=[/\\]|$)/;
const CLIMBING = /^\.\.(?:\/|$)/;

export const climbs = (path: string): boolean => CLIMBING.test(path);

/** Joins relative paths, and resolves every dot segment that can be. */
export function joined(...paths: string[]): string {
  return posix.join('.', ...paths).replace(/^\.(?:\/|$)|\/$/, '');
}

export function readLink(written: string): WrittenPath {
  const [placeholder] = PLACEHOLDER.exec(written) ?? [];
  const rest = placeholder ? written.slice(placeholder.length).replace(/["']$/, '') : written;
  const text = rest.toWellFormed();
  // A slash may follow a "#" only after an extension, so that "C#/gone.md" is never taken for "C".
  const bare = [text.replace(/#[^#/]*$/, ''), text.replace(/(\.\w+)[?#].*$|[?#][^/]*$/s, '$1')];
  const spellings = [text, ...bare, ...bare.map((each) => unescape(each))];
  const paths = [...new Set(spellings.map((each) => joined(each.replaceAll('\\', '/'))))];
  if (!placeholder) return { paths };
  return { anchor: placeholder.includes('PLUGIN') ? 'plugin' : 'skill', paths };
}

// Only ASCII continues a path: Chinese has no spaces around one, and Markdown may put it between underscores.
const GOES_ON_BEFORE = /(?:[a-z\d-]\/?|[a-z\d]_|\.\.\/)$/i;
const GOES_ON_AFTER = /^[./_]?[a-z\d-]/i;
const CLIMBS = /(?:\.\.[/\\])+(?:\.\.)?/g;

/** Whether a text has any path that starts with as many ".." as this link. */
export function climbsAsFar(text: string, { paths }: WrittenPath): boolean {
  const heights = new Set(paths.map((path) => path.split('/').filter((part) => part === '..').length));
  return (text.match(CLIMBS) ?? []).some((start) => heights.has(Math.ceil(start.length / '../'.length)));
}

/** Whether a text has this very link, and not only a longer one that holds it. */
export function writes(text: string, { paths }: WrittenPath): boolean {
  const plain = text.replaceAll('\\', '/').replaceAll('SKILL_DIR/', ' ');
  return [plain, unescape(plain)].some((spelling) => {
    const composed = spelling.normalize();
    return paths.some((path) => path !== '' && standsAloneIn(composed, path.normalize()));
  });
}

function standsAloneIn(text: string, path: string): boolean {
  for (let start = text.indexOf(path); start !== -1; start = text.indexOf(path, start + 1)) {
    const end = start + path.length;
    const before = text.slice(Math.max(0, start - 3), start);
    if (!GOES_ON_BEFORE.test(before) && !GOES_ON_AFTER.test(text.slice(end, end + 2))) return true;
  }
  return false;
}
