import { messageOf } from '../contract/errors.js';
import { decodeText, NOT_UTF8 } from '../contract/text.js';
import { MAX_QUERIES_FILE_BYTES, queryListsIn, triggerQuerySchema } from '../search/examples.js';
import { refusal, type Finding } from '../skill/finding.js';
import { QUERIES_FILE } from '../skill/files/partial-reads.js';
import type { TreeFile } from '../skill/tree.js';
import { countLineEnds } from './markdown.js';

export interface TriggerQuery {
  query: string;
  shouldTrigger: boolean;
  line: number;
}

interface TriggerFile {
  queries: TriggerQuery[];
  findings: Finding[];
}

const SHAPE = '{"query": "…", "should_trigger": true}';

const invalid = (message: string, line = 1) => refusal('queries-invalid', message, { file: QUERIES_FILE, line });
const refuse = (message: string, line?: number): TriggerFile => ({ queries: [], findings: [invalid(message, line)] });

/** With the escapes gone, a string is whatever stands between two quotes. */
const withEmptyStrings = (json: string) => json.replace(/\\./g, '').replace(/"[^"\n]*"/g, '""');

/** `JSON.parse` gives no position for a stray token, such as a last comma, a comment or Python's `True`. */
function lineOfFault(text: string, message: string): number {
  const position = /at position (\d+)/.exec(message)?.[1];
  if (position !== undefined) return countLineEnds(text.slice(0, Number(position))) + 1;
  const bare = withEmptyStrings(text).replace(/true|false|null|-?\d[\d.eE+-]*/g, '0');
  const stray = bare.search(/,\s*[\]},]|[^ \t\r\n0"[\]{}:,]/);
  return countLineEnds(stray === -1 ? bare.trimEnd() : bare.slice(0, stray)) + 1;
}

/** The line on which each entry of a list starts, which `JSON.parse` does not tell. The list is the valid `json`, or under its `key`. */
function entryLines(json: string, key: string | undefined): number[] {
  const lines: number[] = [];
  const listDepth = key === undefined ? 1 : 2;
  let [line, depth, isEntryDue, isInList] = [1, 0, false, key === undefined];
  for (const [token] of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\n|\S/g)) {
    if (token === '\n') {
      line++;
      continue;
    }
    if (isEntryDue) lines.push(line);
    if (depth < listDepth && token.startsWith('"')) isInList = JSON.parse(token) === key;
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    isEntryDue = isInList && depth === listDepth && (token === '[' || token === ',');
  }
  return lines;
}

export function parseQueries(text: string): TriggerFile {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return refuse(
      `The file is not valid JSON (${messageOf(error).replace(/ is not valid JSON$/, '')}). Write one list in [ ], with straight double quotes, no comments and no comma after the last entry.`,
      lineOfFault(text, messageOf(error)),
    );
  }
  const lists = queryListsIn(json);
  if (lists.length === 0) return refuse(`The file does not hold a list of queries. Write it as [${SHAPE}, …].`);

  const lines = lists.flatMap(({ key, entries }) => entryLines(text, key).slice(-entries.length));
  const reading: TriggerFile = { queries: [], findings: [] };
  for (const [index, entry] of lists.flatMap(({ entries }) => entries).entries()) {
    const line = lines[index]!;
    const { data, error } = triggerQuerySchema.safeParse(entry);
    if (data) {
      reading.queries.push({ query: data.query, shouldTrigger: data.should_trigger, line });
    } else {
      const faults = error.issues.map(({ message }) => message).join(' and ');
      reading.findings.push(invalid(`Entry ${index + 1} ${faults}. Write it as ${SHAPE}.`, line));
    }
  }
  return reading;
}

export async function readQueries(file: TreeFile): Promise<TriggerFile> {
  if (file.size > MAX_QUERIES_FILE_BYTES)
    return refuse('The file is over the limit of 1 MiB. Keep the queries that tell the most.');
  const text = decodeText(await file.read());
  return text === undefined ? refuse(`The file ${NOT_UTF8}.`) : parseQueries(text);
}
