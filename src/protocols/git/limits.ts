import { MIB } from '../../skill/limits.js';

/** The files of one repository, as they are checked out. */
export const MAX_REPOSITORY_BYTES = 1024 * MIB;

/** What one server may spend on its git repositories. docs/clients.md states these. */
export const GIT_LIMITS = {
  /** All that has been imported. A full store is replaced by an empty one. */
  storeBytes: 2048 * MIB,
  /** The answers that are being made or sent. */
  answerBytes: 3072 * MIB,
  processes: 4,
  /** Git does not try again after a 503, so a burst waits for its turn. */
  waiting: 64,
};

export type GitLimits = typeof GIT_LIMITS;
