import { existsSync } from 'node:fs';
import { keyWarnings } from '../access/keys.js';
import { whyUnsafeToListen } from '../access/loopback.js';
import { Catalog } from '../catalog/catalog.js';
import type { SkillHandle } from '../catalog/handle.js';
import type { Snapshot } from '../catalog/snapshot.js';
import { unknownRevisions, unmatchedEntries } from '../catalog/output/unmatched.js';
import { isEmpty, readConfigFile } from '../config/file.js';
import { configFileOf, resolveConfig, type Flags } from '../config/resolve.js';
import type { Config } from '../config/schema.js';
import { CatalogError, UsageError } from '../contract/errors.js';
import { settingWarnings, unsetVariables } from '../config/warnings.js';
import { SILENT } from '../runtime/log.js';
import { DiscoveryRules } from '../skill/discovery/rules.js';
import { dirOf } from '../sources/settings.js';
import { showCloneProgress } from './open.js';
import { plural, printable } from './terminal.js';

export type CheckFlags = Flags & { offline?: boolean };

interface CheckLine {
  level: 'ok' | 'warning' | 'error';
  text: string;
}

const all = (level: CheckLine['level'], texts: (string | undefined)[]): CheckLine[] =>
  texts.flatMap((text) => (text === undefined ? [] : { level, text }));

/** An empty collection and a refused skill have findings of their own. */
function noneIfReported(error: unknown): never[] {
  if (error instanceof CatalogError) return [];
  throw error;
}

function sourceFindings(snapshot: Snapshot, isOffline: boolean): CheckLine[] {
  const refusedCounts = snapshot.refusedCounts();
  return snapshot.statuses().map(({ id, skills, error }, index): CheckLine => {
    const dir = dirOf(snapshot.settings.sources[index]!);
    const source = `The source "${id}"`;
    if (dir !== undefined && !existsSync(dir)) return { level: 'error', text: `${source} has no folder at ${dir}.` };
    if (error !== null && isOffline && snapshot.sources[index]!.source.canLag)
      return { level: 'warning', text: `${source} is not checked. ${error}` };
    if (error !== null) return { level: 'error', text: `${source} cannot be read. ${error}` };
    const refused = refusedCounts.get(id) ?? 0;
    const serves = `${source} serves ${plural(skills, 'skill')}`;
    if (refused > 0) return { level: 'warning', text: `${serves} and refuses ${refused}. "validate" says why.` };
    return { level: skills > 0 ? 'ok' : 'warning', text: `${serves}.` };
  });
}

function idleIncludes({ settings, sources }: Snapshot): string[] {
  return settings.sources.flatMap((entry, index) => {
    const folders = sources[index]!.content?.skills.map(({ path }) => (path === '.' ? '' : path));
    const isIdle = (glob: string) => {
      const rules = new DiscoveryRules({ ...entry, lenientNames: false, include: [glob] });
      return folders && !glob.startsWith('!') && !folders.some((folder) => rules.chooses(folder));
    };
    return entry.include.filter(isIdle).map((glob) => `include: the glob "${glob}" of "${entry.id}" matches nothing.`);
  });
}

/** A sentence for each skill of a collection that links to a skill outside it, which its callers would not get. */
async function missingLinks(catalog: Catalog): Promise<string[]> {
  const [{ snapshot }, reader] = [catalog, catalog.reader()];
  const sentences: string[] = [];
  for (const { id: collection } of snapshot.settings.collections) {
    const lacksOf = async (skill: SkillHandle) => {
      const { name, source } = skill.entry;
      const [{ linkedSkills: needed }, { linkedSkills: held }] = [
        await reader.relatedTo(skill, { source }),
        await reader.relatedTo(skill, { source, collection }),
      ];
      const lacking = needed.filter((linked) => !held.includes(linked));
      return lacking.map(
        (linked) => `collections: "${collection}" lacks ${source}/${linked}, which "${name}" links to.`,
      );
    };
    for (const { name, source } of await reader.discover({ collection }).catch(noneIfReported))
      sentences.push(...(await reader.withSkill(name, { source, collection }, lacksOf).catch(noneIfReported)));
  }
  return sentences;
}

async function tryOut(config: Config, isOffline: boolean): Promise<CheckLine[]> {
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
    await catalog.apply({
      ...config,
      preload: false,
      sources: config.sources.map((source) => ({ ...source, optional: true })),
    });
    await catalog.idle();
    await catalog.whenReady();
    const { snapshot } = catalog;
    return [
      ...sourceFindings(snapshot, isOffline),
      ...all('error', [whyUnsafeToListen(config), ...unsetVariables(config, environment)]),
      ...all('error', [...idleIncludes(snapshot), ...(await unmatchedEntries(snapshot))]),
      ...all('warning', [
        ...keyWarnings(config.access, Date.now()),
        ...settingWarnings(config),
        ...(await unknownRevisions(snapshot)),
        ...(await catalog.searcher.warnings()),
        ...(await missingLinks(catalog)),
      ]),
    ];
  } finally {
    await catalog.close();
  }
}

async function findingsOf(sources: string[], flags: CheckFlags): Promise<CheckLine[]> {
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
  const countOf = (wanted: CheckLine['level']) => findings.filter(({ level }) => level === wanted).length;
  console.log(`${plural(countOf('error'), 'error')}, ${plural(countOf('warning'), 'warning')}.`);
  if (countOf('error') > 0) process.exitCode = 1;
}
