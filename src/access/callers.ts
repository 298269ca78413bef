import { EVERYONE } from '../catalog/names/audience.js';
import type { AccessSettings } from '../config/schema.js';
import { CatalogError } from '../contract/errors.js';
import { keyIdOf, hashKey } from './keys.js';
import type { TokenVerifier } from './oidc.js';
import { Rules, type Grant } from './rules.js';

export interface Caller extends Grant {
  /** For the audit line: a key's id, a token's subject or "anonymous". Undefined when access is not configured. */
  id: string | undefined;
  credential: 'none' | 'key' | 'token';
  /** The groups that its credential names. */
  groups: readonly string[];
  /** Whose requests the rate limit counts together. A caller with no credential has none. */
  account?: string;
  /** A key's fingerprint. */
  key?: string;
  /** An expired key still names its caller, so that the log shows who has not moved on. The guard refuses it. */
  expires?: Date;
  /** A token's issuer. */
  issuer?: string;
}

const UNRESTRICTED: Grant = { allow: ['*/*'], audience: EVERYONE, isOperator: true, hasRules: true };
const SIGNED_IN = ['anonymous', 'authenticated'];
const CREDENTIAL = /^(bearer|basic) +(\S.*)$/i;

/** A Bearer's value or the password of Basic, or '' if there is neither. */
function secretIn(authorization: string): string {
  const [, scheme, value = ''] = CREDENTIAL.exec(authorization) ?? [];
  if (scheme?.toLowerCase() === 'bearer') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.includes(':') ? pair.slice(pair.indexOf(':') + 1) : '';
}

/** Who may call, and what each may see, under one config. */
export class Callers {
  readonly #rules: Rules | undefined;
  readonly #anonymous: Caller;
  readonly #byKeyHash = new Map<string, Caller>();

  private constructor(
    access: AccessSettings | undefined,
    private readonly tokens: TokenVerifier | undefined,
  ) {
    this.#rules = access && new Rules(access.rules);
    const anonymous = { id: access && 'anonymous', credential: 'none', groups: [] } as const;
    this.#anonymous = { ...anonymous, ...this.grantFor(anonymous) };
    for (const { id, sha256, groups, expires } of access?.keys ?? []) {
      const holder = {
        id,
        credential: 'key',
        groups,
        account: `key ${id}`,
        key: keyIdOf(sha256),
        expires,
      } as const;
      this.#byKeyHash.set(sha256, Object.assign(holder, this.grantFor(holder)));
    }
  }

  /** Of `previous`, only the providers' public keys are kept. No caller and no grant outlives its config. */
  static async of(
    access: AccessSettings | undefined,
    environment: NodeJS.ProcessEnv,
    previous?: Callers,
  ): Promise<Callers> {
    const tokens =
      access?.oidc && new (await import('./oidc.js')).TokenVerifier(access.oidc, previous?.tokens, environment);
    return new Callers(access, tokens);
  }

  /** False without `access`, when everyone may do everything. */
  get isRestricted(): boolean {
    return this.#rules !== undefined;
  }

  grantFor({ credential, groups }: Pick<Caller, 'credential' | 'groups'>): Grant {
    return this.#rules?.grantFor(credential === 'none' ? ['anonymous'] : [...SIGNED_IN, ...groups]) ?? UNRESTRICTED;
  }

  /**
   * Turns an `Authorization` header into a caller. A key is answered at once, and only a token needs a promise.
   * `ownUrls` are the URLs of the requested resource, for which a token may have been issued.
   */
  identify(authorization: string | undefined, ownUrls: () => string[] = () => []): Caller | Promise<Caller> {
    if (authorization === undefined || !this.isRestricted) return this.#anonymous;
    const secret = secretIn(authorization);
    const caller = secret === '' ? undefined : this.#byKeyHash.get(hashKey(secret));
    if (caller) return caller;
    if (this.tokens && secret.includes('.')) return this.#holderOf(this.tokens, secret, ownUrls);
    throw new CatalogError(
      'unauthorized',
      'The credential is not valid. Send "Authorization: Bearer <key>", or Basic with the key as password.',
    );
  }

  async #holderOf(tokens: TokenVerifier, token: string, ownUrls: () => string[]): Promise<Caller> {
    const { issuer, subject, groups } = await tokens.verify(token, ownUrls);
    const holder = { id: subject, credential: 'token', groups, account: `${issuer} ${subject}`, issuer } as const;
    return { ...holder, ...this.grantFor(holder) };
  }
}
