import { CatalogError } from '../../contract/errors.js';

export const BRANCH = 'refs/heads/main';

const FLUSH = '0000';
const LENGTH_DIGITS = 4;
// A real client names one ref, and stops offering commits long before this.
const MAX_LINES = 30_000;

// What `git upload-pack` is then asked to do. Every release that we run on can.
const CAPABILITIES_V0 = `multi_ack multi_ack_detailed no-done thin-pack side-band side-band-64k ofs-delta shallow deepen-since deepen-not deepen-relative no-progress include-tag symref=HEAD:${BRANCH}`;
// Not ref-in-want, though it is meant for replicas that differ: `git clone` fails when the branch has moved under it.
const CAPABILITIES_V2 = ['version 2', 'ls-refs', 'fetch=shallow'];

export type ProtocolVersion = 0 | 2;

/** From the `Git-Protocol` header. A server may answer version 1 with 0. */
export function versionOf(header: string | undefined): ProtocolVersion {
  return header?.split(':').includes('version=2') ? 2 : 0;
}

function packets(lines: readonly string[]): string {
  const framed = lines.map((line) => `${(line.length + LENGTH_DIGITS + 1).toString(16).padStart(4, '0')}${line}\n`);
  return framed.join('') + FLUSH;
}

/** The answer to the first request in version 2, which is the same for every repository. */
export const GREETING_V2 = Buffer.from(packets(CAPABILITIES_V2));

export function greetingV0(commit: string): Buffer {
  const refs = packets([`${commit} HEAD\0${CAPABILITIES_V0}`, `${commit} ${BRANCH}`]);
  return Buffer.from(packets(['# service=git-upload-pack']) + refs);
}

const malformed = (fault: string) => new CatalogError('invalid_request', `body: ${fault}`);

function linesOf(body: Buffer): string[] {
  const text = body.toString('latin1');
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const digits = text.slice(start, start + LENGTH_DIGITS);
    const length = /^[0-9a-f]{4}$/i.test(digits) ? parseInt(digits, 16) : Infinity;
    if (length === 3 || start + length > text.length) throw malformed('must be complete git packet lines');
    // A length below 3 is a mark with no text, such as a flush.
    lines.push(text.slice(start + LENGTH_DIGITS, start + length).replace(/\n$/, ''));
    if (lines.length > MAX_LINES) throw malformed(`must have at most ${MAX_LINES} lines`);
    start += Math.max(length, LENGTH_DIGITS);
  }
  return lines;
}

/** As much of a request as is needed to choose who answers it, and from which commits. */
export class UploadRequest {
  readonly #lines: string[];

  constructor(
    readonly version: ProtocolVersion,
    readonly body: Buffer,
  ) {
    this.#lines = linesOf(body);
    if (this.#lines.at(-1) !== '' && this.#lines.at(-1) !== 'done') throw malformed('must end with a flush or "done"');
    if (version === 2 && this.#values('command=').some((command) => command !== 'fetch' && command !== 'ls-refs'))
      throw malformed('the command must be ls-refs or fetch');
  }

  get asksForRefs(): boolean {
    return this.version === 2 && this.#lines.includes('command=ls-refs');
  }

  get wants(): string[] {
    return this.#ids('want ');
  }

  get haves(): string[] {
    return this.#ids('have ');
  }

  /** The answer to `ls-refs`. */
  refs(commit: string): Buffer {
    const prefixes = this.#values('ref-prefix ');
    const target = this.#lines.includes('symrefs') ? ` symref-target:${BRANCH}` : '';
    const refs = ['HEAD', BRANCH].filter(
      (ref) => prefixes.length === 0 || prefixes.some((each) => ref.startsWith(each)),
    );
    return Buffer.from(packets(refs.map((ref) => `${commit} ${ref}${ref === 'HEAD' ? target : ''}`)));
  }

  #values(prefix: string): string[] {
    return this.#lines.filter((line) => line.startsWith(prefix)).map((line) => line.slice(prefix.length));
  }

  #ids(prefix: string): string[] {
    return this.#values(prefix).map((value) => value.split(' ', 1)[0]!.toLowerCase());
  }
}

/** The fetch of a client that has this commit already. */
export function emptyFetch(commit: string): UploadRequest {
  const body = packets([`want ${commit}`]) + packets([`have ${commit}`, 'done']);
  return new UploadRequest(0, Buffer.from(body));
}
