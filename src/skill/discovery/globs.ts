import picomatch from 'picomatch';
import { ancestorsOf, pathWithin } from '../tree.js';

// A leading "!" is handled here: to the library it means "everything else", which would share everything.
const OPTIONS = { dot: true, nonegate: true, windows: false };

/** `tests` and `./tests/` all mean one folder. */
function tidy(pattern: string): string {
  const parts = pattern.normalize().split('/');
  return parts.filter((part) => part !== '' && part !== '.').join('/') || '**';
}

/** What a pattern must write out, since a wildcard alone is not meant to reach it. */
export interface Spelling {
  /** Each of these with its dot, as in a shell. */
  dotNames?: readonly string[];
  /** One of these, or at least its start. */
  oneOf?: readonly string[];
}

class Glob {
  readonly #matches: (path: string) => boolean;
  readonly #segments: ((name: string) => boolean)[];
  /** The parts that name something, as `dist` and `test*` do and `*.md` does not. */
  readonly #words: ((name: string) => boolean)[];
  /** The folders at its start that hold no wildcard. */
  readonly #base: string;

  constructor(private readonly pattern: string) {
    this.#matches = picomatch(pattern, OPTIONS);
    this.#segments = pattern.split('/').map((segment) => picomatch(segment, { ...OPTIONS, dot: false }));
    this.#words = pattern.split(/[/{},]/).flatMap((word) => (/^[^*?[]/.test(word) ? picomatch(word, OPTIONS) : []));
    this.#base = picomatch.scan(pattern, { unescape: true, nonegate: true }).base;
  }

  covers(path: string): boolean {
    return this.pattern === '**' || this.#matches(path) || ancestorsOf(path).some((above) => this.#matches(above));
  }

  mayCoverBelow(folder: string): boolean {
    return pathWithin(folder, this.#base) !== undefined || pathWithin(this.#base, folder) !== undefined;
  }

  meets({ dotNames = [], oneOf }: Spelling): boolean {
    const isNamed = (name: string) => this.#words.some((matches) => matches(name.normalize()));
    return dotNames.every((name) => this.#segments.some((matches) => matches(name))) && (oneOf?.some(isNamed) ?? true);
  }
}

/** Patterns from a source's root. One that matches a folder covers all that is in it, and `!` makes an exception. */
export class Globs {
  readonly #wanted: Glob[];
  readonly #exceptions: Glob[];

  constructor(patterns: readonly string[]) {
    const compile = (pattern: string) => new Glob(tidy(pattern));
    const written = patterns.filter((pattern) => pattern.trim() !== '');
    this.#wanted = written.filter((pattern) => pattern[0] !== '!').map(compile);
    this.#exceptions = written.filter((pattern) => pattern[0] === '!').map((pattern) => compile(pattern.slice(1)));
  }

  get isEmpty(): boolean {
    return this.#wanted.length === 0;
  }

  covers(path: string, spelling: Spelling = {}): boolean {
    if (this.isEmpty) return false;
    const composed = path.normalize();
    return (
      this.#wanted.some((glob) => glob.covers(composed) && glob.meets(spelling)) &&
      !this.#exceptions.some((glob) => glob.covers(composed))
    );
  }

  coversAllOf(folder: string): boolean {
    return this.covers(folder) && !this.#exceptions.some((glob) => glob.mayCoverBelow(folder.normalize()));
  }

  mayCoverBelow(folder: string, spelling: Spelling = {}): boolean {
    return this.#wanted.some((glob) => glob.mayCoverBelow(folder.normalize()) && glob.meets(spelling));
  }
}
