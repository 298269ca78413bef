import { setTimeout as delay } from 'node:timers/promises';
import { CatalogError } from '../contract/errors.js';
import { within } from '../runtime/deadline.js';
import { ChangedError, UnreadableError } from '../skill/tree.js';
import { CATCH_UP_MS } from './catch-up.js';
import type { Owner } from './view.js';

/** Before each further attempt. A save or a copy is many writes, and attempts in quick succession would each meet one. */
const PAUSES_MS = [0, 10, 40, 160];

/** A skill's files changed under a read, and its reader has since moved on to what the source holds now. */
export class Outdated extends CatalogError {}

export function outOfReach(name: string, cause: unknown, Failure = CatalogError): CatalogError {
  return new Failure('unavailable', `The files of "${name}" are changing or out of reach. Try again.`, { cause });
}

/** Turns a failed read of one skill into a fresh look at its source. */
export class Recovery {
  constructor(
    private readonly owner: Pick<Owner, 'skill' | 'source'>,
    private readonly reader: { moveOn(): Promise<void> },
  ) {}

  async from(error: unknown): Promise<never> {
    if (!(error instanceof ChangedError || error instanceof UnreadableError)) throw error;
    const { skill, source } = this.owner;
    const isMended = await within(
      CATCH_UP_MS,
      source.recheck(skill.origin ?? skill).then(() => source.error === null),
    );
    if (isMended) await this.reader.moveOn();
    throw outOfReach(skill.name, error, isMended ? Outdated : CatalogError);
  }
}

/** Runs work that opens a skill and reads from it, and runs it again if the skill's files changed in between. */
export async function untilSettled<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Outdated)) throw error;
      const pause = PAUSES_MS[attempt];
      // No longer `Outdated`, or a loop around this one would multiply the attempts.
      if (pause === undefined) throw new CatalogError(error.code, error.message, error);
      if (pause > 0) await delay(pause);
    }
  }
}
