import Fastify, { type FastifyReply, type FastifyRequest, type FastifyServerOptions, type RouteOptions } from 'fastify';
import type { z } from 'zod';
import { CatalogError } from '../contract/errors.js';
import { checked } from '../contract/requests.js';
import { MIB } from '../skill/limits.js';
import { NO_ROUTE, requestIdOf, track } from './audit.js';
import { withoutSignInPrefix } from './challenge.js';
import { Connections } from './connections.js';
import type { App, Services, AppHost, ZodTypeProvider } from './context.js';
import { addGuard } from './guard.js';
import { Metrics } from './metrics.js';
import { checkParameters } from './parameters.js';
import { sendFailure } from './routes/pages-failure.js';
import { pageRoutes } from './routes/pages.js';
import { answerClientError, badUrl } from './problems.js';
import { mcpRoutes } from './routes/mcp.js';
import { wellKnownRoutes } from './routes/well-known.js';
import { Responder } from './responder.js';
import { collectionRoutes } from './routes/collections.js';
import { docsRoutes } from './routes/docs.js';
import { gitRoutes } from './routes/git.js';
import { listRoutes } from './routes/list.js';
import { operationRoutes } from './routes/operations.js';
import { callerRoutes } from './routes/callers.js';
import { signInRoutes } from './routes/sign-in.js';
import { skillRoutes } from './routes/skill.js';
import { webhookRoutes } from './routes/webhooks.js';
import { makeServer, MAX_HEADER_BYTES } from './server.js';

export interface HttpApp {
  metrics: Metrics;
  app: App;
  routes: readonly RouteOptions[];
  connections: Connections;
}

/** Fastify takes a validator's exception for a fault of the server, so the refusal is handed back. */
function validatorFor({ schema }: { schema: z.ZodType }) {
  return (input: unknown) => {
    try {
      return { value: checked(schema, input) };
    } catch (error) {
      return { error };
    }
  };
}

// Given as factories, these keep Fastify from loading its JSON Schema compilers at start.
const ZOD_COMPILERS = {
  compilersFactory: { buildValidator: () => validatorFor, buildSerializer: () => () => JSON.stringify },
} as unknown as FastifyServerOptions['schemaController'];

// In a file's path the slash is part of what is judged, and the two browser roots resolve links against theirs.
const KEEPS_ITS_SLASH = /^\/(?:docs\/|ui\/$)|^\/skills\/[^/]+\/resources\/|\/\.well-known\/skills\/(?!index\.json\/$)/;

function withoutTrailingSlash(url: string): string {
  const queryStart = url.indexOf('?');
  const end = queryStart === -1 ? url.length : queryStart;
  if (end < 2 || url[end - 1] !== '/' || KEEPS_ITS_SLASH.test(url.slice(0, end))) return url;
  return url.slice(0, end - 1) + url.slice(end);
}

function noRoute(app: App, request: FastifyRequest, reply: FastifyReply): CatalogError {
  const allowed = ['GET', 'HEAD', 'POST'].filter((method) => app.findRoute({ method, url: request.url }));
  if (allowed.length === 0) return new CatalogError('not_found', 'There is no such route. /docs lists them.');
  reply.header('allow', allowed.join(', '));
  return new CatalogError(
    'method_not_allowed',
    `This route takes only ${allowed.join(', ')}. Skills change only in their folders and repositories.`,
  );
}

/** Builds the service without listening. */
export async function buildApp(host: AppHost): Promise<HttpApp> {
  const { catalog, log } = host;
  const responder = new Responder();
  const metrics = new Metrics([...catalog.caches, responder.cache.counts]);
  const services: Services = { ...host, responder, metrics };

  // Fastify gets no logger: `track` writes each request's one line, and a child logger for each would cost more than the answer.
  const app: App = Fastify({
    genReqId: requestIdOf,
    bodyLimit: MIB,
    serverFactory: makeServer,
    exposeHeadRoutes: false,
    rewriteUrl: ({ url = '' }) => withoutTrailingSlash(withoutSignInPrefix(url)),
    routerOptions: { maxParamLength: MAX_HEADER_BYTES },
    schemaController: ZOD_COMPILERS,
    clientErrorHandler: (error, socket) => answerClientError(error, socket, log),
    frameworkErrors(_error, request, reply) {
      track(request, reply, NO_ROUTE, services);
      sendFailure(badUrl(request), request, reply);
    },
  }).withTypeProvider<ZodTypeProvider>();
  const connections = new Connections(app.server);
  const routes: RouteOptions[] = [];

  app.decorate('catalog', services.catalog);
  app.decorateRequest('snapshot');
  app.decorateRequest('caller');
  app.decorateRequest('audit');
  app.setErrorHandler(sendFailure);
  app.addHook('onRoute', (route) => void routes.push(route));
  app.addHook('onRequest', (request, reply, done) => {
    track(request, reply, request.routeOptions.url ?? NO_ROUTE, services);
    if (connections.isDraining) reply.header('connection', 'close');
    done();
  });
  await addGuard(app, services);
  app.addHook('onRequest', (request, reply, done) => {
    // Answered here so that an unknown route's body is never parsed.
    if (request.is404) done(noRoute(app, request, reply));
    else if (!request.caller || !responder.hot.answer(request, reply)) done();
  });
  app.setNotFoundHandler((request, reply) => sendFailure(noRoute(app, request, reply), request, reply));
  app.addHook('onRoute', checkParameters);

  await app.register(listRoutes, services);
  await app.register(skillRoutes, services);
  await app.register(collectionRoutes, services);
  await app.register(operationRoutes, { ...services, connections });
  await app.register(callerRoutes, services);
  await app.register(webhookRoutes, services);
  await app.register(signInRoutes, services);
  await app.register(wellKnownRoutes, services);
  await app.register(mcpRoutes);
  await app.register(gitRoutes, services);
  await app.register(pageRoutes, services);
  await app.register(docsRoutes, { ...services, routes });
  await app.ready();
  return { app, routes, connections, metrics };
}
