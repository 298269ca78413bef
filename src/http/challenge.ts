import type { FastifyReply, FastifyRequest } from 'fastify';
import { MissingScope } from '../access/claims.js';
import { hasCode } from '../contract/errors.js';
import { acceptsHtml, provenBases, publicBase } from './origin.js';

export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource';
export const MCP_PATH = /^(?:\/signed-in)?(?:\/(?:sources|collections)\/[a-z0-9-]+)?\/mcp$/;

/**
 * MCP hosts and git send a credential only after a 401, which they never get while `anonymous` has a rule.
 * Under this prefix they do. It is no query parameter, because git adds to the end of a URL.
 */
const SIGNED_IN = '/signed-in';
const UNDER_SIGNED_IN = `${SIGNED_IN}/`;

// A browser and git know only how to ask their user for Basic.
const ASKS_FOR_BASIC = /^\/(ui|git)(\/|$)/;

const NOT_IN_A_SCOPE = /[^ !#-[\]-~]/g;

const pathOf = ({ url }: FastifyRequest) => url.split('?', 1)[0]!;

export function withoutSignInPrefix(url: string): string {
  return url.startsWith(UNDER_SIGNED_IN) ? url.slice(SIGNED_IN.length) : url;
}

export function asksToSignIn({ originalUrl }: FastifyRequest): boolean {
  return originalUrl.startsWith(UNDER_SIGNED_IN);
}

/** The URLs for which the metadata has a caller get its token: the service's, and that of the MCP endpoint in use. */
export function resourceUrls(request: FastifyRequest): string[] {
  const path = pathOf(request);
  const paths = MCP_PATH.test(path) ? ['', path, SIGNED_IN + path] : [''];
  return provenBases(request).flatMap((base) => paths.flatMap((each) => [base + each, `${base}${each}/`]));
}

function bearerChallenge(request: FastifyRequest, missing?: MissingScope): string {
  const path = pathOf(request);
  const parts = ['Bearer realm="skill-catalog"'];
  if (request.headers.authorization !== undefined)
    parts.push(`error="${missing ? 'insufficient_scope' : 'invalid_token'}"`);
  const issuers = request.snapshot.settings.access?.oidc;
  if (issuers) {
    const endpoint = MCP_PATH.test(path) ? (asksToSignIn(request) ? SIGNED_IN : '') + path : '';
    parts.push(`resource_metadata="${publicBase(request)}${RESOURCE_METADATA_PATH}${endpoint}"`);
    // A host signs in with the first issuer, which would refuse another's scopes.
    const scopes = missing?.scopes ?? issuers[0]!.scopes;
    if (scopes.length > 0) parts.push(`scope="${scopes.join(' ').replace(NOT_IN_A_SCOPE, '')}"`);
  }
  return parts.join(', ');
}

/** Says how to sign in, if that would cure the error. */
export function challenge(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  if (error instanceof MissingScope) reply.header('www-authenticate', bearerChallenge(request, error));
  if (!hasCode(error, 'unauthorized')) return;
  const isBasic = acceptsHtml(request) || ASKS_FOR_BASIC.test(pathOf(request));
  reply.header('www-authenticate', isBasic ? 'Basic realm="skill-catalog", charset="UTF-8"' : bearerChallenge(request));
}
