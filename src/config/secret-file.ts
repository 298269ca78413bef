import { readFileSync } from 'node:fs';

/**
 * The secret that a file holds now, without the line feed that usually ends it. Undefined if the file is missing,
 * unreadable or empty. Call it at each use: mounted secrets are replaced while the service runs.
 */
export function readSecretFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim() || undefined;
  } catch {
    return undefined;
  }
}
