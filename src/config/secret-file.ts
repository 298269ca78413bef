import { readFileSync } from 'node:fs';
import type { SourceSettings } from './source-schema.js';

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

/** The secret that a source's webhook has now, if it has one. */
export function webhookSecretOf(source: SourceSettings, environment: NodeJS.ProcessEnv): string | undefined {
  if (source.webhookSecretFile !== undefined) return readSecretFile(source.webhookSecretFile);
  return (source.webhookSecretEnv && environment[source.webhookSecretEnv]?.trim()) || undefined;
}
