import { LIMITS } from '../limits.js';

export type Split =
  | { kind: 'found'; yamlStart: number; yamlEnd: number; bodyStart: number; openingLine: number }
  | { kind: 'incomplete' }
  | { kind: 'unopened'; line: number }
  | { kind: 'unclosed'; line: number }
  | { kind: 'too-large' };

const [TAB, LINE_FEED, RETURN, SPACE, DASH] = [0x09, 0x0a, 0x0d, 0x20, 0x2d];

function isBlank(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    if (bytes[at] !== SPACE && bytes[at] !== TAB && bytes[at] !== RETURN) return false;
  }
  return true;
}

/** Whether the bytes are a `---` line, or the beginning of one. */
function beginsFence(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < Math.min(start + 3, end); at++) if (bytes[at] !== DASH) return false;
  return isBlank(bytes, start + 3, end);
}

/**
 * Finds the frontmatter in the first bytes of a SKILL.md. It works on bytes so that the answer never
 * depends on how much of the body happened to be read.
 */
export function splitFrontmatter(bytes: Buffer, isWholeFile: boolean): Split {
  if (!isWholeFile && bytes.length < 3) return { kind: 'incomplete' };
  let start = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
  let opening: { line: number; yamlStart: number } | undefined;

  for (let line = 1; start < bytes.length; line++) {
    const feed = bytes.indexOf(LINE_FEED, start);
    const end = feed === -1 ? bytes.length : feed;
    const next = Math.min(end + 1, bytes.length);
    const mayBeFence = beginsFence(bytes, start, end);
    if (mayBeFence && feed === -1 && !isWholeFile) return { kind: 'incomplete' };
    const isFence = mayBeFence && end - start >= 3;

    if (!opening) {
      if (isFence) opening = { line, yamlStart: next };
      else if (!isBlank(bytes, start, end)) return { kind: 'unopened', line };
    } else if (isFence) {
      return {
        kind: 'found',
        yamlStart: opening.yamlStart,
        yamlEnd: start,
        bodyStart: next,
        openingLine: opening.line,
      };
    } else if (next - opening.yamlStart > LIMITS.frontmatterBytes) {
      return { kind: 'too-large' };
    }
    start = next;
  }
  if (!isWholeFile) return { kind: 'incomplete' };
  return opening ? { kind: 'unclosed', line: opening.line } : { kind: 'unopened', line: 1 };
}
