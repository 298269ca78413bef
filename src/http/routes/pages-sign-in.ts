import type { FastifyReply, FastifyRequest } from 'fastify';
import { CatalogError } from '../../contract/errors.js';
import type { CatalogQuery } from '../../pages/queries.js';
import { urlsOf } from '../../pages/visit.js';
import { READ, type App } from '../context.js';
import { pages, sendUncached, visitOf } from './pages-visit.js';

// Chromium keeps even a no-store page in memory for Back. Browsers take this header over HTTPS and from loopback;
// elsewhere the pages' script does the same.
const FORGET_PAGES = { 'clear-site-data': '"cache"' };

function goBack(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const visit = visitOf(request);
  return reply.header('cache-control', 'no-store').redirect(urlsOf(visit).base + visit.here);
}

/** Throws what makes a browser ask for a key, until it sends one that will do. True if the caller has been sent on. */
export function signIn(request: FastifyRequest, reply: FastifyReply, query: CatalogQuery): boolean {
  const { caller, snapshot } = request;
  if (query['sign-in'] === undefined) return false;
  if (query['instead-of'] !== undefined) reply.headers(FORGET_PAGES);
  if (snapshot.settings.access && (caller.credential === 'none' || caller.id === query['instead-of']))
    throw new CatalogError('unauthorized', 'Signing in needs a key.');
  const hasWayBack = query['sign-in'].startsWith('/ui');
  if (hasWayBack) void goBack(request, reply);
  return hasWayBack;
}

/**
 * Basic has no way to sign out. But a browser forgets a key that gets a 401, and it asks for another only if
 * the challenge is one that it knows. So the first step refuses the key, and the second looks whether it is gone.
 */
export function signOutRoutes(app: App): void {
  app.route({
    method: READ,
    url: '/ui/sign-out',
    async handler(request, reply) {
      const visit = visitOf(request);
      if (!visit.snapshot.settings.access) return goBack(request, reply);
      // A browser that holds a key for other addresses answers this challenge with it, and can then be refused.
      if (visit.caller.credential === 'none') throw new CatalogError('unauthorized', 'Nobody is signed in.');
      reply.code(401).headers({
        ...FORGET_PAGES,
        'www-authenticate': 'Bearer realm="skill-catalog"',
        refresh: `0; url=${urlsOf(visit).signedOut(visit.here)}`,
      });
      sendUncached(reply, await (await pages()).signOutPage({ ...visit, caller: undefined }, 'begun'));
      return reply;
    },
  });

  app.route({
    method: READ,
    url: '/ui/signed-out',
    // Open, or a catalog that has nothing for anonymous callers would at once ask for a key again.
    config: { access: 'open' },
    async handler(request, reply) {
      const visit = visitOf(request);
      const { access } = visit.snapshot.settings;
      const isKept = request.headers.authorization !== undefined;
      const admitsAnyone = access?.rules.some(({ groups }) => groups.includes('anonymous')) ?? true;
      if (!isKept && admitsAnyone) return goBack(request, reply);
      sendUncached(reply, await (await pages()).signOutPage(visit, isKept ? 'key-kept' : 'done'));
      return reply;
    },
  });
}
