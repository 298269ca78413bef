import { decodeJwt, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import type { IssuerSettings } from '../config/schema.js';
import { CatalogError } from '../contract/errors.js';
import { groupsDidNotFit, holdsOneOf, MissingScope, SCOPE_CLAIMS, valuesOf } from './claims.js';
import { providerKeys } from './provider-keys.js';

const VERIFY_OPTIONS = {
  algorithms: 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' '),
  requiredClaims: ['exp'],
  clockTolerance: 5,
};

export interface TokenHolder {
  issuer: string;
  subject: string;
  groups: string[];
}

const whereKeysAre = ({ issuer, jwksUri }: IssuerSettings) => `${issuer} ${jwksUri}`;
const claimRefusal = (claim: string) =>
  new CatalogError('unauthorized', `The token's "${claim}" claim is not accepted.`);

function asRefusal(error: unknown): CatalogError {
  if (error instanceof CatalogError) return error;
  const isClaim = error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired;
  return isClaim ? claimRefusal(error.claim) : new CatalogError('unauthorized', 'The token is not valid.');
}

function isForUs({ aud }: JWTPayload, { audience, requiredClaims }: IssuerSettings, ownUrls: () => string[]): boolean {
  // Cognito's access tokens name only their client. A token that does name an audience is held to it.
  if (aud === undefined) return Object.hasOwn(requiredClaims, 'client_id');
  const named = [aud].flat();
  return (audience !== undefined && named.includes(audience)) || ownUrls().some((url) => named.includes(url));
}

/** A token with no `kid` may fit several of the provider's keys, and is tried against each. */
async function verifiedClaims(token: string, findKey: JWTVerifyGetKey, issuer: string): Promise<JWTPayload> {
  const options = { ...VERIFY_OPTIONS, issuer };
  try {
    return (await jwtVerify(token, findKey, options)).payload;
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      const verified = await jwtVerify(token, key, options).catch((failure: unknown) => {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      });
      if (verified) return verified.payload;
    }
    throw error;
  }
}

function checkClaims(claims: JWTPayload, { requiredClaims, scopes }: IssuerSettings): void {
  const unmet = Object.keys(requiredClaims).filter((claim) => !holdsOneOf(claims, claim, requiredClaims[claim]!));
  const other = unmet.find((claim) => !SCOPE_CLAIMS.includes(claim));
  if (other !== undefined) throw claimRefusal(other);
  // Entra ID is asked for a scope by a longer name than the token then holds, and `scopes` has that name.
  if (unmet.length > 0) throw new MissingScope(scopes.length > 0 ? scopes : requiredClaims[unmet[0]!]!.slice(0, 1));
}

export class TokenVerifier {
  readonly #keys = new Map<string, JWTVerifyGetKey>();

  /** It takes over the keys that `previous` has fetched, so that a reload needs nothing from a provider. */
  constructor(
    private readonly issuers: readonly IssuerSettings[],
    previous: TokenVerifier | undefined,
    environment: NodeJS.ProcessEnv,
  ) {
    for (const settings of issuers) {
      const place = whereKeysAre(settings);
      this.#keys.set(place, (previous && previous.#keys.get(place)) ?? providerKeys(settings, environment));
    }
  }

  /**
   * Throws `unauthorized` for a bad token, `insufficient_scope` or `forbidden` for a good one that says too little, and
   * `unavailable` for one that the provider is needed to check.
   * `ownUrls` are the audiences that name the requested resource itself.
   */
  async verify(token: string, ownUrls: () => string[]): Promise<TokenHolder> {
    const refusals: CatalogError[] = [];
    for (const settings of this.#entriesFor(token)) {
      const claims = await this.#verifyAs(settings, token, ownUrls).catch(
        (error: unknown) => void refusals.push(asRefusal(error)),
      );
      if (!claims) continue;
      const subject = [claims.sub, claims.client_id, claims.azp].find((claim) => typeof claim === 'string');
      return { issuer: settings.issuer, subject: subject ?? 'token', groups: this.#groupsIn(claims, settings) };
    }
    throw refusals.find(({ code }) => code !== 'unauthorized') ?? refusals.at(-1) ?? claimRefusal('iss');
  }

  /** Only the issuer that a token names is asked, so that one that is down holds up no other. */
  #entriesFor(token: string): readonly IssuerSettings[] {
    // A lone issuer is asked whatever the token says, which lets the log tell of a typo in its URL.
    if (this.issuers.length === 1) return this.issuers;
    try {
      const { iss } = decodeJwt(token);
      return this.issuers.filter(({ issuer }) => issuer === iss);
    } catch (error) {
      throw asRefusal(error);
    }
  }

  async #verifyAs(settings: IssuerSettings, token: string, ownUrls: () => string[]): Promise<JWTPayload> {
    const claims = await verifiedClaims(token, this.#keys.get(whereKeysAre(settings))!, settings.issuer);
    if (!isForUs(claims, settings, ownUrls)) throw claimRefusal('aud');
    checkClaims(claims, settings);
    return claims;
  }

  /** A group's name belongs to the issuer with the longest prefix that starts it, and no other can claim it. */
  #groupsIn(payload: JWTPayload, { groupsClaim, groupPrefix: own = '' }: IssuerSettings): string[] {
    // Taken for "no groups", it would get an empty catalog, and an editor would delete every skill.
    if (groupsDidNotFit(payload, groupsClaim))
      throw new CatalogError(
        'forbidden',
        'The token says that its groups did not fit in it, so your access cannot be worked out. Have the identity provider send app roles, or only the groups that are assigned to this application.',
      );
    const isForeign = (group: string) =>
      this.issuers.some(({ groupPrefix = '' }) => groupPrefix.length > own.length && group.startsWith(groupPrefix));
    return valuesOf(payload, groupsClaim)
      .filter((group) => typeof group === 'string')
      .map((group) => own + group)
      .filter((group) => !isForeign(group));
  }
}
