import { hash, randomBytes } from 'node:crypto';
import { DAY_MS, type AccessSettings } from '../config/access-schema.js';

const WARN_AHEAD_MS = 14 * DAY_MS;

/** The prefix lets secret scanners recognise a key. */
export function makeKey(): string {
  return `skc_${randomBytes(32).toString('base64url')}`;
}

/** A key is 256 random bits, so a fast hash leaves nothing to guess. */
export function hashKey(key: string): string {
  return hash('sha256', key, 'hex');
}

/** The start of the hash, so that a line of the log leads to its entry in the config. */
export function keyIdOf(sha256: string): string {
  return sha256.slice(0, 8);
}

/** A sentence for each key that has expired, or will within two weeks. */
export function keyWarnings(access: AccessSettings | undefined, now: Date | number): string[] {
  return (access?.keys ?? []).flatMap(({ id, sha256, expires }) => {
    const left = expires ? +expires - +now : Infinity;
    if (!expires || left > WARN_AHEAD_MS) return [];
    const key = `access.keys: the key "${id}" (${keyIdOf(sha256)})`;
    // The last moment at which it works, which for a date is on the day that the config names.
    const end = new Date(+expires - 1).toISOString().replace(/\.\d+/, '');
    return left > 0
      ? `${key} expires after ${end}. Give its callers a new one before then.`
      : `${key} expired after ${end}, and gets 401. Remove its entry.`;
  });
}
