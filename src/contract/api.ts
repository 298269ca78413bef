import { z } from 'zod';
import { ERROR_CODES } from './error-codes.js';

/** A search result whose `confidence` is below this is weak. */
export const CONFIDENT = 0.5;

const EXAMPLE_DIGEST = '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08';
const EXAMPLE_COMMIT = '3b18e512dba79e4c8300dd08aeb37f8e728b8dad';

const text = (description: string, example: string) => z.string().meta({ description, examples: [example] });
const count = (description: string, example: number) =>
  z
    .int()
    .min(0)
    .meta({ description, examples: [example] });

const revision = text('SHA-256 of the `sha256sum` lines of all of the skill’s files.', EXAMPLE_DIGEST);
const frontmatter = z.record(z.string(), z.unknown()).meta({
  description: 'Every field of the frontmatter.',
  examples: [{ name: 'release-check', description: 'Checks that a project is ready for a release.' }],
});
const next = z
  .string()
  .nullable()
  .meta({ description: 'The URL of the next page.', examples: [null] });

const identity = {
  name: text('Unique within a source.', 'release-check'),
  description: text('What the skill does and when to use it.', 'Checks that a project is ready for a release.'),
  source: text('The id of the source that holds the skill.', 'platform'),
  path: text('The skill’s folder, relative to its source.', 'ops/release-check'),
  plugin: text('The plugin that it belongs to. `<plugin>:<name>` also finds it.', 'ops').optional(),
  modelInvocable: z.literal(false).optional().describe('Present when its author keeps the skill from models.'),
  stale: z.literal(true).optional().describe('Present when the last good version stands in for a broken one.'),
  held: z.literal(true).optional().describe('Present when the config holds the skill at this revision.'),
  deprecated: text('From `metadata.deprecated`. The skill still works.', 'Use release-gate.').optional(),
};

export const levelSchema = z.enum(['error', 'warning', 'info']);

export const diagnosticSchema = z
  .object({
    level: levelSchema.describe('A skill with an `error` is not served.'),
    code: text('Stable name of the rule.', 'name-mismatch'),
    message: text('The cause and the fix.', 'The name "release" differs from the folder "release-check". Rename one.'),
    source: identity.source,
    path: identity.path,
    file: text('The file concerned, relative to `path`.', 'SKILL.md').optional(),
    line: count('The line in that file, from 1.', 2).optional(),
  })
  .meta({ id: 'Diagnostic' });

export const skillSummarySchema = z
  .object({
    ...identity,
    url: text('Where to activate the skill.', '/skills/release-check'),
    frontmatter: frontmatter.optional(),
    revision: revision.optional(),
    links: z
      .array(z.string())
      .optional()
      .describe('The paths of the form `../<name>/<file>` that its Markdown writes. They need not lead anywhere.'),
    examples: z
      .array(z.string())
      .optional()
      .describe('The requests of its `eval_queries.json` that should trigger it.'),
    matched: z.array(z.string()).optional().describe('In a search: the query’s words in the name or description.'),
    confidence: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('In a search: how likely it is that the skill fits. Below 0.5 it is weak.'),
    reason: text(
      'In a search: why it was found, where `matched` does not tell.',
      'Found in the body of its instructions.',
    ).optional(),
  })
  .meta({ id: 'SkillSummary' });

export const skillListSchema = z
  .object({
    skills: z.array(skillSummarySchema),
    total: count('Entries before `limit` and `budget`.', 1),
    next,
    missingSources: z
      .array(z.string())
      .optional()
      .describe('Present when sources in scope have not loaded, so their skills are lacking.'),
    tokens: count('With `budget`: estimated size of the prompt block.', 64).optional(),
    omitted: count('With `budget`: entries that did not fit.', 0).optional(),
  })
  .meta({ id: 'SkillList' });

export const resourceSchema = z
  .object({
    path: text('Relative to the skill’s folder.', 'references/checklist.md'),
    kind: z.enum(['reference', 'script', 'asset', 'other']),
    mediaType: text('Source code is `text/plain`.', 'text/markdown'),
    size: count('In bytes.', 733),
    digest: text('SHA-256 of the file.', `sha256:${EXAMPLE_DIGEST}`),
    executable: z.boolean().default(false).describe('It starts with `#!`, or as a compiled program does.'),
    shared: z
      .literal(true)
      .optional()
      .describe('Present when the file lies outside the skill: in the source, at the path after `_shared/`.'),
    url: text(
      'Pinned to this revision.',
      `/skills/release-check/resources/references/checklist.md?source=platform&revision=${EXAMPLE_DIGEST}`,
    ),
  })
  .meta({ id: 'Resource' });

