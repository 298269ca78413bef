import { existsSync } from 'node:fs';
import { z } from 'zod';
import { isGitUrl } from './git-address.js';
import type { Config } from './schema.js';
import { describeUnfilled, READ_AS_WRITTEN } from './variables.js';

interface Issue {
  path: PropertyKey[];
  message: string;
}

const EXPECTED: Partial<Record<string, string>> = {
  string: 'must be one text, not a list or a section',
  number: 'must be a number',
  int: 'must be a whole number',
};

/** In place of zod's own words for a wrong type, which speak of `undefined` and `NaN`. */
export function describeType(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is missing' : EXPECTED[issue.expected];
}

/** Names the place as the file has it, where a list may be written as its only entry. It quotes no value. */
export function describeIssue({ path, message }: Issue, settings: unknown): string {
  let value = settings;
  const written = path.filter((step) => {
    if (typeof step === 'number' && !Array.isArray(value)) return false;
    value = (value as Record<PropertyKey, unknown> | undefined)?.[step];
    return true;
  });
  const unfilled = READ_AS_WRITTEN.has(path.at(-1)) ? undefined : describeUnfilled(value);
  return [z.core.toDotPath(written), unfilled ?? message].filter(Boolean).join(': ');
}

const LOCATION_KEYS = ['dir', 'git', 'ref', 'path'] as const;
type LocationKey = (typeof LOCATION_KEYS)[number];

function mistakeIn(key: LocationKey, value: string | undefined): string | undefined {
  if (value === undefined || existsSync(value)) return undefined;
  if (key === 'git' && /:\/\/[^/]*#/.test(value)) return 'has a "#" in its password. Write it as %23, or use tokenEnv';
  if (key === 'git' && !value.includes(':') && /\/(?:github\.com|gitlab\.com|bitbucket\.org)\//.test(value))
    return 'is read as a folder. Start a URL with https://';
  if (key !== 'dir') return describeUnfilled(value);
  if (isGitUrl(value)) return 'is the URL of a repository. Write "git:" in place of "dir:"';
  if (/[/\\]\$[A-Z_]/.test(value)) return 'names no folder. Write a variable with braces, as ${NAME}';
  if (/[/\\]~\w/.test(value)) return 'names no folder. Only "~/" stands for a home folder, so write the whole path';
  return describeUnfilled(value);
}

function mistakesInSource(source: Partial<Record<LocationKey, string>>, index: number): Issue[] {
  return LOCATION_KEYS.flatMap((key) => {
    const message = mistakeIn(key, source[key]);
    return message ? { path: ['sources', index, key], message } : [];
  });
}

/** Values that the schema takes, but with which the service could never be ready, and would not say why. */
export function mistakesIn({ host, sources }: Config): Issue[] {
  const message = describeUnfilled(host);
  const inSources = sources.flatMap((source, index) => (source.optional ? [] : mistakesInSource(source, index)));
  return message ? [{ path: ['host'], message }, ...inSources] : inSources;
}
