import { statSync } from 'node:fs';
import type { CatalogSettings, SourceSettings } from '../config/schema.js';
import { CatalogError, messageOf } from '../contract/errors.js';
import { cacheDirOf } from '../runtime/cache-dir.js';
import type { Log } from '../runtime/log.js';
import { DiscoveryRules } from '../skill/discovery/rules.js';
import { FolderSource } from './folder/folder-source.js';
import { GitSource } from './git/git-source.js';
import { describeRemote } from './git/remote/remote.js';
import { readToken } from './git/remote/token.js';
import type { Source, SourceContext } from './source.js';

/** What the program around a catalog lends it. */
export interface Host {
  log: Log;
  environment: NodeJS.ProcessEnv;
  /** False for a command that reads once and exits: nothing is watched or polled. */
  isLive: boolean;
  /** Git sources serve what their cache holds, and fetch nothing. */
  isOffline?: boolean;
  /** Hears git's progress during a first clone, and undefined at its end. */
  onCloneProgress?: (source: string, line: string | undefined) => void;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Throws `invalid_request` for a required source that cannot load as it is configured. */
export function checkSource(entry: SourceSettings, environment: NodeJS.ProcessEnv): void {
  const { id } = entry;
  if (entry.optional) return;
  if (entry.kind === 'dir') {
    if (isFolder(entry.dir)) return;
    throw new CatalogError('invalid_request', `The source "${id}" has no folder at ${entry.dir}.`);
  }
  try {
    readToken(entry, environment);
  } catch (error) {
    throw new CatalogError('invalid_request', `The source "${id}" has no token. ${messageOf(error)}`);
  }
}

/** Makes the source that an entry of the config describes. Throws as `checkSource` does. */
export function makeSource(
  entry: SourceSettings,
  settings: CatalogSettings,
  { log, environment, isLive, isOffline, onCloneProgress }: Host,
  publish: SourceContext['publish'],
): Source {
  const { id } = entry;
  if (entry.kind === 'dir' || !isOffline) checkSource(entry, environment);
  const context = {
    rules: new DiscoveryRules({ ...entry, lenientNames: entry.lenientNames ?? settings.lenientNames }),
    pollSeconds: isLive ? settings.poll : 0,
    log,
    publish,
  };
  if (entry.kind === 'dir') return new FolderSource(id, entry.dir, context, isLive);
  return new GitSource(
    id,
    {
      remote: describeRemote(entry.git, entry.ref, () => readToken(entry, environment)),
      path: entry.path,
      cacheDir: cacheDirOf(settings),
      timeoutSeconds: settings.gitTimeout,
      environment,
      isOffline,
      onProgress: onCloneProgress && ((line) => onCloneProgress(id, line)),
    },
    context,
  );
}
