import type { CatalogSettings, Config, SourceSettings } from '../config/schema.js';
import { compareSettings } from '../sources/settings.js';
import type { Source } from '../sources/source.js';
import type { ConfiguredSource } from './source-index.js';

/** Never with skills that the new entry leaves out, nor with one repository's skills under rules written for another's. */
function mayGoOn(old: ConfiguredSource, settings: SourceSettings, accessRules: string): boolean {
  const { skills, location } = compareSettings(old.settings, settings);
  return skills && (location || old.accessRules === accessRules);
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
  const accessRules = JSON.stringify(config.access?.rules ?? null);
  return config.sources.map((written) => {
    const settings = { ...written, lenientNames: written.lenientNames ?? config.lenientNames };
    const old = byId.get(settings.id);
    const serving = old?.source.content ? old : old?.previous;
    const kept = [old, serving].find((each) => each && compareSettings(each.settings, settings).all);
    const source = kept?.source ?? make(settings);
    if (!serving || serving.source === source) return { settings, source, accessRules };
    const isRescan = compareSettings(serving.settings, settings).needsNoClone;
    const previous = mayGoOn(serving, settings, accessRules) ? { ...serving, previous: undefined } : undefined;
    return { settings, source, accessRules, previous, isRescan };
  });
}
