import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { messageOf } from '../contract/errors.js';
import { refusal, type Finding } from '../skill/finding.js';
import { MIB } from '../skill/limits.js';
import type { TreeFile } from '../skill/tree.js';
import { countLineEnds } from './markdown.js';

export const QUERIES_FILE = 'evals/eval_queries.json';

export interface TriggerQuery {
  query: string;
  shouldTrigger: boolean;
  line: number;
}

interface Reading {
  queries: TriggerQuery[];
  findings: Finding[];
}

const SHAPE = '{"query": "…", "should_trigger": true}';

const entrySchema = z.object(
  {
    query: z.string('needs "query", as text').trim().min(1, 'has an empty "query"'),
    should_trigger: z.boolean('needs "should_trigger", as true or false without quotes'),
  },
  'is not an object',
);

const invalid = (message: string, line = 1) => refusal('queries-invalid', message, { file: QUERIES_FILE, line });
const refuse = (message: string, line?: number): Reading => ({ queries: [], findings: [invalid(message, line)] });

/** The line on which each entry of a valid JSON array starts, which `JSON.parse` does not tell. */
function entryLines(json: string): number[] {
  const lines: number[] = [];
  let [line, depth, isEntryDue] = [1, 0, false];
  // With the escapes gone, a string is whatever stands between two quotes.
  for (const [token] of json.replace(/\\./g, '').matchAll(/"[^"]*"|\n|\S/g)) {
    if (token === '\n') {
      line++;
      continue;
    }
    if (isEntryDue) lines.push(line);
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    isEntryDue = depth === 1 && (token === '[' || token === ',');
  }
  return lines;
}

export function parseQueries(text: string): Reading {
  let entries: unknown;
  try {
    entries = JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    return refuse(
      `The file is not valid JSON: ${messageOf(error)}. Write one list in [ ], with straight double quotes, no comments and no comma after the last entry.`,
      countLineEnds(text.slice(0, Number(position ?? 0))) + 1,
    );
  }
  if (!Array.isArray(entries)) return refuse(`The file does not hold a list. Write it as [${SHAPE}, …].`);

  const lines = entryLines(text);
  const reading: Reading = { queries: [], findings: [] };
  for (const [index, entry] of entries.entries()) {
    const line = lines[index]!;
    const { data, error } = entrySchema.safeParse(entry);
    if (data) {
      reading.queries.push({ query: data.query, shouldTrigger: data.should_trigger, line });
    } else {
      const faults = error.issues.map(({ message }) => message).join(' and ');
      reading.findings.push(invalid(`Entry ${index + 1} ${faults}. Write it as ${SHAPE}.`, line));
    }
  }
  return reading;
}

export async function readQueries(file: TreeFile): Promise<Reading> {
  if (file.size > MIB) return refuse('The file is over the limit of 1 MiB. Keep the queries that tell the most.');
  const bytes = await file.read();
  if (!isUtf8(bytes) || bytes.includes(0))
    return refuse('The file is not UTF-8; it may be UTF-16 or a legacy code page. Save it with the encoding UTF-8.');
  return parseQueries(new TextDecoder().decode(bytes));
}
