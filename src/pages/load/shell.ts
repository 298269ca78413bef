import type { Scope } from '../../contract/scope.js';
import { shellWord } from '../../contract/text.js';

// On Node 20, npx resolves the bare name to an old release, which installs the whole catalog.
export const INSTALLER = 'npx skills@1.7.1';

/** Commands name the key only by its variable. */
export const BEARER_HEADER = '"Authorization: Bearer $KEY"';

export const curlLine = (needsKey: boolean, url: string) =>
  `curl -fsS ${needsKey ? `-H ${BEARER_HEADER} ` : ''}${shellWord(url)}`;

export function pullLine(needsKey: boolean, base: string, { source, collection }: Scope, name?: string): string {
  const words = [
    needsKey && 'SKILL_CATALOG_TOKEN="$KEY"',
    `skill-catalog pull ${shellWord(base)}`,
    name && `--add ${name}`,
    source && `--source ${source}`,
    collection && `--collection ${collection}`,
    '--to skills',
  ];
  return words.filter(Boolean).join(' ');
}
