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
