import { quoted, warning, type Finding } from '../skill/finding.js';
import { KIB } from '../skill/limits.js';
import { countLineEnds } from './markdown.js';

const INVISIBLE = /[\u{E0000}-\u{E007F}]+|[\u202A-\u202E\u2066-\u2069]/u;
/** The flags of England, Scotland and Wales are spelled with tag characters. */
const FLAGS = new RegExp(String.raw`\p{RGI_Emoji_Tag_Sequence}`, 'gv');
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
/** Right-to-left text needs embeddings and isolates. It never needs the two overrides. */
const EMBEDDINGS = /[\u202A-\u202C\u2066-\u2069]/g;
const FIRST_TAG = 0xe0000;
const LONGEST_HELD_LINE = 64 * KIB;

function describe(run: string): string {
  const codes = [...run.slice(0, KIB)].map((character) => character.codePointAt(0)!);
  const first = `U+${codes[0]!.toString(16).toUpperCase()}`;
  if (codes[0]! < FIRST_TAG)
    return `the direction control ${first}, so a reviewer sees it in another order than a model`;
  const hidden = String.fromCharCode(...codes.map((code) => code - FIRST_TAG));
  return `Unicode tag characters, from ${first}, that spell ${quoted(hidden)} to a model and nothing to a reviewer`;
}

function hiddenRunOf(line: string): string | undefined {
  const withoutFlags = line.replace(FLAGS, '');
  return INVISIBLE.exec(RIGHT_TO_LEFT.test(line) ? withoutFlags.replace(EMBEDDINGS, '') : withoutFlags)?.[0];
}

/** The same text in pieces that end with a line, unless that line is very long. */
async function* wholeLines(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
  let held = '';
  for await (const chunk of chunks) {
    held += chunk;
    const end = held.lastIndexOf('\n') + 1 || (held.length > LONGEST_HELD_LINE ? held.length : 0);
    yield held.slice(0, end);
    held = held.slice(end);
  }
  yield held;
}

/** One finding for a text, at the first line that hides something. */
export async function checkInvisibleText(chunks: AsyncIterable<string> | Iterable<string>): Promise<Finding[]> {
  let first: { run: string; line: number } | undefined;
  let affected = 0;
  let line = 1;
  for await (const text of wholeLines(chunks)) {
    for (const [index, run] of (INVISIBLE.test(text) ? text.split('\n').map(hiddenRunOf) : []).entries()) {
      if (run === undefined) continue;
      first ??= { run, line: line + index };
      affected++;
    }
    line += countLineEnds(text);
  }
  if (!first) return [];
  const fix = `Delete the invisible characters${affected > 1 ? `, which stand on ${affected} lines of this file` : ''}.`;
  return [warning('invisible-text', `This line holds ${describe(first.run)}. ${fix}`, { line: first.line })];
}
