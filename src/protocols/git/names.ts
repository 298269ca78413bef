import { MAX_NAME_LENGTH, toName } from '../../contract/names.js';
import { scopePath, type Scope } from '../../contract/scope.js';
import { sha256 } from '../../skill/files/digest.js';

const HASH_LENGTH = 8;
// Claude Code refuses a marketplace of such a name.
const LOOKS_OFFICIAL = /official-?(?:anthropic|claude)|(?:anthropic|claude)-?official/;

/** Such as `/git/collections/support.git`. */
export function repositoryPath(scope: Scope): string {
  return `/git${scopePath(scope) || '/catalog'}.git`;
}

function nameOf({ source, collection }: Scope): string {
  if (collection !== undefined) return `collection-${collection}`;
  return source === undefined ? 'skill-catalog' : `source-${source}`;
}

function acceptable(name: string): string {
  if (name.length <= MAX_NAME_LENGTH && !LOOKS_OFFICIAL.test(name)) return name;
  const start = name.replaceAll('official', 'off').slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1);
  return `${toName(start)}-${sha256(name).slice(0, HASH_LENGTH)}`;
}

/** An editor holds one marketplace of a name, and Gemini CLI one extension, so no two scopes share either. */
export function editorNamesOf(scope: Scope): { marketplace: string; plugin: string } {
  const name = acceptable(nameOf(scope));
  return { marketplace: name, plugin: name };
}
