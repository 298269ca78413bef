import PQueue from 'p-queue';
import { pace } from '../../runtime/pace.js';
import { JobThread } from '../../runtime/worker.js';
import { KIB } from '../limits.js';
import { PARSERS, type Parsers } from './parsers.js';

const YAML_MARKS = /[\n,:?[\]{}"'&*!-]/g;
const MAX_MARKS = 300;

/** The time to parse YAML goes by its marks, far more than by the text between them. */
function isLightYaml(bytes: Uint8Array): boolean {
  if (bytes.length <= KIB) return true;
  return bytes.length <= 8 * KIB && (Buffer.from(bytes).toString('latin1').match(YAML_MARKS)?.length ?? 0) <= MAX_MARKS;
}

/** Of these, the most awkward takes some milliseconds, and nearly every real file is among them. */
const IS_LIGHT = {
  header: isLightYaml,
  policy: isLightYaml,
  manifest: (bytes: Uint8Array) => bytes.length <= 128 * KIB,
};

const thread = new JobThread<Parsers>(new URL('./parser-thread.js', import.meta.url), { idleMs: 1000 });

/** Parses the files of one scan without holding up requests: a light one between them, a heavy one in a thread. */
export class Parser {
  /** One file at a time: light ones would all pass `pace` together, and heavy ones keep other scans from the thread. */
  readonly #queue = new PQueue({ concurrency: 1 });

  /** Once `signal` aborts, the files that still wait are not parsed. */
  constructor(private readonly signal?: AbortSignal) {}

  async parse<Kind extends keyof Parsers>(
    kind: Kind,
    ...input: Parameters<Parsers[Kind]>
  ): Promise<ReturnType<Parsers[Kind]>> {
    const parse = PARSERS[kind] as (...input: unknown[]) => ReturnType<Parsers[Kind]>;
    const isLight = IS_LIGHT[kind](input[0]);
    // With time left in the slice and nothing waiting, the queue would only cost as much again.
    if (isLight && this.#queue.pending === 0 && !pace()) return parse(...input);
    return this.#queue.add(async () => {
      this.signal?.throwIfAborted();
      if (!isLight) return thread.run(kind, ...input);
      await pace();
      return parse(...input);
    });
  }
}
