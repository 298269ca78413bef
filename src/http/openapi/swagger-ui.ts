import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import Fastify, { type FastifyInstance } from 'fastify';
import { packageInfo } from '../../contract/package-info.js';
import { escapeXml } from '../../contract/prompts.js';

// The plugin's page has no viewport, so a phone lays it out 980 pixels wide.
const HEAD = `<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
.site { display: flex; justify-content: space-between; gap: 1rem; padding: .9rem 20px; border-bottom: 1px solid #dce1df; background: #fff; font: 1rem sans-serif; }
.site a { color: #0b6b63; }
.swagger-ui { overflow-wrap: break-word; }
@media (max-width: 40rem) {
  .swagger-ui .wrapper { padding: 0 10px; }
  .swagger-ui .info { margin: 20px 0; }
  .swagger-ui .info .title { font-size: 26px; }
  .swagger-ui :is(.table-container, .responses-inner, .model-container) { padding: 10px; overflow-x: auto; }
  .swagger-ui select { max-width: 100%; }
}
</style>`;

/** Swagger UI with its own assets, as an app that never listens. */
export async function swaggerUiFor(document: object, baseUrl: string | undefined): Promise<FastifyInstance> {
  const wayBack = `<header class="site"><b>${packageInfo.name}</b><a href="${escapeXml(baseUrl ?? '')}/ui">Browse the skills</a></header>`;
  const app = Fastify();
  app.addHook('onSend', async (_request, reply, page) =>
    typeof page === 'string' && String(reply.getHeader('content-type')).startsWith('text/html')
      ? page.replace('</head>', `${HEAD}</head>`).replace('<body>', () => `<body>${wayBack}`)
      : page,
  );
  await app.register(swagger, { mode: 'static', specification: { document: document as never } });
  await app.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: baseUrl && new URL(baseUrl).pathname.replace(/\/$/, ''),
    staticCSP:
      "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'",
    // This layout has no top bar, and so no logo.
    uiConfig: { layout: 'BaseLayout' },
    logo: null as never,
    theme: { title: `${packageInfo.name} API` },
  });
  await app.ready();
  return app;
}
