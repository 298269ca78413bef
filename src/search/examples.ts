import { z } from 'zod';
import { decodeText } from '../contract/text.js';
import { MIB } from '../skill/limits.js';
import { valueAt } from '../skill/format/frontmatter-flags.js';

/** One entry of a skill's file of trigger queries. */
export const triggerQuerySchema = z.object(
  {
    query: z.string('needs "query", as text').trim().min(1, 'has an empty "query"'),
    should_trigger: z.boolean('needs "should_trigger", as true or false without quotes'),
  },
  'is not an object',
);

export const MAX_QUERIES_FILE_BYTES = MIB;
const MAX_EXAMPLES = 200;

/** A list of entries, not yet checked. It has no `key` where it is the whole file. */
export interface QueryList {
  key?: string;
  entries: unknown[];
}

/** The lists in a parsed file of trigger queries: the file itself, or each list of queries that it wraps in an object. */
export function queryListsIn(json: unknown): QueryList[] {
  if (Array.isArray(json)) return [{ entries: json }];
  const holdsQueries = (value: unknown): value is unknown[] =>
    Array.isArray(value) && value.some((entry) => valueAt(entry, 'query') !== undefined);
  return Object.entries(typeof json === 'object' ? (json ?? {}) : {}).flatMap(([key, entries]) =>
    holdsQueries(entries) ? { key, entries } : [],
  );
}

/** The requests that should trigger the skill. A fault costs only the entry or file that has it, and `eval` names it. */
export function examplesIn(queriesFile: Uint8Array): string[] {
  let json: unknown;
  try {
    json = JSON.parse(decodeText(queriesFile) ?? '');
  } catch {
    return [];
  }
  const entries = queryListsIn(json).flatMap((list) => list.entries);
  return entries.slice(0, MAX_EXAMPLES).flatMap((entry) => {
    const { data } = triggerQuerySchema.safeParse(entry);
    return data?.should_trigger ? [data.query] : [];
  });
}
