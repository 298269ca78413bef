import { FAILSAFE_SCHEMA, load, Type, YAMLException, type Mark } from 'js-yaml';
import { UsageError } from '../contract/errors.js';

const MAX_DEPTH = 32;
/** Counted with each alias written out, which is what the checks that follow must walk. */
const MAX_VALUES = 500_000;

// Every scalar is text, whatever its standard tag, and the config's schema converts numbers and switches.
const ALL_TEXT = FAILSAFE_SCHEMA.extend(new Type('tag:yaml.org,2002:', { kind: 'scalar', multi: true }));

const HINTS: [sign: RegExp, advice: string][] = [
  // No-break and full-width spaces, and the full-width colon.
  [/[\u00a0\u3000\uff1a]/, 'retype the spaces and colons as plain ASCII'],
  [/[[{,]\s{0,80}(?:\w+: +)?[^\s'"]{0,200}\$\{/, 'put a value with ${NAME} in quotes, as it is inside [ ] or { }'],
  [/[\s[,]\*/, 'put a value that starts with * in quotes'],
  [/[\s[,]!/, 'put a value that starts with ! in quotes'],
  [/^```/, 'remove the Markdown fence, and the one that closes it'],
];

/** The parser often notices a fault one line late, so the line before is looked at too. */
function hintNear(lines: readonly string[], line: number): string {
  for (const number of [line, line - 1]) {
    const advice = HINTS.find(([sign]) => sign.test(lines[number - 1]?.slice(0, 2000) ?? ''))?.[1];
    if (advice) return `. On line ${number} ${advice}`;
  }
  return '';
}

function describeFault(error: YAMLException, text: string): string {
  const mark = error.mark as Mark | undefined;
  if (!mark) return 'the file holds a second YAML document. Remove the "---" that starts it';
  const line = mark.line + 1;
  if (error.reason.startsWith('nesting')) return `line ${line} is nested over the limit of ${MAX_DEPTH} levels`;
  // From these marks on, the library's messages quote the file, which may hold a secret.
  const reason = error.reason.split(/ ["!]|: /, 1)[0]!;
  return `line ${line} is not valid YAML: ${reason}${hintNear(text.split(/\r\n?|\n/, line), line)}`;
}

/**
 * A config's YAML as lists, objects and texts, with each alias copied and each text passed through `convert`.
 * It uses js-yaml, which stops at the first fault and reads 5,000 keys five times as fast as the parser of frontmatter.
 */
export function parseConfigYaml(file: string, text: string, convert: (text: string, key: string) => string): unknown {
  let values = 0;

  function copy(value: unknown, key: string, depth: number): unknown {
    if (++values > MAX_VALUES || depth > MAX_DEPTH)
      throw new UsageError(
        `${file}: with its aliases written out, the config is over the limit of ${MAX_VALUES} values or ${MAX_DEPTH} levels`,
      );
    if (typeof value === 'string') return convert(value, key);
    if (value === null || value === undefined) return '';
    if (Array.isArray(value)) return value.map((entry) => copy(entry, key, depth + 1));
    return Object.fromEntries(Object.entries(value).map(([name, entry]) => [name, copy(entry, name, depth + 1)]));
  }

  try {
    const options = { schema: ALL_TEXT, maxDepth: MAX_DEPTH };
    return copy(load(text, options), '', 0);
  } catch (error) {
    throw error instanceof YAMLException ? new UsageError(`${file}: ${describeFault(error, text)}`) : error;
  }
}
