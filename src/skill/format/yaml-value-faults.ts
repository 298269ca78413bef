import { parseSyntax, YamlProblem } from './yaml-syntax.js';

/** What is wrong and how to mend it. `line` counts from 0, in the lines that were judged. */
export interface YamlFault {
  line: number;
  cause: string;
  fix: string;
}

export const KEY = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s"'[\]{}#|>](?:(?!\s#).)*?)[ \t]*:(?:[ \t]+|$)/s;

const QUOTED = { '"': /^"(?:[^"\\]|\\.)*"/s, "'": /^'(?:[^']|'')*'(?!')/s };
const ESCAPE = /\\(?:[0abtnvfre "/\\N_LP\t\n]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|(\\)/g;
const QUOTE_IT = 'Put the whole value in double quotes.';

export const indentOf = (line: string): number => line.search(/[^ ]|$/);
const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length - 1;
const isEmpty = (line: string) => /^\s*(#|$)/.test(line);

/** Judges what stands after a value that ends at `end`. */
function afterEnd(text: string, end: number, onSameLine: Omit<YamlFault, 'line'>): YamlFault | undefined {
  const rest = text.slice(end).split('\n');
  const extra = rest.findIndex((line) => !isEmpty(line));
  if (extra === -1) return undefined;
  const line = lineAt(text, end) + extra;
  if (extra === 0) return { line, ...onSameLine };
  const fix = KEY.test(rest[extra]!.trim())
    ? 'Line it up with the key above it.'
    : 'Move the closing quote or bracket to the end of the value.';
  return { line, cause: 'the line is indented under a value that has ended', fix };
}

function quotedFault(text: string, quote: '"' | "'"): YamlFault | undefined {
  const [closed] = QUOTED[quote].exec(text) ?? [];
  if (closed === undefined) {
    const fix = /[”’“‘]\s*$/.test(text)
      ? `Replace the curly quote at its end with a straight one (${quote}).`
      : quote === '"' && /\\"\s*$/.test(text)
        ? 'Double the backslash before its last quote.'
        : `Add ${quote} at the end of the value, and indent any further lines of it.`;
    return { line: 0, cause: `the quote (${quote}) that opens the value is never closed`, fix };
  }
  const badEscape = quote === '"' ? [...closed.matchAll(ESCAPE)].find(([, bare]) => bare) : undefined;
  if (badEscape) {
    const fix = 'Double each backslash, or use single quotes.';
    return { line: lineAt(text, badEscape.index), cause: 'a backslash in double quotes starts an escape', fix };
  }
  const after = text.slice(closed.length).split('\n')[0]!.trim();
  const inner = quote === '"' ? 'Write each inner quote as \\".' : "Write each inner quote or apostrophe twice ('').";
  const fix = /^[,;]$|^["']$/.test(after)
    ? `Remove the ${after} after it.`
    : after.endsWith(quote)
      ? inner
      : `Move that quote to the end of the value. ${inner}`;
  return afterEnd(text, closed.length, { cause: 'text follows the quote that closes the value', fix });
}

function bracketFault(text: string): YamlFault | undefined {
  const open: { closer: string; index: number }[] = [];
  const unclosed = ({ closer, index }: (typeof open)[number]) => ({
    line: lineAt(text, index),
    cause: `the "${text[index]}" is never closed`,
    fix: `Close it with "${closer}", or put the whole value in double quotes.`,
  });
  for (const { 0: mark, index } of text.matchAll(/(?<=[\s[{,:])(?:"(?:[^"\\]|\\.)*"|'[^']*')|\s#.*|[[\]{}]/g)) {
    if (mark === '[' || mark === '{') open.push({ closer: mark === '[' ? ']' : '}', index });
    if (mark !== ']' && mark !== '}') continue;
    const last = open.pop()!;
    if (last.closer !== mark) return unclosed(last);
    if (open.length > 0) continue;
    const inside = parseSyntax(text.slice(0, index + 1));
    const fix = 'Put a comma between items, and quotes around any with special characters.';
    if (inside instanceof YamlProblem)
      return { line: lineAt(text, inside.offset), cause: 'the items in brackets cannot be told apart', fix };
    return afterEnd(text, index + 1, {
      cause: `text follows the closing "${mark}"`,
      fix: 'Remove it, or put the whole value in double quotes.',
    });
  }
  return unclosed(open.at(-1)!);
}

function blockFault([header, ...lines]: string[]): YamlFault | undefined {
  if (!/^[|>][-+\d]{0,2}(\s+#.*|\s*)$/s.test(header!)) {
    const fix = `Start the text on the next line, indented, or put the whole value in double quotes.`;
    return { line: 0, cause: `text follows the "${header![0]}" on its line`, fix };
  }
  const wanted = /^..?\d/.test(header!) ? 0 : indentOf(lines.find((line) => line.trim() !== '') ?? '');
  const shallow = lines.findIndex((line) => !isEmpty(line) && indentOf(line) < wanted);
  if (shallow === -1) return undefined;
  const fix = `Indent it by ${wanted} spaces or, if it is a key, line it up with the other keys.`;
  return { line: shallow + 1, cause: 'the line is indented less than the first line of its text', fix };
}

function plainFault(lines: string[]): YamlFault | undefined {
  const start = /^(?:[@`%,\]}]|[-?](?=\s|$)|\*(?![\w-]+\s*(?:\s#|$)))/.exec(lines[0]!)?.[0];
  if (start) return { line: 0, cause: `a value cannot start with "${start}"`, fix: QUOTE_IT };
  const line = lines.findIndex((each) => /:(\s|$)/.test(each.replace(/(^|\s)#.*/s, '')));
  if (line === -1) return undefined;
  if (line === 0) return { line, cause: 'the value holds a colon and a space', fix: QUOTE_IT };
  const fix = 'If it is a key, line it up with the key above it. If it is text, put the whole value in double quotes.';
  return { line, cause: 'the line has a colon, but is indented under a key that already has a value', fix };
}

/** Judges one value: what follows its key or dash, and then the lines that are indented under that. */
export function valueFault(lines: string[]): YamlFault | undefined {
  const first = lines[0]![0];
  if (first === '"' || first === "'") return quotedFault(lines.join('\n'), first);
  if (first === '[' || first === '{') return bracketFault(lines.join('\n'));
  return first === '|' || first === '>' ? blockFault(lines) : plainFault(lines);
}
