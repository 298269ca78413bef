import { createHash } from 'node:crypto';
import { byteOrder } from './names.js';

// A script, ELF, Mach-O, and a universal Mach-O, whose small count of parts tells it from a Java class.
const PROGRAM_START =
  // eslint-disable-next-line no-control-regex
  /^(?:#!|\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xfe\xed\xfa[\xce\xcf]|\xca\xfe\xba[\xbe\xbf]\0\0\0[\x01-\x1f])/;

/** Whether a file is executable. Its first eight bytes tell, because modes are no part of a revision. */
export function isProgram(firstBytes: Buffer): boolean {
  return PROGRAM_START.test(firstBytes.toString('latin1', 0, 8));
}

/** The SHA-256 of the files' `sha256sum` lines. Digests are in hex. */
export function revisionOf(files: readonly { path: string; digest: string }[]): string {
  const lines = files.toSorted((a, b) => byteOrder(a.path, b.path)).map(({ digest, path }) => `${digest}  ${path}\n`);
  return createHash('sha256').update(lines.join('')).digest('hex');
}
