import rateLimit from '@fastify/rate-limit';
import type { FastifyContextConfig, FastifyReply, FastifyRequest } from 'fastify';
import type { Caller, Callers } from '../access/callers.js';
import { isLoopback } from '../access/loopback.js';
import { commonGrant, isSameGrant } from '../access/rules.js';
import { CatalogError } from '../contract/errors.js';
import { asksToSignIn, challenge, resourceUrls } from './challenge.js';
import type { App, NewestAccess, AppHost } from './context.js';
import { allowOrigins } from './cors.js';

const MAX_COUNTED_CALLERS = 100_000;

/** A page on another site can point its own name at 127.0.0.1, and then only the Host header gives it away. */
function checkHost({ headers: { host }, raw, snapshot }: FastifyRequest): void {
  if (host === undefined && raw.httpVersion === '1.1')
    throw new CatalogError('invalid_request', 'Host: must be sent with HTTP/1.1');
  const { access, allowUnauthenticated } = snapshot.settings;
  if (access || allowUnauthenticated || host === undefined || isLoopback(host.replace(/:\d*$/, ''))) return;
  throw new CatalogError(
    'forbidden',
    'With no access rules, this server answers only to a loopback Host. Configure access, or start it with --allow-unauthenticated.',
  );
}

function checkCaller(request: FastifyRequest, route: FastifyContextConfig, { isRestricted }: Callers): void {
  const { caller } = request;
  if (caller.expires && caller.expires.getTime() <= Date.now())
    throw new CatalogError('unauthorized', 'This key has expired. Ask for a new one.');
  const lacksRole = route.access === 'operator' && !caller.isOperator;
  if (caller.credential === 'none' && isRestricted && (lacksRole || !caller.hasRules || asksToSignIn(request)))
    throw new CatalogError('unauthorized', 'This needs a credential. Send "Authorization: Bearer <key or token>".');
  if (lacksRole) throw new CatalogError('forbidden', 'This needs a rule with "operator: true".');
}

/** Adds the hooks that decide whether a request may go on. Each follows the config, and so changes with a reload. */
export async function addGuard(app: App, { catalog, newestAccess }: AppHost): Promise<void> {
  app.addHook('onRequest', allowOrigins);
  await app.register(rateLimit, {
    global: false,
    timeWindow: '1 minute',
    cache: MAX_COUNTED_CALLERS,
    keyGenerator: ({ caller, ip }) => caller.account ?? ip,
    max: ({ snapshot }) => snapshot.settings.rateLimit!.perMinute,
  });
  const count = app.createRateLimit();

  async function checkRate(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const used = await count(request);
    if (used.isAllowed || !used.isExceeded) return;
    reply.header('retry-after', used.ttlInSeconds);
    throw new CatalogError('rate_limited', `This caller is over the limit of ${used.max} requests a minute.`);
  }

  /**
   * The caller during a reload. New rules on the old sources and denials could show what neither config does, so a
   * caller whose rules change waits a moment for the rest, and until that comes gets what both configs allow.
   */
  async function duringReload(caller: Caller, request: FastifyRequest, reply: FastifyReply, { applied }: NewestAccess) {
    const grantInForce = () => request.snapshot.settings.callers.grantFor(caller);
    if (isSameGrant(caller, grantInForce())) return caller;
    await applied;
    request.snapshot = catalog.snapshot;
    if (!reply.raw.closed) reply.raw.once('close', catalog.use());
    return { ...caller, ...commonGrant(caller, grantInForce()) };
  }

  app.addHook('onError', (request, reply, error, done) => {
    challenge(error, request, reply);
    done();
  });

  app.addHook('onRequest', async (request, reply) => {
    checkHost(request);
    const route = request.routeOptions.config;
    if (route.access === 'open') return;
    // Credentials are judged by the newest config, so that a revocation waits for no source.
    const newest = newestAccess();
    const caller = await newest.callers.identify(request.headers.authorization, () => resourceUrls(request));
    const isReloading = newest.callers !== request.snapshot.settings.callers;
    request.caller = isReloading ? await duringReload(caller, request, reply, newest) : caller;
    request.audit.caller = caller.id;
    request.audit.key = caller.key;
    request.audit.issuer = caller.issuer;
    checkCaller(request, route, newest.callers);
    if (request.snapshot.settings.rateLimit && !route.isUnlimited?.(request)) await checkRate(request, reply);
  });
}
