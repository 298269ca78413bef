import { keyWarnings } from '../access/keys.js';
import type { Catalog } from '../catalog/catalog.js';
import { unknownRevisions, unmatchedEntries } from '../catalog/output/unmatched.js';
import { DAY_MS } from '../config/access-schema.js';
import type { Config } from '../config/schema.js';
import { settingWarnings, unsetVariables } from '../config/warnings.js';
import type { Host } from '../sources/make-source.js';

/** Logs what is amiss in a valid config: when it is put in force, when its last source has loaded, and daily. */
export class ConfigWarnings {
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    private readonly catalog: Catalog<Config>,
    private readonly host: Host,
  ) {}

  review(): void {
    if (this.#isStopped) return;
    const told = new Set<string>();
    const tell = async () => {
      const { snapshot } = this.catalog;
      const { settings } = snapshot;
      const warnings = [
        ...unsetVariables(settings, this.host.environment),
        ...settingWarnings(settings),
        ...keyWarnings(settings.access, Date.now()),
        ...(await unmatchedEntries(snapshot)),
        ...(await unknownRevisions(snapshot)),
        ...(await this.catalog.searcher.warnings()),
      ];
      for (const warning of warnings) {
        if (!told.has(warning)) this.host.log.warn({}, warning);
        told.add(warning);
      }
    };
    void tell();
    clearTimeout(this.#timer);
    const timer = (this.#timer = setTimeout(() => this.review(), DAY_MS).unref());
    void this.catalog.idle().then(() => (this.#timer === timer && !this.#isStopped ? tell() : undefined));
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }
}
