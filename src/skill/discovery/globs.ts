import picomatch from 'picomatch';
import { ancestorsOf, pathWithin } from '../tree.js';

// A leading "!" is handled here: to the library it means "everything else", which would share everything.
const OPTIONS = { dot: true, nonegate: true, windows: false };

/** `tests` and `./tests/` all mean one folder. */
function tidy(pattern: string): string {
  const parts = pattern.normalize().split('/');
  return parts.filter((part) => part !== '' && part !== '.').join('/') || '**';
}

class Glob {
  readonly #matches: (path: string) => boolean;
  readonly #segments: ((name: string) => boolean)[];
  /** The folders at its start that hold no wildcard. */
  readonly #base: string;

  constructor(private readonly pattern: string) {
    this.#matches = picomatch(pattern, OPTIONS);
    this.#segments = pattern.split('/').map((segment) => picomatch(segment, { ...OPTIONS, dot: false }));
    this.#base = picomatch.scan(pattern, { unescape: true, nonegate: true }).base;
  }

  covers(path: string): boolean {
    return this.pattern === '**' || this.#matches(path) || ancestorsOf(path).some((above) => this.#matches(above));
  }

  mayCoverBelow(folder: string): boolean {
    return pathWithin(folder, this.#base) !== undefined || pathWithin(this.#base, folder) !== undefined;
  }

  spells(dotName: string): boolean {
    return this.#segments.some((matches) => matches(dotName));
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

  /** Each of `dotNames` must be written with its dot in the pattern that covers the path, as in a shell. */
  covers(path: string, dotNames: readonly string[] = []): boolean {
    if (this.isEmpty) return false;
    const composed = path.normalize();
    return (
      this.#wanted.some((glob) => glob.covers(composed) && dotNames.every((name) => glob.spells(name))) &&
      !this.#exceptions.some((glob) => glob.covers(composed))
    );
  }

  coversAllOf(folder: string): boolean {
    return this.covers(folder) && !this.#exceptions.some((glob) => glob.mayCoverBelow(folder.normalize()));
  }

  mayCoverBelow(folder: string, dotNames: readonly string[] = []): boolean {
    return this.#wanted.some(
      (glob) => glob.mayCoverBelow(folder.normalize()) && dotNames.every((name) => glob.spells(name)),
    );
  }
}
