import { setTimeout as delay } from 'node:timers/promises';
import { CatalogError } from '../../contract/errors.js';

/** Before each further attempt. A save or a copy is many writes, and attempts in quick succession would each meet one. */
const PAUSES_MS = [0, 10, 40, 160];

/** A skill's files changed under a read, and its reader has since moved on to what the source holds now. */
export class Outdated extends CatalogError {}

/** Runs work that opens a skill and reads from it, and runs it again if the skill's files changed in between. */
export async function retryOnChange<Result>(work: () => Promise<Result>): Promise<Result> {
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
