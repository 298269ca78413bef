import { isAbsolute } from 'node:path';
import { DEV_NULL } from '../../../git/environment.js';
import { Git } from '../../../git/process.js';

const FRESH_MS = 60_000;
const READ_LIMIT_MS = 10_000;

const REACHES_REMOTE =
  /^(http\.|url\..*\.insteadof$|core\.(sshcommand|gitproxy)$|ssh\.variant$|protocol\.(?!ext\.)(.*\.)?allow$)/;
const SIGNS_IN = /^credential\.(?!(.*\.)?interactive$)/;

export type ConfigPair = [key: string, value: string];

/** What a fetch takes over from the user's git config. Nothing else of it reaches any run of git. */
export interface UserConfig {
  /** Proxies, certificates, rewritten addresses and ssh. */
  connection: ConfigPair[];
  credentials: ConfigPair[];
  safeDirectories: string[];
}

/** Git tells a helper to `erase` what a remote has refused, and a service must not cost its user a saved password. */
function neverErasing(helper: string): string {
  if (helper === '') return helper;
  // The three forms of a helper in gitcredentials(7).
  const command = helper.startsWith('!') ? helper.slice(1) : isAbsolute(helper) ? helper : `git credential-${helper}`;
  return `!unless_erase() { test "$1" = erase && return; ${command} "$1"\n}; unless_erase`;
}

async function read(environment: NodeJS.ProcessEnv): Promise<UserConfig> {
  const git = new Git(DEV_NULL, environment, new AbortController().signal);
  const listing = await git.run(['config', '--list', '-z'], { settings: 'user', silenceMs: READ_LIMIT_MS });
  const all = listing.split('\0').map((entry): ConfigPair => {
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry)!;
    return [key, value];
  });
  return {
    connection: all.filter(([key]) => REACHES_REMOTE.test(key)),
    credentials: all
      .filter(([key]) => SIGNS_IN.test(key))
      .map(([key, value]) => [key, key.endsWith('.helper') ? neverErasing(value) : value]),
    safeDirectories: all.filter(([key]) => key === 'safe.directory').map(([, value]) => value),
  };
}

const readings = new WeakMap<NodeJS.ProcessEnv, { at: number; config: Promise<UserConfig> }>();

/** One reading serves every source for a minute. */
export function userConfigOf(environment: NodeJS.ProcessEnv): Promise<UserConfig> {
  const known = readings.get(environment);
  if (known && Date.now() - known.at < FRESH_MS) return known.config;
  const config = read(environment);
  readings.set(environment, { at: Date.now(), config });
  config.catch(() => readings.delete(environment));
  return config;
}
