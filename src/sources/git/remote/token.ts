import { readSecretFile } from '../../../config/secret-file.js';
import type { GitSettings } from '../../../config/source-schema.js';
import { describeUnsetSecret } from '../../../config/variables.js';
import { CatalogError } from '../../../contract/errors.js';

/** The token that a source's entry names, as it is now. Undefined if it names none; throws if that is empty. */
export function readToken(
  { tokenEnv, tokenFile }: Pick<GitSettings, 'tokenEnv' | 'tokenFile'>,
  environment: NodeJS.ProcessEnv,
): string | undefined {
  if (tokenEnv === undefined && tokenFile === undefined) return undefined;
  const token = tokenEnv === undefined ? readSecretFile(tokenFile!) : environment[tokenEnv]?.trim();
  // The path is not repeated, since it may be the token itself.
  const lack = tokenEnv
    ? describeUnsetSecret('tokenEnv', tokenEnv)
    : 'The file named by tokenFile is missing, unreadable or empty.';
  if (!token) throw new CatalogError('unavailable', lack);
  if (/\p{Cc}/u.test(token))
    throw new CatalogError(
      'unavailable',
      `What ${tokenEnv ? 'tokenEnv' : 'tokenFile'} names must be the token alone, on one line and in UTF-8.`,
    );
  return token;
}
