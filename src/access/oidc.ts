import { createRemoteJWKSet, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import { z } from 'zod';
import type { AccessSettings } from '../contract/config.js';
import { CatalogError } from '../contract/errors.js';

const ASYMMETRIC = [
  'RS256',
  'RS384',
  'RS512',
  'PS256',
  'PS384',
  'PS512',
  'ES256',
  'ES384',
  'ES512',
  'EdDSA',
  'Ed25519',
];
const TIMEOUT_MS = 5000;
// Short enough that a rotated key works at once, and long enough that bad tokens cannot hammer the provider.
const ASK_AGAIN_MS = 1000;
const CLOCK_SKEW_SECONDS = 5;

const discoverySchema = z.object({ issuer: z.string(), jwks_uri: z.url({ protocol: /^https?$/ }) });

export interface TokenHolder {
  subject: string;
  groups: string[];
}

/** A claim of exactly this name, or else one nested under it, as Keycloak's `realm_access.roles` is. */
function groupsIn(payload: JWTPayload, claim: string): string[] {
  const nested = () =>
    claim.split('.').reduce<unknown>((value, key) => (value as JWTPayload | undefined)?.[key], payload);
  return [payload[claim] ?? nested()].flat().filter((group) => typeof group === 'string');
}

export class TokenVerifier {
  #keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(private readonly settings: NonNullable<AccessSettings['oidc']>) {}

  /** Throws `unauthorized` for a bad token, and `unavailable` for one that the provider is needed to check. */
  async verify(token: string): Promise<TokenHolder> {
    const { issuer, audience, groupsClaim } = this.settings;
    try {
      const options = {
        issuer,
        audience,
        algorithms: ASYMMETRIC,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_SKEW_SECONDS,
      };
      const { payload } = await jwtVerify(token, this.#findKey, options);
      const subject = [payload.sub, payload.client_id, payload.azp].find((claim) => typeof claim === 'string');
      return { subject: subject ?? 'token', groups: groupsIn(payload, groupsClaim) };
    } catch (error) {
      if (error instanceof CatalogError) throw error;
      const isClaim = error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired;
      throw new CatalogError(
        'unauthorized',
        isClaim ? `The token's "${error.claim}" claim is not accepted.` : 'The token is not valid.',
      );
    }
  }

  readonly #findKey: JWTVerifyGetKey = async (header, token) => {
    try {
      return await (
        await (this.#keys ??= this.#discover())
      )(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      throw new CatalogError(
        'unavailable',
        'The token cannot be checked, because the identity provider does not answer as it should.',
        { cause: error },
      );
    }
  };

  async #discover(): Promise<JWTVerifyGetKey> {
    const { issuer } = this.settings;
    try {
      const response = await fetch(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`, {
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (!response.ok) throw new Error(`Discovery answered ${response.status}`);
      const found = discoverySchema.parse(await response.json());
      if (found.issuer !== issuer)
        throw new Error(`The provider calls itself ${found.issuer}, and the config says ${issuer}`);
      return createRemoteJWKSet(new URL(found.jwks_uri), {
        timeoutDuration: TIMEOUT_MS,
        cooldownDuration: ASK_AGAIN_MS,
      });
    } catch (error) {
      setTimeout(() => (this.#keys = undefined), ASK_AGAIN_MS).unref();
      throw error;
    }
  }
}
