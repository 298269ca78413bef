const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Ends a sentence about a file that `decodeText` refuses. */
export const NOT_UTF8 = 'is not UTF-8; it may be UTF-16 or a legacy code page. Save it with the encoding UTF-8';

/** The text of UTF-8 bytes, without a byte order mark and with its line ends as they are. Undefined for other bytes. */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    return UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/** The start of a text, in at most `most` UTF-16 units, and never half of a character. */
export function startOf(text: string, most: number): string {
  if (text.length <= most) return text;
  return text.slice(0, text.codePointAt(most - 1)! > 0xffff ? most - 1 : most);
}

/** The same, with a mark where something was cut. */
export function clipped(text: string, most: number): string {
  return text.length <= most ? text : `${startOf(text, most - 1)}…`;
}

/** The end of a text, in at most `most` UTF-16 units, and never half of a character. */
export function endOf(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = text.length - most;
  return text.slice(text.codePointAt(start - 1)! > 0xffff ? start + 1 : start);
}

/** A text as one word of a POSIX shell, in quotes only if it needs them. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
