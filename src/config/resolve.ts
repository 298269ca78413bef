import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { toName } from '../contract/names.js';
import { describeIssue, describeType, mistakesIn } from './faults.js';
import { isEmpty, readConfigFile, sourcesIn, type WrittenConfig } from './file.js';
import { isGitUrl, readGitAddress, repositoryName } from './git-address.js';
import { configSchema, type Config, type SourceSettings } from './schema.js';
import { UsageError } from '../contract/errors.js';

// Kubernetes sets SKILL_CATALOG_PORT for a Service named skill-catalog, so that name is not free.
const VARIABLES = {
  host: 'SKILL_CATALOG_LISTEN_HOST',
  port: 'SKILL_CATALOG_LISTEN_PORT',
  logLevel: 'SKILL_CATALOG_LOG_LEVEL',
  lenientNames: 'SKILL_CATALOG_LENIENT_NAMES',
  cacheDir: 'SKILL_CATALOG_CACHE_DIR',
  poll: 'SKILL_CATALOG_POLL',
  gitTimeout: 'SKILL_CATALOG_GIT_TIMEOUT',
  preload: 'SKILL_CATALOG_PRELOAD',
  allowUnauthenticated: 'SKILL_CATALOG_ALLOW_UNAUTHENTICATED',
};

const SOURCE_FLAGS = ['include', 'exclude', 'share', 'nested'] as const;
const DEFAULT_SOURCE = './skills';
const MAX_FAULTS_TOLD = 20;

export type Flags = Partial<Record<keyof typeof VARIABLES, string | boolean>> &
  Partial<Pick<SourceSettings, (typeof SOURCE_FLAGS)[number]>> & { config?: string };

const flagFor = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export function configFileOf(flags: Flags, environment: NodeJS.ProcessEnv): string | undefined {
  return flags.config ?? (environment.SKILL_CATALOG_CONFIG || undefined);
}

/** Folders and git URLs as sources, each with an id made from its name. */
function sourcesFromArguments(args: readonly string[]): WrittenConfig[] {
  const taken = new Set<string>();
  const idFrom = (name: string) => {
    const wanted = toName(name) || 'skills';
    let id = wanted;
    for (let copy = 2; taken.has(id); copy++) id = toName(`${wanted.slice(0, 58)}-${copy}`);
    taken.add(id);
    return id;
  };
  return args.map((argument) =>
    isGitUrl(argument)
      ? { id: idFrom(repositoryName(readGitAddress(argument).git)), git: argument }
      : { id: idFrom(basename(resolve(argument))), dir: argument },
  );
}

function whyNoSource(file: string | undefined, written: WrittenConfig): string {
  if (file === undefined) return 'There is no folder ./skills. Name the folder of your skills, or "." for this one.';
  const lack = isEmpty(written) ? 'is empty' : 'has no sources';
  return `${file}: the config file ${lack}, and there is no folder ./skills. List your folders or repositories under "sources".`;
}

/**
 * A flag beats a variable, which beats the file. An error names whichever of them gave the bad value.
 * `alreadyRead` is the file's settings, from a caller that has them.
 */
export function resolveConfig(
  sourceArguments: readonly string[],
  flags: Flags,
  environment: NodeJS.ProcessEnv,
  alreadyRead?: WrittenConfig,
): Config {
  const file = configFileOf(flags, environment);
  const written = alreadyRead ?? (file === undefined ? {} : readConfigFile(file, environment));
  const settings = { ...written };
  const origins = new Map<PropertyKey | undefined, string>();

  for (const [key, variable] of Object.entries(VARIABLES)) {
    const flag = flags[key as keyof typeof VARIABLES];
    const value = flag ?? (environment[variable] || undefined);
    if (value === undefined) continue;
    settings[key] = value;
    origins.set(key, flag === undefined ? variable : flagFor(key));
  }

  const hasOwnSources = sourceArguments.length === 0 && written.sources !== undefined;
  if (!hasOwnSources) {
    settings.sources = sourcesFromArguments(sourceArguments.length > 0 ? sourceArguments : [DEFAULT_SOURCE]);
    origins.set('sources', 'a source on the command line');
  }
  for (const key of SOURCE_FLAGS.filter((name) => flags[name] !== undefined)) {
    for (const source of sourcesIn(settings)) source[key] = flags[key];
    origins.set(`sources.${key}`, flagFor(key));
  }

  const originOf = ([key, , sourceKey]: PropertyKey[]) =>
    origins.get(`${String(key)}.${String(sourceKey)}`) ?? origins.get(key);
  const { data: config, error } = configSchema.safeParse(settings, { error: describeType });
  const faults = (config ? mistakesIn(config) : error.issues).slice(0, MAX_FAULTS_TOLD).map((issue) => {
    const origin = originOf(issue.path);
    return origin ? `${origin}: ${issue.message}` : `${file}: ${describeIssue(issue, settings)}`;
  });
  if (!config || faults.length > 0) throw new UsageError([...new Set(faults)].join('; '));

  if (!hasOwnSources && config.access) {
    throw new UsageError(
      'With access, sources come from the config file only, so that its rules name fixed ids. List them under "sources".',
    );
  }
  if (!hasOwnSources && sourceArguments.length === 0 && !existsSync(DEFAULT_SOURCE))
    throw new UsageError(whyNoSource(file, written));
  return config;
}
