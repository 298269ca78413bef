import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { clipped } from '../contract/text.js';
import { boundedList } from '../contract/requests.js';
import { nearestKey } from './nearest-key.js';

const MAX_LIST_ENTRIES = 20_000;
const MAX_UNKNOWN_KEYS_TOLD = 5;

// Flags, variables and the config file all arrive as text, so that `ref: 1.10` keeps its last digit.
export const switchSchema = z.union([z.boolean(), z.stringbool()], 'must be true or false');
export const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value: number | string) => (typeof value === 'string' && value.trim() ? Number(value) : value), schema);
export const filled = z.string().min(1, 'must not be empty');

export const skillPattern = z
  .string()
  .regex(
    /^[a-z0-9*-]+\/(?:[a-z0-9*-]+:)?[a-z0-9*-]+$/,
    'must be <source id>/<skill name> or <source id>/<plugin>:<skill name>, with * for any text',
  );

export const areDistinct = (texts: readonly string[]) => new Set(texts).size === texts.length;

/** YAML's ways to say nothing, as they look when every scalar is read as text. */
export const isLeftEmpty = (value: unknown) => value === null || value === '' || value === '~' || value === 'null';

/** A list, which may be left empty, or written as its only entry. */
export function list<Entry extends z.ZodType>(entry: Entry) {
  return z.preprocess(
    (value: z.input<Entry>[], context): unknown => {
      const written: unknown = value;
      if (typeof written === 'string' && written.includes(', '))
        context.addIssue({
          code: 'custom',
          message: 'is one text with commas. Put a list in brackets: [first, second]',
        });
      return written === undefined || isLeftEmpty(written) ? [] : [written].flat();
    },
    boundedList(entry, MAX_LIST_ENTRIES),
  );
}

function describeUnknown(written: string, known: string[]): string {
  // What follows the colon is the value, which may be a secret.
  const [key = '', ...value] = written.split(/[:=]/);
  if (value.length > 0) return `"${key}" needs a colon and a space before its value`;
  const { nearest, isLikely } = nearestKey(key, known);
  return `"${clipped(key, 64)}" is not a key here. ${isLikely ? `Is "${nearest}" meant?` : `The keys are ${known.join(', ')}`}`;
}

/** Keys and values. A key that is not in `shape` is refused, and the message names the one that was likely meant. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, MAX_UNKNOWN_KEYS_TOLD)
            .map((key) => describeUnknown(key, known))
            .join('; ')
        : `must be "key: value" lines, such as "${known[0]}:"`,
  });
}

/** Reads a leading `~` as a shell would, unless `base` really holds that path. */
export function withHome(path: string, base = '.'): string {
  return /^~(?:[/\\]|$)/.test(path) && !existsSync(resolve(base, path)) ? join(homedir(), path.slice(1)) : path;
}
