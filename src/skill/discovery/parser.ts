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
  /** One heavy file at a time, so that other scans get their turn in the thread. */
  readonly #queue = new PQueue({ concurrency: 1 });

  /** Once `signal` aborts, the heavy files that still wait are not parsed. */
  constructor(private readonly signal?: AbortSignal) {}

  async parse<Kind extends keyof Parsers>(
    kind: Kind,
    ...input: Parameters<Parsers[Kind]>
  ): Promise<ReturnType<Parsers[Kind]>> {
    if (IS_LIGHT[kind](input[0])) {
      // Many files wait for the same pause, and only some of them fit in the slice after it.
      for (let pause; (pause = pace());) await pause;
      return (PARSERS[kind] as (...input: unknown[]) => ReturnType<Parsers[Kind]>)(...input);
    }
    return this.#queue.add(() => {
      this.signal?.throwIfAborted();
      return thread.run(kind, ...input);
    });
  }
}
