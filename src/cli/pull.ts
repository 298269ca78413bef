import { constants } from 'node:os';
import { UsageError } from '../contract/errors.js';
import { NAME_RULE, readSkillName } from '../contract/names.js';
import { baseUrlSchema, checked } from '../contract/requests.js';
import type { PullRequest } from '../pull/job.js';
import { selectionSchema } from '../pull/lock.js';
import { pull } from '../pull/pull.js';
import { cacheDirOf } from '../runtime/cache-dir.js';
import { pullFetch } from './fetch.js';
import { reportPull } from './pull-report.js';
import { showProgress } from './terminal.js';

export interface PullFlags {
  add?: boolean;
  to?: string;
  layout?: PullRequest['layout'];
  collection?: string;
  source?: string;
  lock: string;
  frozen?: boolean;
  check?: boolean;
  force?: boolean;
}

// No name has a slash or an "@", or a dot after its last colon, and a port is no skill.
const LIKE_AN_ADDRESS = /[/@]|\.[^:]*$|^(?:localhost|.*\..*):\d+$/;

/** The address is never quoted, since what is wrong with it may be a key. */
function addressIn(text: string | undefined, where: string): string | undefined {
  if (!text) return undefined;
  const { data, error } = baseUrlSchema.safeParse(text);
  if (!error) return data;
  const hint = /[@?]/.test(text) ? ' A key goes in SKILL_CATALOG_TOKEN.' : '';
  throw new UsageError(`${where} ${error.issues[0]?.message}.${hint}`);
}

function requestOf(words: string[], flags: PullFlags, environment: NodeJS.ProcessEnv): PullRequest {
  const { add, to, layout, collection, source, lock, frozen, check, force } = flags;
  const url = LIKE_AN_ADDRESS.test(words[0] ?? '') ? addressIn(words[0], 'The address') : undefined;
  const names = words.slice(url === undefined ? 0 : 1);
  const bad = names.find((name) => !readSkillName(name));
  if (bad !== undefined && LIKE_AN_ADDRESS.test(bad)) throw new UsageError('Give one address, before any names.');
  if (bad !== undefined) throw new UsageError(`"${bad}" is not a skill’s name, which must be ${NAME_RULE}.`);
  if (add && names.length === 0) throw new UsageError('--add needs the name of a skill.');
  if (to === '' || lock === '') throw new UsageError('--to and --lock need a path.');

  const selection = { collection, source, names: names.length > 0 ? names : undefined };
  return {
    lockFile: lock,
    url,
    urlOverride: url ? undefined : addressIn(environment.SKILL_CATALOG_URL, 'SKILL_CATALOG_URL'),
    token: environment.SKILL_CATALOG_TOKEN,
    dir: to,
    layout,
    add,
    selection:
      (collection ?? source ?? selection.names) === undefined ? undefined : checked(selectionSchema, selection),
    frozen,
    check,
    force,
    cacheDir: cacheDirOf({ cacheDir: environment.SKILL_CATALOG_CACHE_DIR || undefined }),
  };
}

/** Says a thing once, on a terminal or not, because the wait that follows would look like a hang. */
function notice(text: string): () => void {
  let isSaid = false;
  return () => {
    if (isSaid) return;
    isSaid = true;
    showProgress(undefined);
    console.error(text);
  };
}

export async function runPull(words: string[], flags: PullFlags): Promise<void> {
  const request = requestOf(words, flags, process.env);
  const stop = new AbortController();
  const onSignal = (signal: NodeJS.Signals) => {
    process.exitCode = 128 + constants.signals[signal];
    stop.abort();
  };
  process.once('SIGINT', onSignal).once('SIGTERM', onSignal);
  try {
    const outcome = await pull(request, {
      signal: stop.signal,
      fetch: pullFetch(process.env, notice('Waiting for the catalog’s rate limit…')),
      onProgress: showProgress,
      onWaitForOther: notice('Waiting for another pull into this folder…'),
    }).finally(() => showProgress(undefined));
    process.exitCode = reportPull(outcome, request);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
  } finally {
    process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
  }
}
