import { startOf } from '../contract/text.js';

/** No result is longer, in UTF-16 units, because hosts cut or refuse longer ones. */
export const MAX_RESULT = 50_000;
/** Of a file or a listing, in one result. */
export const MAX_EXCERPT = 32_000;
export const MAX_FIND = 500;

// A minified file is one line, so a long line is searched in parts.
const PART = 4 * MAX_FIND;

export type Text = AsyncIterable<string> | Iterable<string>;

/** The part of a text that a model asks for. It starts at `offset` or at `line`, whichever comes later. */
export interface TextRange {
  offset?: number;
  line?: number;
  find?: string;
}

/** A line, or a part of a long one. */
export interface LinePart {
  text: string;
  line: number;
  /** Its offset in the whole text. */
  start: number;
  isWholeLine: boolean;
}

export const goOn = (offset: number) => `[There is more. Call again with offset ${offset} to go on.]`;

async function pageFrom(text: Text, offset: number, line: number): Promise<string> {
  let page = '';
  let length = 0;
  let reached = 1;
  for await (const chunk of text) {
    let skipped = 0;
    for (let end; reached < line && (end = chunk.indexOf('\n', skipped)) !== -1; reached++) skipped = end + 1;
    if (reached < line) skipped = chunk.length;
    if (skipped > 0) offset = Math.max(offset, length + skipped);
    page += chunk.slice(Math.max(0, offset - length));
    length += chunk.length;
    if (page.length <= MAX_EXCERPT) continue;
    const shown = startOf(page, MAX_EXCERPT);
    return `${shown}\n\n${goOn(offset + shown.length)}`;
  }
  if (length === 0) return '[The file is empty.]';
  return page || `[The text has only ${length} characters, and ends before that. Give a smaller offset or line.]`;
}

/** Cuts a text into lines, and a long line into parts that overlap by enough to leave no match between them. */
class Splitter {
  #rest = '';
  #start = 0;
  #line = 1;
  #isInLine = false;

  constructor(private readonly overlap: number) {}

  *partsOf(chunk: string): Generator<LinePart> {
    const text = this.#rest + chunk;
    let at = 0;
    for (let end = text.indexOf('\n'); end !== -1 || text.length - at > PART;) {
      const endsLine = end !== -1 && end - at <= PART;
      yield {
        text: text.slice(at, endsLine ? end : at + PART),
        line: this.#line,
        start: this.#start + at,
        isWholeLine: endsLine && !this.#isInLine,
      };
      this.#isInLine = !endsLine;
      at = endsLine ? end + 1 : at + PART - this.overlap;
      if (!endsLine) continue;
      this.#line++;
      end = text.indexOf('\n', at);
    }
    this.#rest = text.slice(at);
    this.#start += at;
  }
}

async function* terminated(text: Text): AsyncGenerator<string> {
  yield* text;
  yield '\n';
}

/** The lines that contain `find`, in any letter case. */
export async function* partsWith(text: Text, find: string): AsyncGenerator<LinePart> {
  const wanted = find.toLowerCase();
  const splitter = new Splitter(find.length - 1);
  for await (const chunk of terminated(text))
    for (const part of splitter.partsOf(chunk)) if (part.text.toLowerCase().includes(wanted)) yield part;
}

export const numbered = ({ text, line, start, isWholeLine }: LinePart) =>
  `${line}${isWholeLine ? '' : ` (the part at offset ${start})`}: ${text}`;

async function linesWith(text: Text, find: string, offset: number, line: number): Promise<string> {
  let found = '';
  for await (const part of partsWith(text, find)) {
    if (part.start < offset || part.line < line) continue;
    const entry = `${numbered(part)}\n`;
    if (found.length + entry.length > MAX_EXCERPT) return `${found}\n${goOn(part.start)}`;
    found += entry;
  }
  return found.slice(0, -1) || '[No line contains that text. Try a shorter one, or read the file without find.]';
}

/** As much of a text as a model should get at once. It reads no further than that needs, and keeps no more. */
export async function excerptOf(text: Text, { offset = 0, line = 1, find }: TextRange): Promise<string> {
  const excerpt = find === undefined ? pageFrom(text, offset, line) : linesWith(text, find, offset, line);
  return (await excerpt).toWellFormed();
}
