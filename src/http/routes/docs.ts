import type { FastifyReply, FastifyRequest, RouteOptions } from 'fastify';
import { z } from 'zod';
import { CatalogError } from '../../contract/errors.js';
import { lazy } from '../../runtime/lazy.js';
import { READ, type App, type Services } from '../context.js';
import { jsonResponse, NOT_MODIFIED, openProblems } from '../openapi/responses.js';
import { asJson } from '../responder.js';

const ABOUT_THE_CONNECTION = ['connection', 'transfer-encoding'];

export async function openApiDocument(routes: readonly RouteOptions[], baseUrl?: string): Promise<object> {
  const { describeRoutes } = await import('../openapi/document.js');
  return (await describeRoutes(routes, baseUrl)).swagger();
}

export async function docsRoutes(
  app: App,
  { catalog, responder, routes }: Services & { routes: readonly RouteOptions[] },
): Promise<void> {
  // The base URL is one of the settings that cannot change while the service runs.
  const config = catalog.snapshot.settings;
  app.route({
    method: READ,
    url: '/openapi.json',
    config: { access: 'open' },
    schema: {
      operationId: 'getOpenApi',
      summary: 'This document',
      tags: ['Operations'],
      response: {
        200: jsonResponse('OpenAPI 3.1.', z.record(z.string(), z.unknown())),
        304: NOT_MODIFIED,
        ...openProblems(),
      },
    },
    handler: (request, reply) =>
      responder.sendCached(request, reply, 'openapi', async () =>
        asJson(await openApiDocument(routes, config.baseUrl)),
      ),
  });

  const loadSwaggerUi = lazy(async () => {
    const { swaggerUiFor } = await import('../openapi/swagger-ui.js');
    return swaggerUiFor(await openApiDocument(routes, config.baseUrl), config.baseUrl);
  });

  /** Swagger UI is an app of its own, so that it loads at its first use. This asks it, and passes its answer on. */
  async function askSwaggerUi({ url, headers }: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const ui = await loadSwaggerUi();
    const answer = await ui.inject({ url, headers: { 'if-none-match': headers['if-none-match'] ?? '' } });
    if (answer.statusCode >= 400) throw new CatalogError('not_found', 'There is no such page under /docs.');
    const aboutContent = Object.entries(answer.headers).filter(([name]) => !ABOUT_THE_CONNECTION.includes(name));
    return reply.code(answer.statusCode).headers(Object.fromEntries(aboutContent)).send(answer.rawPayload);
  }

  for (const url of ['/docs', '/docs/*'])
    app.route({ method: READ, url, config: { access: 'open' }, handler: askSwaggerUi });
}
