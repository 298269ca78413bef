import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { z } from 'zod';
import { CHINESE_CHAT } from './chinese-chat.js';

const skillSchema = z.object({ name: z.string(), description: z.string(), body: z.string(), source: z.string() });
const turnSchema = z.object({ set: z.string(), query: z.string() });
const requestSchema = turnSchema.extend({ relevant: z.array(z.string()).min(1) });
const typedSchema = z.object({
  kind: z.enum(['task', 'no-skill', 'chat']),
  lang: z.string(),
  query: z.string(),
  relevant: z.array(z.string()),
  keywords: z.string().optional(),
  followUps: z.array(z.string()).default([]),
});
const hintsSchema = z.object({ name: z.string(), phrases: z.array(z.string()) });
const toolSchema = z.object({
  name: z.string(),
  description: z.string(),
  examples: z.array(z.string()),
  queries: z.array(z.string()),
});

export type Skill = z.infer<typeof skillSchema>;
/** With nothing in `relevant` if no skill fits it. */
export type Request = z.infer<typeof requestSchema> & { context?: string[] };
export type Dataset = ReturnType<typeof readDataset>;

export function readSkills(folder: string): Skill[] {
  return parseLines(gunzipSync(readFileSync(join(folder, 'skills.jsonl.gz'))), skillSchema);
}

/** Ends the process with a line of usage if no folder is named. */
export function readDataset(folder: string | undefined, command: string) {
  if (!folder) {
    console.error(`Usage: ${command} <folder of the routing data, as docs/search.md describes it>`);
    process.exit(2);
  }
  const read = (file: string) => readFileSync(join(folder, file));
  const rows = parseLines(read('typed.jsonl'), typedSchema);
  const tasks = rows
    .filter(({ kind }) => kind === 'task')
    .map((row) => ({ ...row, lang: ['en', 'zh'].includes(row.lang) ? row.lang : 'other' }));
  const noSkill = [
    ...parseLines(read('no-skill.jsonl'), turnSchema),
    ...CHINESE_CHAT.map((query) => ({ set: 'zh-chat', query })),
    ...rows.filter(({ kind }) => kind !== 'task').map(({ kind, query }) => ({ set: `typed-${kind}`, query })),
  ];
  return {
    skills: readSkills(folder),
    typed: tasks.map(({ lang, query, relevant }): Request => ({ set: `typed-${lang}`, query, relevant })),
    keywords: tasks.flatMap(({ lang, keywords, relevant }): Request[] =>
      keywords ? [{ set: `keywords-${lang}`, query: keywords, relevant }] : [],
    ),
    followUps: tasks.flatMap(({ query, followUps, relevant }) =>
      followUps.map((turn, at): Request => ({
        set: 'follow-up',
        query: turn,
        relevant,
        context: [query, ...followUps.slice(0, at)],
      })),
    ),
    hints: new Map(
      parseLines(gunzipSync(read('hints.jsonl.gz')), hintsSchema).map(({ name, phrases }) => [name, phrases]),
    ),
    /** The test prompts that skills' authors ship. */
    requests: parseLines(read('queries.jsonl'), requestSchema),
    noSkill: noSkill.map((turn): Request => ({ ...turn, relevant: [] })),
    tools: parseLines(read('paraphrases.jsonl'), toolSchema).map((tool) => ({ ...tool, body: '' })),
  };
}

function parseLines<T>(bytes: Buffer, schema: z.ZodType<T>): T[] {
  return bytes
    .toString()
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => schema.parse(JSON.parse(line)));
}
