import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { Config } from './schema.js';
import { webhookSecretOf } from './secret-file.js';
import { describeUnfilled, describeUnsetSecret, READ_AS_WRITTEN } from './variables.js';

function unfilledIn(value: unknown, path: PropertyKey[]): string[] {
  if (READ_AS_WRITTEN.has(path.at(-1))) return [];
  if (Array.isArray(value)) return value.flatMap((entry, index) => unfilledIn(entry, [...path, index]));
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, entry]) => unfilledIn(entry, [...path, key]));
  const lack = describeUnfilled(value);
  return lack && !existsSync(String(value)) ? [`${z.core.toDotPath(path)}: ${lack}.`] : [];
}

/** A sentence for each variable or webhook secret that the config needs in vain. A source tells of its own token. */
export function unsetVariables(config: Config, environment: NodeJS.ProcessEnv): string[] {
  const secrets = config.sources.flatMap((source) => {
    const { id, webhookSecretEnv: name, webhookSecretFile: file } = source;
    if ((name ?? file) === undefined || webhookSecretOf(source, environment)) return [];
    const lack = name ? describeUnsetSecret('webhookSecretEnv', name) : 'Its webhookSecretFile is missing or empty.';
    return `The source "${id}" refuses every webhook. ${lack}`;
  });
  return [...unfilledIn(config, []), ...secrets];
}

/** A sentence for each setting that is valid, but likely not what was meant. */
export function settingWarnings({ sources }: Config): string[] {
  return sources
    .filter(({ kind, keepDeletedDays }) => kind === 'dir' && keepDeletedDays > 0)
    .map(({ id }) => `The source "${id}" is a folder, which has no history, so its keepDeletedDays does nothing.`);
}
