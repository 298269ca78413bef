import { setTimeout as delay } from 'node:timers/promises';
import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import { z } from 'zod';
import type { IssuerSettings } from '../config/schema.js';
import { CatalogError, messageOf } from '../contract/errors.js';
import { fetchThrough } from './proxy.js';

const TIMEOUT_MS = 5000;
const KEEP_KEYS_MS = 600_000;
const ASK_AGAIN_MS = 1000;

const discoverySchema = z.object({ issuer: z.string(), jwks_uri: z.url({ protocol: /^https?$/ }) });

type Ask = (url: string, init: RequestInit) => Promise<Response>;

/**
 * Asks once a second at most, whatever tokens arrive. Within that second a failure is repeated, and anything else
 * waits. jose's own cool-down would refuse a key that has just been rotated in, and does not count failures.
 */
function pacedFetch(environment: NodeJS.ProcessEnv): Ask {
  let pause: Promise<void> | undefined;
  let failure: Error | undefined;
  return async (url, init) => {
    if (failure) throw failure;
    await pause;
    try {
      const fetchIt = await fetchThrough(new URL(url), environment);
      const response = await fetchIt(url, init);
      if (response.ok) return response;
      await response.body?.cancel();
      throw new Error(`it answered ${response.status}`);
    } catch (error) {
      // fetch says only "fetch failed". Its cause names the certificate, the lookup or the connection.
      failure = new Error(`${url}: ${messageOf((error as Error).cause ?? error) || messageOf(error)}`);
      throw failure;
    } finally {
      pause = delay(ASK_AGAIN_MS, undefined, { ref: false }).then(() => (failure = undefined));
    }
  };
}

async function discoverKeysUrl(issuer: string, ask: Ask): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await ask(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const { data: found } = discoverySchema.safeParse(await response.json().catch(() => undefined));
  if (!found) throw new Error(`${url}: it is not a JSON document with "issuer" and "jwks_uri"`);
  if (found.issuer !== issuer)
    throw new Error(`The provider calls itself ${found.issuer}, and the config says ${issuer}`);
  return found.jwks_uri;
}

/** Finds the key that a token names. The provider is first asked when a token needs it, so it never holds up a start. */
export function providerKeys({ issuer, jwksUri }: IssuerSettings, environment: NodeJS.ProcessEnv): JWTVerifyGetKey {
  const ask = pacedFetch(environment);
  const discover = async () =>
    createRemoteJWKSet(new URL(jwksUri ?? (await discoverKeysUrl(issuer, ask))), {
      timeoutDuration: TIMEOUT_MS,
      cacheMaxAge: KEEP_KEYS_MS,
      cooldownDuration: 0,
      [customFetch]: pacedFetch(environment),
    });
  let discovered: Promise<JWTVerifyGetKey> | undefined;
  return async (header, token) => {
    try {
      const findKey = await (discovered ??= discover().catch((error: unknown) => {
        discovered = undefined;
        throw error;
      }));
      return await findKey(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      throw new CatalogError(
        'unavailable',
        'The token cannot be checked, because the identity provider does not answer as it should.',
        { cause: error },
      );
    }
  };
}
