import type { ErrorCode } from '../contract/error-codes.js';
import { readSkillName } from '../contract/names.js';
import type { Pin } from '../contract/reader.js';
import type { Scope, SkillRef } from '../contract/scope.js';

export interface HandedOut {
  kind: 'archive' | 'index' | 'clone';
  skills: readonly SkillRef[];
}

/** What a surface has to say in its request's log line, and to the metrics. Never a credential. */
export class Audit {
  caller: string | undefined;
  /** Tells two keys of one id apart. */
  key: string | undefined;
  /** Who issued the caller's token. */
  issuer: string | undefined;
  skill: string | undefined;
  source: string | undefined;
  collection: string | undefined;
  revision: string | undefined;
  resource: string | undefined;
  tool: string | undefined;
  /** The commit that the git endpoint served. */
  commit: string | undefined;
  code: ErrorCode | undefined;
  /** The cause of a failure that is the server's own. */
  fault: unknown;
  /** The instructions were handed to an agent. */
  isActivation = false;
  /** Skills that were handed over to be installed. */
  download: HandedOut | undefined;
  /** The text is logged only for a miss, and only under `logMissedQueries`. */
  search: { query: string; isMiss: boolean } | undefined;

  scoped({ source, collection }: Scope): void {
    this.source = source;
    this.collection = collection;
  }

  /** Notes what was asked for, so that the line has it even if the answer is an error. */
  asked(name: string, pin: Pin): void {
    this.skill = readSkillName(name) && name;
    this.revision = pin.revision;
    this.scoped(pin);
  }

  /** Notes the version that a name resolved to. */
  served({ entry, revision }: { entry: SkillRef; revision: string }): void {
    this.skill = entry.name;
    this.source = entry.source;
    this.revision = revision;
  }
}
