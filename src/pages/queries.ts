import { z } from 'zod';
import { NAME_RULE } from '../contract/names.js';
import { listQuerySchema, nameSchema } from '../contract/requests.js';

// A form sends every field, so "all sources" arrives as an empty value.
const choice = z
  .union([nameSchema, z.literal('')], `must be ${NAME_RULE}`)
  .transform((id) => id || undefined)
  .optional();
const A_PAGE = 'must be a whole number from 1';
const page = z.coerce.number(A_PAGE).int(A_PAGE).min(1, A_PAGE).optional();
const revision = z
  .string()
  .regex(/^[0-9a-f]{4,64}$/, 'must be a revision, or at least its first 4 lower-case hex digits')
  .optional();

export const pageScopeSchema = z.object({
  source: choice.describe('Only this source.'),
  collection: choice.describe('Only this collection.'),
});

export const catalogQuerySchema = pageScopeSchema.extend({
  q: listQuerySchema.shape.q.describe('Ranks skills by relevance to this task.'),
  page: page.describe('The page of skills, from 1.'),
  'sign-in': z
    .string()
    .optional()
    .describe('Makes a browser ask for a key. If the value is the path of a page, the browser then goes there.'),
  'instead-of': z.string().optional().describe('With `sign-in`: asks until the key is not this caller’s.'),
});

const versionQuerySchema = pageScopeSchema.extend({
  revision: revision.describe('Exactly this content. Its first digits do, if only one version has them.'),
});

export const skillQuerySchema = versionQuerySchema.extend({
  from: revision.describe('Shows what changed from this revision to `revision`, or to the current one.'),
  file: z.string().optional().describe('With `from`: compares this file alone.'),
  'renamed-from': z.string().optional().describe('With `file`: its path in the revision `from`.'),
  page: page.describe('The page of files, from 1.'),
});

export const fileQuerySchema = versionQuerySchema.extend({
  view: z
    .enum(['source'], 'must be "source"')
    .optional()
    .describe('Shows Markdown as it is written, and the bytes of a binary file.'),
});

export const problemsQuerySchema = pageScopeSchema.extend({ page: page.describe('The page of problems, from 1.') });

export type CatalogQuery = z.output<typeof catalogQuerySchema>;
export type SkillQuery = z.output<typeof skillQuerySchema>;
export type FileQuery = z.output<typeof fileQuerySchema>;
export type ProblemsQuery = z.output<typeof problemsQuerySchema>;
