import { hash, randomBytes } from 'node:crypto';

/** The prefix lets secret scanners recognise a key. */
export function makeKey(): string {
  return `skc_${randomBytes(32).toString('base64url')}`;
}

/** A key is 256 random bits, so a fast hash leaves nothing to guess. */
export function hashKey(key: string): string {
  return hash('sha256', key, 'hex');
}
