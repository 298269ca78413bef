import { z } from 'zod';
import { toName } from '../contract/names.js';
import {
  boundedList,
  checked,
  MAX_CONTEXT_TURNS,
  nameSchema,
  sha256Schema,
  skillNameSchema,
} from '../contract/requests.js';
import { MAX_FIND } from './excerpt.js';

const MAX_PATH = 4096;

const name = skillNameSchema.describe('The skill’s name, as search_skills gives it, or <plugin>:<name>.');
const source = nameSchema.optional().describe('Only this source of skills. Usually left out.');

export const searchInput = z.object({
  query: z
    .string()
    .optional()
    .describe(
      'Keywords for the kind of work, in English and in the user’s language, and not the user’s own words. ' +
        'For "my vlookup gives n/a": "spreadsheet excel formula". Leave it out for a menu of all skills.',
    ),
  context: z
    .preprocess((turns) => (typeof turns === 'string' ? [turns] : turns), boundedList(z.string(), MAX_CONTEXT_TURNS))
    .optional()
    .describe('Earlier requests in this conversation, oldest first. Give them when the query alone says little.'),
  minConfidence: z.coerce
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe('From 0 to 1. With 0.5, weak matches are left out.'),
  source,
});

export const activateInput = z.object({
  name,
  source,
  revision: sha256Schema.optional().describe('Exactly this revision. Leave it out for the current one.'),
});

export const readInput = z.object({
  name,
  path: z
    .string()
    .max(MAX_PATH)
    .default('.')
    .describe(
      'A file or folder, as the skill writes it or from the skill’s own folder ("."). ../<skill>/<file> is a file of another skill.',
    ),
  source: source.describe('The source that activate_skill gave.'),
  revision: sha256Schema.optional().describe('The revision that activate_skill gave.'),
  offset: z.coerce.number().int().min(0).optional().describe('Where to go on from, as an earlier result gave it.'),
  line: z.coerce.number().int().min(0).optional().describe('Start at this line, as find numbers them.'),
  find: z
    .string()
    .max(MAX_FIND)
    .regex(/^.*$/, 'must be a single line')
    .optional()
    .describe(
      'Give only the lines that contain this text, in any letter case, from a file or from all files of a folder. Not a pattern.',
    ),
});

/** Only the keywords that every model provider accepts. The limits are checked all the same. */
export function jsonSchemaOf(schema: z.ZodObject): Record<string, unknown> {
  const { properties = {}, required } = z.toJSONSchema(schema);
  const plain = Object.entries(properties as Record<string, z.core.JSONSchema.BaseSchema>).map(
    ([key, { type, items, description }]) => [key, { type, ...(items && { items }), description }] as const,
  );
  return { type: 'object', properties: Object.fromEntries(plain), required };
}

/** Hosts show skills as `plugin:name` or `/name`, installers as `owner/repo@name`, and models copy that or write a title. */
function plainName(written: string): string {
  const [name = '', prefix = ''] = written.split(/[:@]/).reverse();
  const plugin = toName(prefix.slice(prefix.lastIndexOf('/') + 1));
  return (plugin && `${plugin}:`) + name.trim().replace(/^\//, '').replace(/[ _]/g, '-').toLowerCase();
}

/** A search result also gives a location, `…/skills/<name>?source=<id>`, which models pass as the name. */
function skillIn(written: string): Record<string, string> {
  const [, name = written, query] = /(?:^|\/)skills\/([^/?]+)\/?(\?[^/]*)?$/.exec(written.trim()) ?? [];
  const pin = [...new URLSearchParams(query)].filter(([key]) => key === 'source' || key === 'revision');
  return { ...Object.fromEntries(pin), name: plainName(name) };
}

const argumentsSchema = z.record(z.string(), z.unknown(), 'The arguments must be an object.');

/** Models fill a parameter that they have no use for with null or an empty string. */
export function argumentsOf<Schema extends z.ZodObject>(schema: Schema, input: unknown): z.output<Schema> {
  const given = checked(argumentsSchema, input ?? {});
  const filled = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null && value !== ''));
  if (typeof filled.name !== 'string') return checked(schema, filled);
  const { name, ...pin } = skillIn(filled.name);
  return checked(schema, { ...pin, ...filled, name });
}
