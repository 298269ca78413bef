import type { CatalogSettings, Config, SourceSettings } from '../config/schema.js';
import type { Source } from '../sources/source.js';
import type { ConfiguredSource } from './source-index.js';

const agreeOn = (keys: (keyof SourceSettings)[], a: SourceSettings, b: SourceSettings) =>
  keys.every((key) => JSON.stringify(a[key]) === JSON.stringify(b[key]));

const WHERE: (keyof SourceSettings)[] = ['dir', 'git'];
const WHICH_COMMIT: (keyof SourceSettings)[] = ['ref', 'tokenEnv', 'tokenFile'];
const WHICH_SKILLS: (keyof SourceSettings)[] = ['path', 'include', 'exclude', 'share', 'nested', 'lenientNames'];

/** Never with skills that the new entry leaves out, nor with one repository's skills under rules written for another's. */
function mayGoOn(old: ConfiguredSource, settings: SourceSettings, rules: string): boolean {
  return (
    agreeOn(WHICH_SKILLS, old.settings, settings) && (agreeOn(WHERE, old.settings, settings) || old.rules === rules)
  );
}

interface Configured extends ConfiguredSource {
  /** It replaces a source that is being served, and loads from this machine's disk, so it is worth waiting for. */
  readonly isRescan?: boolean;
}

/** The sources for a config. One whose entry reads the same skills from the same place is kept, with all its state. */
export function configureSources(
  config: CatalogSettings & Pick<Config, 'access'>,
  before: readonly ConfiguredSource[],
  make: (settings: SourceSettings) => Source,
): Configured[] {
  const byId = new Map(before.map((configured) => [configured.settings.id, configured]));
  const rules = JSON.stringify(config.access?.rules ?? null);
  return config.sources.map((written) => {
    const settings = { ...written, lenientNames: written.lenientNames ?? config.lenientNames };
    const old = byId.get(settings.id);
    const serving = old?.source.content ? old : old?.previous;
    const kept = [old, serving].find(
      (each) => each && agreeOn([...WHERE, ...WHICH_COMMIT, ...WHICH_SKILLS], each.settings, settings),
    );
    const source = kept?.source ?? make(settings);
    if (!serving || serving.source === source) return { settings, source, rules };
    const isRescan = settings.dir !== undefined || agreeOn([...WHERE, 'ref'], serving.settings, settings);
    const previous = mayGoOn(serving, settings, rules) ? { ...serving, previous: undefined } : undefined;
    return { settings, source, rules, previous, isRescan };
  });
}
