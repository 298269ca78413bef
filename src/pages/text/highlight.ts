import { posix } from 'node:path';
import hljs from 'highlight.js/lib/common';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import powershell from 'highlight.js/lib/languages/powershell';

hljs.registerLanguage('dockerfile', dockerfile);
hljs.registerLanguage('powershell', powershell);

// Some grammars take quadratic time on a long line, such as a minified one.
const MAX_LINE_LENGTH = 2000;
const MAX_LENGTH = 128 * 1024;
const INTERPRETER = /^#!(?:\S*\/)?(?:env +(?:-\S+ +)*)?([a-z]+)/;
const SPAN = /<span class="[^"]*">|<\/span>/g;

/** Code as HTML, with its tokens in spans. Undefined for an unknown language, and for text that is too long. */
export function highlighted(code: string, language: string): string | undefined {
  if (!hljs.getLanguage(language) || code.length > MAX_LENGTH) return undefined;
  if (code.split('\n').some(({ length }) => length > MAX_LINE_LENGTH)) return undefined;
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}

function languageOf(path: string, firstLine: string): string {
  const interpreter = INTERPRETER.exec(firstLine)?.[1]?.replace('node', 'js');
  const names = [posix.extname(path).slice(1), interpreter ?? '', posix.basename(path)];
  return names.find((name) => hljs.getLanguage(name)) ?? '';
}

/** Each line of a file as HTML of its own: a token that spans lines is closed and opened again. */
export function highlightLines(lines: string[], path: string): string[] | undefined {
  const open: string[] = [];
  return highlighted(lines.join('\n'), languageOf(path, lines[0] ?? ''))
    ?.split('\n')
    .map((line) => {
      const start = open.join('');
      for (const [tag] of line.matchAll(SPAN)) {
        if (tag === '</span>') open.pop();
        else open.push(tag);
      }
      return start + line + '</span>'.repeat(open.length);
    });
}
