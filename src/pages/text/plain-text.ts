import { isUtf8 } from 'node:buffer';
import { decodeText } from '../../contract/text.js';
import { isSourceCode } from '../../inventory/scripts.js';
import type { SkillFile } from '../../skill/files/load.js';

const LINE_FEED = 0x0a;
const PDF_START = '%PDF-';
const TEXT_TYPE = /^text\/|[/+](?:json|xml|yaml|toml|sql)$/;

/** Whether a file is of no use as text. Source code never is, or one stray byte would keep it from review. */
export function isBinary({ path, hasShebang, looksLikeText, mediaType }: SkillFile, bytes?: Buffer): boolean {
  // A PDF can start like text.
  if (bytes?.toString('latin1', 0, PDF_START.length) === PDF_START && !isSourceCode(path)) return true;
  if (hasShebang || isSourceCode(path) || TEXT_TYPE.test(mediaType)) return false;
  if (!looksLikeText || mediaType === 'application/pdf') return true;
  return bytes !== undefined && !isUtf8(bytes);
}

/** Up to the last whole line, or else the last whole character. */
export function withoutCutEnd(start: Buffer): Buffer {
  const lastLineEnd = start.lastIndexOf(LINE_FEED) + 1;
  if (lastLineEnd > start.length / 2) return start.subarray(0, lastLineEnd);
  const startsACharacter = (byte: number) => byte >> 6 !== 0b10;
  return start.subarray(0, Math.max(start.length - 4, start.findLastIndex(startsACharacter)));
}

function inHex(run: string): string {
  return `⟦${[...run].map((byte) => byte.charCodeAt(0).toString(16).toUpperCase()).join(' ')}⟧`;
}

function decodeLine(line: string): string {
  const bytes = Buffer.from(line, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : line.replace(/[\x80-\xFF]+/g, inHex);
}

/** Any bytes as text, with LF line ends. No encoding is guessed: a line that is not UTF-8 has its bytes spelled out. */
export function textOf(content: Uint8Array): string {
  const text =
    decodeText(content) ??
    Buffer.from(content)
      .toString('latin1')
      .replace(/[^\n]+/g, decodeLine);
  // Where every other byte is zero, as in UTF-16, the code of each would bury the letters between them.
  return text.replaceAll('\r\n', '\n').replace(/(?<=\0[^])\0|\0(?=[^]\0)/g, '␀');
}
