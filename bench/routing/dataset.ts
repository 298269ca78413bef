import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { z } from 'zod';
import type { SearchDocument } from '../../src/search/ranking.js';

const skillSchema = z.object({ name: z.string(), description: z.string(), body: z.string() });
const requestSchema = z.object({ set: z.string(), query: z.string(), relevant: z.array(z.string()).min(1) });

export type Request = z.infer<typeof requestSchema>;

export function readSkills(folder: string): SearchDocument[] {
  return parseLines(gunzipSync(readFileSync(join(folder, 'skills.jsonl.gz'))).toString(), skillSchema);
}

export function readRequests(folder: string): Request[] {
  return parseLines(readFileSync(join(folder, 'queries.jsonl'), 'utf8'), requestSchema);
}

function parseLines<T>(text: string, schema: z.ZodType<T>): T[] {
  return text
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => schema.parse(JSON.parse(line)));
}
