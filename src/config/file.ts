import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../contract/errors.js';
import { decodeText, NOT_UTF8 } from '../contract/text.js';
import { isGitUrl } from './git-address.js';
import { withHome } from './paths.js';
import { UsageError } from './usage-error.js';
import { isLeftEmpty } from './values.js';
import { expandVariables, READ_AS_WRITTEN } from './variables.js';
import { parseConfigYaml } from './yaml.js';

const MAX_CONFIG_MIB = 4;

export type Settings = Record<string, unknown>;

const isSettings = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isEmpty = (settings: Settings) => Object.keys(settings).length === 0;

export const sourcesIn = ({ sources }: Settings): Settings[] => [sources].flat().filter(isSettings);

/** Throws for a file that cannot be read or is over the limit. */
export function readConfigBytes(file: string): Buffer {
  try {
    if (statSync(file).size <= MAX_CONFIG_MIB * 2 ** 20) return readFileSync(file);
  } catch (error) {
    throw new UsageError(`${file}: the config file cannot be read (${messageOf(error)})`);
  }
  throw new UsageError(`${file}: the config file is over the limit of ${MAX_CONFIG_MIB} MiB`);
}

function anchorPaths(settings: Settings, folder: string): void {
  const anchor = (owner: Settings, key: string) => {
    const path = owner[key];
    if (typeof path !== 'string' || path === '') return;
    // A URL that was given as `dir` is left whole, so that the error can say so.
    if (!isGitUrl(path) || existsSync(resolve(folder, path))) owner[key] = resolve(folder, withHome(path, folder));
  };
  anchor(settings, 'cacheDir');
  for (const source of sourcesIn(settings)) {
    for (const key of ['dir', 'hints', 'tokenFile', 'webhookSecretFile']) anchor(source, key);
    if (typeof source.git === 'string' && !source.git.includes(':')) anchor(source, 'git');
  }
}

/** The file's settings, not yet checked, with its variables filled in and its paths made absolute. */
export function readConfigFile(file: string, environment: NodeJS.ProcessEnv, bytes = readConfigBytes(file)): Settings {
  const text = decodeText(bytes);
  if (text === undefined) throw new UsageError(`${file}: the config file ${NOT_UTF8}.`);
  const fillIn = (value: string, key: string) =>
    // A folder may really have such a name.
    value.includes('${') && !READ_AS_WRITTEN.has(key) && !existsSync(resolve(dirname(file), value))
      ? expandVariables(value, environment)
      : value;
  const settings = parseConfigYaml(file, text, fillIn) || {};
  if (!isSettings(settings)) throw new UsageError(`${file}: the config must be "key: value" lines, such as "sources:"`);
  if (isLeftEmpty(settings.sources)) delete settings.sources;
  anchorPaths(settings, dirname(file));
  return settings;
}
