import { parseSyntax, YamlProblem } from './yaml-syntax.js';

const ENTRY_START = /^([\p{L}\p{N}_][^\s:]*):(?:[ \t]|$)/u;
const LOWER_CASE_KEY = /^\s+[a-z][\w-]*:(?:\s|$)/;
const LEFT_TO_THE_AUTHOR = /^["'|>]|^\*\S+$/;

const isContinuation = (line: string) => line === '' || line[0] === ' ' || line[0] === '\t';

/** The entry's value as literal text, if the entry is broken in the one way that is safe to mend. */
function literalValue(lines: string[], key: string): string | undefined {
  const [first = '', ...rest] = lines;
  const inline = first.slice(key.length + 1).trim();
  const value = [inline, ...rest.map((line) => line.trim())].filter(Boolean).join(' ');
  const isBlockList = inline === '' && value.startsWith('- ');
  if (isBlockList || LEFT_TO_THE_AUTHOR.test(value) || rest.some((line) => LOWER_CASE_KEY.test(line))) return undefined;
  const alone = parseSyntax(lines.join('\n'));
  return alone instanceof YamlProblem && alone.kind === 'syntax' ? value : undefined;
}

/** Quotes each top-level value that does not parse on its own. Every entry keeps its line number. */
export function repairYaml(text: string): { text: string; keys: string[] } {
  const lines = text.split('\n');
  const keys: string[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    while (end < lines.length && isContinuation(lines[end]!)) end++;
    const key = ENTRY_START.exec(lines[start]!)?.[1];
    const value = key === undefined ? undefined : literalValue(lines.slice(start, end), key);
    if (key === undefined || value === undefined) continue;
    lines.fill('', start, end);
    lines[start] = `${key}: ${JSON.stringify(value)}`;
    keys.push(key);
  }
  return { text: lines.join('\n'), keys };
}
