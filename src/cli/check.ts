import { existsSync } from 'node:fs';
import { keyWarnings } from '../access/keys.js';
import { whyUnsafeToListen } from '../access/loopback.js';
import { Catalog } from '../catalog/catalog.js';
import type { Generation } from '../catalog/generation.js';
import { unknownRevisions, unmatchedEntries } from '../catalog/unmatched.js';
import { isEmpty, readConfigFile } from '../config/file.js';
import { configFileOf, resolveConfig, type Flags } from '../config/resolve.js';
import type { Config } from '../config/schema.js';
import { UsageError } from '../config/usage-error.js';
import { settingWarnings, unsetVariables } from '../config/warnings.js';
import { SILENT } from '../runtime/log.js';
import { Selection } from '../skill/selection.js';
import { showCloneProgress } from './open.js';
import { plural, printable } from './terminal.js';

export type CheckFlags = Flags & { offline?: boolean };

interface Finding {
  level: 'ok' | 'warning' | 'error';
  text: string;
}

const all = (level: Finding['level'], texts: (string | undefined)[]): Finding[] =>
  texts.flatMap((text) => (text === undefined ? [] : { level, text }));

function sourceFindings(generation: Generation, isOffline: boolean): Finding[] {
  const refusedCounts = generation.refusedCounts();
  return generation.statuses().map(({ id, skills, error }, index): Finding => {
    const { dir } = generation.settings.sources[index]!;
    const source = `The source "${id}"`;
    if (dir !== undefined && !existsSync(dir)) return { level: 'error', text: `${source} has no folder at ${dir}.` };
    if (error !== null && isOffline && dir === undefined)
      return { level: 'warning', text: `${source} is not checked. ${error}` };
    if (error !== null) return { level: 'error', text: `${source} cannot be read. ${error}` };
    const refused = refusedCounts.get(id) ?? 0;
    const serves = `${source} serves ${plural(skills, 'skill')}`;
    if (refused > 0) return { level: 'warning', text: `${serves} and refuses ${refused}. "validate" says why.` };
    return { level: skills > 0 ? 'ok' : 'warning', text: `${serves}.` };
  });
}

function idleIncludes({ settings, snapshot }: Generation): string[] {
  return settings.sources.flatMap((entry, index) => {
    const folders = snapshot.shelves[index]!.index?.content.skills.map(({ path }) => (path === '.' ? '' : path));
    const isIdle = (glob: string) => {
      const selection = new Selection({ ...entry, lenientNames: false, include: [glob] });
      return folders && !glob.startsWith('!') && !folders.some((folder) => selection.chooses(folder));
    };
    return entry.include.filter(isIdle).map((glob) => `include: the glob "${glob}" of "${entry.id}" matches nothing.`);
  });
}

async function tryOut(config: Config, isOffline: boolean): Promise<Finding[]> {
  const environment = process.env;
  const catalog = new Catalog<Config>({
    log: SILENT,
    environment,
    isLive: false,
    isOffline,
    onCloneProgress: showCloneProgress,
  });
  try {
    // As optional, one that fails does not stop the others from being tried.
    await catalog.apply({ ...config, sources: config.sources.map((source) => ({ ...source, optional: true })) });
    await catalog.idle();
    const { generation } = catalog;
    return [
      ...sourceFindings(generation, isOffline),
      ...all('error', [whyUnsafeToListen(config), ...unsetVariables(config, environment)]),
      ...all('error', [...idleIncludes(generation), ...(await unmatchedEntries(generation))]),
      ...all('warning', [
        ...keyWarnings(config.access, Date.now()),
        ...settingWarnings(config),
        ...(await unknownRevisions(generation)),
      ]),
    ];
  } finally {
    await catalog.close();
  }
}

async function findingsOf(sources: string[], flags: CheckFlags): Promise<Finding[]> {
  try {
    const file = configFileOf(flags, process.env);
    const written = file === undefined ? undefined : readConfigFile(file, process.env);
    // A start would serve ./skills, and a reload would refuse it.
    if (written && isEmpty(written)) return all('error', [`${file}: the config file is empty`]);
    return await tryOut(resolveConfig(sources, flags, process.env, written), flags.offline ?? false);
  } catch (error) {
    // Here a bad config is a finding, and no misuse of the command.
    if (error instanceof UsageError) return all('error', [error.message]);
    throw error;
  }
}

/** Does all that a start does but listen, and tells of every failure, not only the first. */
export async function check(sources: string[], flags: CheckFlags): Promise<void> {
  const findings = await findingsOf(sources, flags);
  for (const { level, text } of findings) console.log(`${level.padEnd(8)}${printable(text)}`);
  const countOf = (wanted: Finding['level']) => findings.filter(({ level }) => level === wanted).length;
  console.log(`${plural(countOf('error'), 'error')}, ${plural(countOf('warning'), 'warning')}.`);
  if (countOf('error') > 0) process.exitCode = 1;
}
