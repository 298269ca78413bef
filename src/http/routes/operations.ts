import { z } from 'zod';
import { configStatusSchema, diagnosticListSchema, sourceListSchema, sourceStatusSchema } from '../../contract/api.js';
import { CatalogError } from '../../contract/errors.js';
import { packageInfo } from '../../contract/package-info.js';
import { diagnosticsQuerySchema } from '../../contract/requests.js';
import type { Connections } from '../connections.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { described, jsonResponse, NOT_MODIFIED, openProblems, problems } from '../openapi/responses.js';
import { acceptsHtml } from '../origin.js';
import { asJson, NO_STORE } from '../responder.js';
import { SCOPE_FAILURES, sourceParams } from '../scopes.js';
import { nextPage } from './list.js';

const tags = ['Operations'];
const LINKS = {
  skills: '/skills',
  collections: '/collections',
  diagnostics: '/diagnostics',
  mcp: '/mcp',
  ui: '/ui',
  docs: '/docs',
  openapi: '/openapi.json',
};

const indexSchema = z.object({
  name: z.string(),
  version: z.string(),
  links: z.record(z.string(), z.string()).meta({ examples: [LINKS] }),
});
const healthSchema = (status: string) => z.object({ status: z.literal(status) });

export async function operationRoutes(app: App, services: Services & { connections: Connections }): Promise<void> {
  const { catalog, responder, metrics, connections } = services;

  app.route({
    method: READ,
    url: '/',
    schema: {
      operationId: 'getIndex',
      summary: 'Name, version and links',
      tags,
      response: {
        200: jsonResponse('The service.', indexSchema),
        302: { description: 'A browser is sent to `/ui`.' },
        304: NOT_MODIFIED,
        ...problems(),
      },
    },
    handler(request, reply) {
      const base = request.snapshot.settings.baseUrl ?? '';
      if (acceptsHtml(request)) return void reply.header('vary', 'Accept').redirect(`${base}/ui`);
      const links = Object.fromEntries(Object.entries(LINKS).map(([name, path]) => [name, base + path]));
      return responder.send(
        request,
        reply,
        asJson({ name: packageInfo.name, version: packageInfo.version, links }, { vary: 'Accept' }),
      );
    },
  });

  app.route({
    method: READ,
    url: '/healthz',
    config: { access: 'open' },
    schema: {
      operationId: 'getHealth',
      summary: 'Whether the process is alive',
      tags,
      response: { 200: jsonResponse('Alive.', healthSchema('ok')), ...openProblems() },
    },
    handler: (_request, reply) => void reply.headers(NO_STORE).send({ status: 'ok' }),
  });

  app.route({
    method: READ,
    url: '/readyz',
    config: { access: 'open' },
    schema: {
      operationId: 'getReadiness',
      summary: 'Whether every required source has loaded',
      tags,
      response: { 200: jsonResponse('Ready.', healthSchema('ready')), ...openProblems('unavailable') },
    },
    handler(_request, reply) {
      if (connections.isDraining) throw new CatalogError('unavailable', 'The server is shutting down.');
      if (!catalog.isReady)
        throw new CatalogError(
          'unavailable',
          'The catalog is still loading its sources. The log and /sources say why.',
        );
      void reply.headers(NO_STORE).send({ status: 'ready' });
    },
  });

  app.route({
    method: READ,
    url: '/diagnostics',
    schema: {
      operationId: 'listDiagnostics',
      summary: 'Why a skill is refused, or served with a warning',
      description: 'What discovery found, and what activations have refused since.',
      tags,
      querystring: diagnosticsQuerySchema,
      response: {
        200: jsonResponse('One page.', diagnosticListSchema),
        304: NOT_MODIFIED,
        ...problems(...SCOPE_FAILURES),
      },
    },
    handler(request, reply) {
      const reader = readerFor(request);
      const { items, total, nextCursor } = reader.diagnostics(request.query);
      const { next, headers } = nextPage(`${reader.baseUrl}/diagnostics`, request.query, nextCursor);
      return responder.send(request, reply, asJson({ diagnostics: items, total, next }, headers));
    },
  });

  app.route({
    method: READ,
    url: '/sources',
    config: { access: 'operator' },
    schema: {
      operationId: 'listSources',
      summary: 'The state of each source',
      tags,
      response: {
        200: jsonResponse('In the order of the config.', sourceListSchema),
        304: NOT_MODIFIED,
        ...problems(),
      },
    },
    handler: (request, reply) =>
      responder.send(request, reply, asJson({ sources: request.snapshot.statuses(request.caller.audience) })),
  });

  // A forge's webhook sends a body of its own, which says nothing that a fetch does not.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, _body, done) => done(null));

  app.post('/sources/:id/sync', {
    config: { access: 'operator' },
    schema: {
      operationId: 'syncSource',
      summary: 'Fetch or rescan a source now',
      description: 'Answers once the result is being served. A sync that failed is still 200: see `state` and `error`.',
      tags,
      params: sourceParams,
      response: {
        200: jsonResponse('The source after the sync.', sourceStatusSchema),
        ...problems('source_not_found', 'too_large'),
      },
    },
    async handler(request, reply) {
      request.audit.source = request.params.id;
      return responder.send(
        request,
        reply,
        asJson(await catalog.sync(request.params.id, request.caller.audience), NO_STORE),
      );
    },
  });

  app.route({
    method: READ,
    url: '/metrics',
    config: { access: 'operator' },
    schema: {
      operationId: 'getMetrics',
      summary: 'Prometheus metrics',
      tags,
      response: {
        200: described('The text exposition format.', { 'text/plain': z.string() }),
        304: NOT_MODIFIED,
        ...problems(),
      },
    },
    async handler(request, reply) {
      const answer = await metrics.render(request.snapshot, request.caller.audience, services.configStatus());
      return responder.send(request, reply, { ...answer, headers: NO_STORE });
    },
  });

  app.route({
    method: READ,
    url: '/config',
    config: { access: 'operator' },
    schema: {
      operationId: 'getConfigStatus',
      summary: 'Which config is in force on this replica',
      tags,
      response: {
        200: jsonResponse('Its digest, and never its content.', configStatusSchema),
        304: NOT_MODIFIED,
        ...problems(),
      },
    },
    handler: (request, reply) => responder.send(request, reply, asJson(services.configStatus(), NO_STORE)),
  });
}
