import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { packageInfo } from '../../contract/package-info.js';

/** Swagger UI with its own assets, as an app that the service hands requests under /docs to. */
export async function swaggerUiFor(
  document: object,
  baseUrl: string | undefined,
  notFound: (reply: FastifyReply) => void,
): Promise<FastifyInstance> {
  const app = Fastify();
  app.setNotFoundHandler((_request, reply) => notFound(reply));
  app.setErrorHandler((_error, _request, reply) => notFound(reply));
  await app.register(swagger, { mode: 'static', specification: { document: document as never } });
  await app.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: baseUrl && new URL(baseUrl).pathname.replace(/\/$/, ''),
    staticCSP:
      "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'",
    theme: { title: `${packageInfo.name} API` },
  });
  await app.ready();
  return app;
}
