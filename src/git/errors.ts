import { CatalogError } from '../contract/errors.js';

const NOISE = /^(hint:|Please make sure|and the repository|(remote:)?[\s\p{P}\p{S}]*$)|\d+% \(|objects: \d|Total \d/u;
const NO_RESOURCES = /Too many open files|Cannot allocate|Out of memory|temporarily unavailable/i;
const LINES_BEFORE_VERDICT = 2;
const MAX_LINES = 5;

export const closed = () => new CatalogError('unavailable', 'The catalog is closed.');

/** Git ran, and failed. */
export class GitFailure extends CatalogError {
  constructor(
    command: string,
    reason: string,
    /** Only what git `refused` says anything about a repository. */
    readonly kind: 'refused' | 'timed-out' | 'stopped',
  ) {
    super('unavailable', `git ${command} failed: ${reason}`);
  }
}

/** Whether git itself found fault with the repository, and was not merely stopped or short of resources. */
export const isGitsVerdict = (error: unknown): boolean =>
  error instanceof GitFailure && error.kind === 'refused' && !NO_RESOURCES.test(error.message);

export function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.replace(/\p{Cc}/gu, ' ').trim())
    .filter(Boolean);
}

/** The cause of a failure. Ssh gives it just before git's own verdict, after a banner of any length. */
export function causeIn(stderr: string): string {
  const lines = linesOf(stderr).filter((line) => !NOISE.test(line));
  const verdict = lines.findIndex((line) => /^(fatal|error):/.test(line));
  return lines
    .slice(Math.max(0, verdict - LINES_BEFORE_VERDICT))
    .slice(-MAX_LINES)
    .join(' ');
}
