/** No pointer is shorter than its three lines, and the format allows none of 1,024 bytes. */
const POINTER_BYTES = { min: 120, max: 1023 };
const POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n((?:ext-.*\r?\n)*)oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})\s*$/;

/** What git holds in the place of a file that is stored with Git LFS. */
export interface Pointer {
  /** The SHA-256 of the content. */
  oid: string;
  size: number;
  /** The content was changed on its way into LFS, by a program that only its author's config names. */
  hasExtensions: boolean;
}

/** Two pointers may give one object different sizes, of which only one is right. */
export const pointerKeyOf = ({ oid, size }: Pointer): string => `${oid} ${size}`;

export const mayBePointer = (size: number): boolean => size >= POINTER_BYTES.min && size <= POINTER_BYTES.max;

export function parsePointer(bytes: Buffer): Pointer | undefined {
  const [, extensions, oid, size] = POINTER.exec(bytes.toString('latin1')) ?? [];
  return oid ? { oid, size: Number(size), hasExtensions: extensions !== '' } : undefined;
}

export function pointerText({ oid, size }: Pointer): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`;
}
