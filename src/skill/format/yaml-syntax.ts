import { Composer, Lexer, Parser, type CST, type ParsedNode } from 'yaml';
import { LIMITS } from '../limits.js';

export class YamlProblem extends Error {
  constructor(
    readonly kind: 'syntax' | 'meaning' | 'limit',
    message: string,
    readonly offset: number,
    /** Set when the place and the cure are certain. */
    readonly fix?: string,
  ) {
    super(message);
  }
}

export function tooDeep(offset: number): YamlProblem {
  return new YamlProblem('limit', `it nests deeper than ${LIMITS.yamlDepth} levels`, offset);
}

// The library's own check for duplicate keys is quadratic, and its extra tags make values that JSON cannot hold.
const OPTIONS = { uniqueKeys: false, resolveKnownTags: false, schema: 'core', merge: false } as const;

// Beside the open collections, the parser's stack holds the document and one scalar.
const MAX_STACK = LIMITS.yamlDepth + 2;

/** Parses one YAML document. The parser is fed by hand so that deep nesting stops before anything recurses over it. */
export function parseSyntax(text: string): ParsedNode | null | YamlProblem {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_STACK) return tooDeep(parser.offset);
    // Only the first error is reported, and each of thousands more would cost a stack trace.
    if (tokens.at(-1)?.type === 'error') break;
  }
  for (const token of parser.end()) tokens.push(token);

  const [document, second] = new Composer(OPTIONS).compose(tokens, true, text.length);
  const error = document?.errors[0];
  if (error) return new YamlProblem('syntax', error.message, error.pos[0]);
  if (second) return new YamlProblem('meaning', 'it holds more than one document', second.range[0]);
  return document?.contents ?? null;
}
