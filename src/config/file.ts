import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf, UsageError } from '../contract/errors.js';
import { decodeText, NOT_UTF8 } from '../contract/text.js';
import { isGitUrl } from './git-address.js';
import { isLeftEmpty, withHome } from './values.js';
import { expandVariables, READ_AS_WRITTEN } from './variables.js';
import { parseConfigYaml } from './yaml.js';

const MAX_CONFIG_MIB = 4;

export type WrittenConfig = Record<string, unknown>;

const isSection = (value: unknown): value is WrittenConfig =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isEmpty = (settings: WrittenConfig) => Object.keys(settings).length === 0;

export const sourcesIn = ({ sources }: WrittenConfig): WrittenConfig[] => [sources].flat().filter(isSection);

/** Throws for a file that cannot be read or is over the limit. */
export function readConfigBytes(file: string): Buffer {
  try {
    if (statSync(file).size <= MAX_CONFIG_MIB * 2 ** 20) return readFileSync(file);
  } catch (error) {
    throw new UsageError(`${file}: the config file cannot be read (${messageOf(error)})`);
  }
  throw new UsageError(`${file}: the config file is over the limit of ${MAX_CONFIG_MIB} MiB`);
}

function anchorPaths(settings: WrittenConfig, folder: string): void {
  const anchor = (owner: WrittenConfig, key: string) => {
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
export function readConfigFile(
  file: string,
  environment: NodeJS.ProcessEnv,
  bytes = readConfigBytes(file),
): WrittenConfig {
  const text = decodeText(bytes);
  if (text === undefined) throw new UsageError(`${file}: the config file ${NOT_UTF8}.`);
  const fillIn = (value: string, key: string) =>
    // A folder may really have such a name.
    value.includes('${') && !READ_AS_WRITTEN.has(key) && !existsSync(resolve(dirname(file), value))
      ? expandVariables(value, environment)
      : value;
  const settings = parseConfigYaml(file, text, fillIn) || {};
  if (!isSection(settings)) throw new UsageError(`${file}: the config must be "key: value" lines, such as "sources:"`);
  if (isLeftEmpty(settings.sources)) delete settings.sources;
  anchorPaths(settings, dirname(file));
  return settings;
}
