import type { FastifyReply, FastifyRequest } from 'fastify';
import { wayBack } from '../../pages/urls.js';
import type { AdmittedVisit } from '../../pages/visit.js';
import { publicBase } from '../origin.js';
import type { Answer } from '../responder.js';

/** Loaded at the first request, so that a server that nobody browses loads none of it. */
export const pages = () => import('../../pages/pages.js');

/** While signing in or out, the page to come back to is the one that the address names. */
function hereOf({ url, query }: FastifyRequest): string {
  const { 'sign-in': afterSignIn, next = afterSignIn } = (query ?? {}) as Record<string, unknown>;
  return wayBack(typeof next === 'string' ? next : url);
}

/** All that the pages know of a request. On an open route, or past a refusal by the guard, it has no caller. */
export function visitOf(request: FastifyRequest): AdmittedVisit {
  const { server, snapshot, caller, audit } = request;
  return { catalog: server.catalog, snapshot, caller, audit, publicBase: publicBase(request), here: hereOf(request) };
}

/** For a page whose status is already set, and which no browser should keep. */
export function sendUncached(reply: FastifyReply, { type, headers = {}, body }: Answer): void {
  void reply.type(type).headers(headers).header('cache-control', 'no-store').send(body);
}
