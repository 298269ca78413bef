import pLimit, { type LimitFunction } from 'p-limit';
import { paced } from '../runtime/pace.js';
import { JobThread } from '../runtime/worker.js';
import { KIB } from './limits.js';
import { PARSERS, type Parsers } from './discovery/parsers.js';

const YAML_MARKS = /[\n,:?[\]{}"'&*!-]/g;
const MAX_MARKS = 300;

/** The time to parse YAML goes by its marks, far more than by the text between them. */
function isLightYaml(bytes: Uint8Array): boolean {
  if (bytes.length <= MAX_MARKS) return true;
  return bytes.length <= 8 * KIB && (Buffer.from(bytes).toString('latin1').match(YAML_MARKS)?.length ?? 0) <= MAX_MARKS;
}

/** Of these, the most awkward takes some milliseconds, and nearly every real file is among them. */
const IS_LIGHT = {
  header: isLightYaml,
  policy: isLightYaml,
  manifest: (bytes: Uint8Array) => bytes.length <= 128 * KIB,
};

const thread = new JobThread<Parsers>(new URL('./discovery/parser-thread.js', import.meta.url), { idleMs: 1000 });
/** Each source has one job at a time in the thread's queue, so that none waits for all of another's. */
const queuesBySource = new Map<string, LimitFunction>();

/** Parses a file of a source without holding up requests: a light one between them, a heavy one in a thread. */
export function parseInTurn<Kind extends keyof Parsers>(
  source: string,
  kind: Kind,
  ...input: Parameters<Parsers[Kind]>
): Promise<ReturnType<Parsers[Kind]>> {
  const parse = PARSERS[kind] as (...input: unknown[]) => ReturnType<Parsers[Kind]>;
  if (IS_LIGHT[kind](input[0])) return paced(() => parse(...input));
  if (!queuesBySource.has(source)) queuesBySource.set(source, pLimit(1));
  return queuesBySource.get(source)!(() => thread.run(kind, ...input));
}
