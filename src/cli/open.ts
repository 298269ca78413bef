import { Catalog } from '../catalog/catalog.js';
import type { CatalogSettings } from '../contract/config.js';
import type { Log } from '../sources/source.js';
import { showProgress } from './terminal.js';

const SILENT: Log = { info: () => undefined, warn: () => undefined };

export function showCloneProgress(source: string, line: string | undefined): void {
  showProgress(line === undefined ? undefined : `Cloning ${source}: ${line}`);
}

/** For a command that reads the sources once and exits. */
export async function withCatalog<Result>(
  settings: CatalogSettings,
  use: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const catalog = new Catalog(
    { ...settings, preload: false },
    { log: SILENT, environment: process.env, isLive: false, onCloneProgress: showCloneProgress },
  );
  try {
    await catalog.open();
    return await use(catalog);
  } finally {
    await catalog.close();
  }
}
