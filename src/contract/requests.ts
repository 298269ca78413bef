import { z } from 'zod';
import { levelSchema } from './api.js';
import { CatalogError } from './errors.js';
import { MAX_NAME_LENGTH, NAME_PATTERN, NAME_RULE, readSkillName, REVISION_PATTERN } from './names.js';

export const MAX_PAGE = 1000;
export const DEFAULT_SEARCH_LIMIT = 10;
export const MAX_CONTEXT_TURNS = 10_000;
const MAX_ISSUES_TOLD = 10;

export const nameSchema = z
  .string()
  .max(MAX_NAME_LENGTH, `must be ${NAME_RULE}`)
  .regex(NAME_PATTERN, `must be ${NAME_RULE}`);
export const skillNameSchema = z
  .string()
  .refine((name) => readSkillName(name) !== undefined, `must be ${NAME_RULE}, with or without "<plugin>:" before it`);
export const sha256Schema = z.string().regex(REVISION_PATTERN, 'must be 64 lower-case hex digits');
export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });
export const baseUrlSchema = httpUrl
  .refine((url) => !/[?#]|^[^/]*\/\/[^/]*@/.test(url), 'must have no credential, query or fragment')
  .transform((url) => new URL(url).href.replace(/\/+$/, ''));

// People count characters, not UTF-16 units. Only a text near the limit has to be split.
const upTo = (most: number) =>
  z
    .string()
    .refine(
      (text) => text.length <= most || (text.length <= most * 2 && [...text].length <= most),
      `must be at most ${most} characters`,
    )
    .meta({ maxLength: most });

/** A list of at most `max` entries. zod's own `max` checks every entry first, and keeps an issue for each. */
export function boundedList<Entry extends z.ZodType>(entry: Entry, max: number) {
  return z.preprocess((list: z.input<Entry>[], context) => {
    if (Array.isArray(list) && list.length > max)
      context.addIssue({ code: 'custom', message: `must have at most ${max} entries` });
    return list;
  }, z.array(entry).max(max));
}

export const contextSchema = z.union(
  [boundedList(z.string(), MAX_CONTEXT_TURNS), z.string()],
  `must be a list of at most ${MAX_CONTEXT_TURNS} texts`,
);

const source = nameSchema.optional().describe('Only this source. Reaches shadowed skills and unlisted sources.');
const collection = nameSchema.optional().describe('Only this collection, and of each name the skill that it chose.');
const revision = sha256Schema.optional().describe('Exactly this content, or an error.');
const cursor = z.string().optional().describe('Opaque; taken from `next`.');
const format = z.enum(['json', 'prompt']).optional().describe('`prompt` gives an `<available_skills>` block.');
const limit = (number: z.ZodNumber | z.ZodCoercedNumber) =>
  number.int().min(1).max(MAX_PAGE).optional().describe('Entries on a page: 1,000 by default, or 10 in a search.');
const budget = (number: z.ZodNumber | z.ZodCoercedNumber) =>
  number
    .int()
    .min(0)
    .optional()
    .describe(
      'Estimated tokens. In a search: keep the leading entries that fit. With `format=prompt` and no `q`: a menu of every skill, in the richest form that fits.',
    );

const minConfidence = (number: z.ZodNumber | z.ZodCoercedNumber) =>
  number
    .min(0)
    .max(1)
    .optional()
    .describe(
      'In a search: leave out results of lower `confidence`. 0.1 suits a menu for a model, and 0.5 is safe to act on without one.',
    );

const INCLUDABLE = 'frontmatter|revision|links|examples';

export const listQuerySchema = z.object({
  q: upTo(1000).optional().describe('Ranks skills by relevance to this task, on one page.'),
  limit: limit(z.coerce.number()),
  cursor,
  source,
  collection,
  include: z
    .string()
    .regex(
      new RegExp(`^(?:${INCLUDABLE})(?:,(?:${INCLUDABLE})){0,3}$`),
      'must be frontmatter, revision, links or examples, with commas between',
    )
    .optional()
    .meta({
      description: 'Adds these fields to each entry, with commas between them.',
      examples: ['frontmatter,revision'],
    }),
  format,
  budget: budget(z.coerce.number()),
  minConfidence: minConfidence(z.coerce.number()),
});

export const searchBodySchema = z
  .object({
    q: upTo(32_000).meta({ description: 'The task.', examples: ['check that my release is ready'] }),
    limit: limit(z.number()),
    budget: budget(z.number()),
    source,
    collection,
    format,
    invocableOnly: z.boolean().optional().describe('Leaves out skills that are kept from models.'),
    minConfidence: minConfidence(z.number()),
    context: contextSchema
      .optional()
      .describe('Earlier turns, oldest first. They decide when `q` says little, and give way when it is clear.'),
  })
  .meta({ examples: [{ q: 'check that my release is ready' }] });

export const scopeQuerySchema = z.object({ source, collection });
export const pinQuerySchema = scopeQuerySchema.extend({ revision });
export const activationQuerySchema = pinQuerySchema.extend({
  format: z
    .enum(['json', 'markdown', 'prompt'])
    .optional()
    .describe('`markdown` gives the instructions alone, `prompt` a `<skill_content>` block.'),
  since: sha256Schema
    .optional()
    .describe(
      'A revision seen before. A replica that lacks it fetches first, or answers 503, so it gives nothing older.',
    ),
  purpose: z.enum(['download']).optional().describe('Wanted for its list of files, so not counted as an activation.'),
});

export const diagnosticsQuerySchema = z.object({
  source,
  collection,
  level: levelSchema.optional().describe('Only this level.'),
  limit: limit(z.coerce.number()),
  cursor,
});

export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, MAX_ISSUES_TOLD)
    .map(({ path, message }) => (path.length ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join('; ');
}

/** Parses a caller's input, or throws an `invalid_request` that names the parameter. */
export function checked<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (!result.success) throw new CatalogError('invalid_request', describeIssues(result.error));
  return result.data;
}