export const activationSchema = z
  .object({
    ...identity,
    pluginPath: text('The plugin’s folder, relative to the source; `.` for the source itself.', 'ops').optional(),
    revision,
    frontmatter,
    declaredTools: z
      .array(z.string())
      .meta({ description: 'The skill’s `allowed-tools`. A declaration: it grants nothing.', examples: [['Read']] }),
    instructions: text('The body of SKILL.md.', '# Release check\n\n1. Find the target version and branch.'),
    tokens: count('An estimate for `instructions`.', 412),
    linkedSkills: z.array(z.string()).meta({
      description: 'The skills that its Markdown points into, and that the caller may see.',
      examples: [[]],
    }),
    sameName: z
      .array(z.string())
      .optional()
      .describe('Present when other plugins have a skill of this name: each as `<plugin>:<name>`.'),
    resources: z.array(resourceSchema).describe('Every file but SKILL.md, sorted by path.'),
    archiveUrl: text(
      'The whole skill as a zip, pinned to this revision.',
      `/skills/release-check/archive.zip?source=platform&revision=${EXAMPLE_DIGEST}`,
    ),
    diagnostics: z.array(diagnosticSchema),
  })
  .meta({ id: 'Activation' });

export const versionSchema = z
  .object({
    revision,
    commit: text('The commit that brought this content. Null in a folder source.', EXAMPLE_COMMIT).nullable(),
    date: text('That commit’s date.', '2026-03-04T09:30:00.000Z').nullable(),
    subject: text('That commit’s subject.', 'Check for stray build output').nullable(),
    author: text('That commit’s author.', 'release-bot').nullable(),
  })
  .meta({ id: 'Version' });

export const versionListSchema = z.object({ versions: z.array(versionSchema) }).meta({ id: 'VersionList' });

export const diagnosticListSchema = z
  .object({ diagnostics: z.array(diagnosticSchema), total: count('Entries before `limit`.', 1), next })
  .meta({ id: 'DiagnosticList' });

export const sourceStatusSchema = z
  .object({
    id: identity.source,
    kind: z.enum(['dir', 'git']),
    state: z.enum(['ok', 'stale', 'failed']).describe('`stale`: the last sync failed. `failed`: never loaded.'),
    skills: count('Skills served from this source.', 3),
    commit: text('The commit being served.', EXAMPLE_COMMIT).nullable(),
    syncedAt: text('The last successful sync.', '2026-03-04T09:31:00.000Z').nullable(),
    error: z
      .string()
      .nullable()
      .meta({ description: 'Why the last sync failed.', examples: [null] }),
  })
  .meta({ id: 'SourceStatus' });

export const sourceListSchema = z.object({ sources: z.array(sourceStatusSchema) }).meta({ id: 'SourceList' });

export const collectionSchema = z
  .object({
    id: text('As the config names it.', 'support'),
    description: text('Whom it is for. Empty if the config does not say.', 'For the support desk'),
    skills: count('The skills in it that this caller may see.', 12),
    tokens: count('An estimate for the `<available_skills>` block of those skills.', 940),
    url: text('Lists those skills.', '/skills?collection=support'),
  })
  .meta({ id: 'Collection' });

export const collectionListSchema = z.object({ collections: z.array(collectionSchema) }).meta({ id: 'CollectionList' });

export const configStatusSchema = z
  .object({
    digest: text('SHA-256 of the config file that is in force. Null without a file.', EXAMPLE_DIGEST).nullable(),
    appliedAt: text('When it was put in force.', '2026-03-04T09:31:00.000Z'),
    error: z
      .string()
      .nullable()
      .meta({ description: 'Why the file as it is now has been refused.', examples: [null] }),
    needsRestart: z.array(z.string()).describe('Settings that the file changes, and that take hold only at a start.'),
  })
  .meta({ id: 'ConfigStatus' });

export const problemSchema = z
  .object({
    type: text('Always `about:blank`; branch on `code`.', 'about:blank'),
    title: text('The name of the status.', 'Not Found'),
    status: count('The HTTP status.', 404),
    detail: text('What went wrong, for a person.', 'There is no skill named "relase-check".'),
    code: z.enum(ERROR_CODES).meta({ examples: ['skill_not_found'] }),
    requestId: text('Also in the request’s log line.', 'k3v9x1c7-2f'),
    suggestions: z.array(z.string()).optional().describe('The nearest skill names or file paths.'),
    diagnostics: z.array(diagnosticSchema).optional().describe('Why a skill was refused.'),
  })
  .meta({ id: 'Problem' });

export type Level = z.infer<typeof levelSchema>;
export type Diagnostic = z.infer<typeof diagnosticSchema>;
export type SkillSummary = z.infer<typeof skillSummarySchema>;
export type SkillList = z.infer<typeof skillListSchema>;
export type Resource = z.infer<typeof resourceSchema>;
export type Activation = z.infer<typeof activationSchema>;
export type Version = z.infer<typeof versionSchema>;
export type SourceStatus = z.infer<typeof sourceStatusSchema>;
export type Collection = z.infer<typeof collectionSchema>;
export type ConfigStatus = z.infer<typeof configStatusSchema>;
export type Problem = z.infer<typeof problemSchema>;
