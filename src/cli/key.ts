import { stringify } from 'yaml';
import { hashKey, makeKey } from '../access/keys.js';
import { expirySchema } from '../config/access-schema.js';
import { UsageError } from '../contract/errors.js';

export interface KeyFlags {
  group?: string[];
  expires?: string;
}

function checkExpiry(expires: string): void {
  const { data: end, error } = expirySchema.safeParse(expires);
  if (!end) throw new UsageError(`--expires: ${error.issues[0]!.message}`);
  if (+end <= Date.now()) throw new UsageError('--expires: has already passed');
}

export function printKey(id: string, { group: groups = [], expires }: KeyFlags): void {
  if (!/^[\w.@-]{1,128}$/.test(id))
    throw new UsageError('A key’s id is 1 to 128 letters, digits, dots, hyphens, underscores or @.');
  if (id === 'anonymous')
    throw new UsageError('The log calls a caller without a credential "anonymous". Choose another id.');
  if (groups.includes('')) throw new UsageError('--group: must not be empty');
  if (expires !== undefined) checkExpiry(expires);
  const key = makeKey();
  const entry = stringify(
    { id, sha256: hashKey(key), groups, expires },
    { collectionStyle: 'flow', lineWidth: 0 },
  ).trim();
  console.log(
    `The key, which is stored nowhere and shown only now:\n\n${key}\n\nIts entry for access.keys in the config file:\n\n- ${entry}`,
  );
}
