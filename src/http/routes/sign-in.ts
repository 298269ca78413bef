import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { CatalogError } from '../../contract/errors.js';
import { packageInfo } from '../../contract/package-info.js';
import { READ, type App, type Services } from '../context.js';
import { MCP_PATH, RESOURCE_METADATA_PATH } from '../challenge.js';
import { jsonResponse, NOT_MODIFIED, openProblems } from '../openapi/responses.js';
import { publicBase } from '../origin.js';
import { asJson } from '../responder.js';

const metadataSchema = z.object({
  resource: z.string().meta({ examples: ['https://tools.example.com/catalog/mcp'] }),
  resource_name: z.string(),
  authorization_servers: z.array(z.string()).meta({ examples: [['https://login.example.com']] }),
  scopes_supported: z
    .array(z.string())
    .optional()
    .meta({ examples: [['skills.read']] }),
  bearer_methods_supported: z.array(z.literal('header')),
});

const described = {
  tags: ['Protocols'],
  description: 'RFC 9728 metadata, which tells an MCP host where to get a token. 404 unless `access.oidc` is set.',
  response: { 200: jsonResponse('The metadata.', metadataSchema), 304: NOT_MODIFIED, ...openProblems('not_found') },
};

export async function signInRoutes(app: App, { responder }: Services): Promise<void> {
  /** It answers for any well-formed id, since an open route must not tell which sources and collections exist. */
  function sendMetadata(request: FastifyRequest, reply: FastifyReply, path: string) {
    const issuers = request.snapshot.settings.access?.oidc;
    if (!issuers || (path !== '' && !MCP_PATH.test(path)))
      throw new CatalogError('not_found', 'No identity provider guards this resource.');
    // A host asks the first issuer for all of these, so they must not hold another's.
    const { scopes } = issuers[0]!;
    const metadata: z.output<typeof metadataSchema> = {
      resource: publicBase(request) + path,
      resource_name: packageInfo.name,
      authorization_servers: [...new Set(issuers.map(({ issuer }) => issuer))],
      scopes_supported: scopes.length > 0 ? scopes : undefined,
      bearer_methods_supported: ['header'],
    };
    return responder.send(request, reply, asJson(metadata));
  }

  app.route({
    method: READ,
    url: RESOURCE_METADATA_PATH,
    config: { access: 'open' },
    schema: { ...described, operationId: 'getResourceMetadata', summary: 'How to sign in to the service' },
    handler: (request, reply) => sendMetadata(request, reply, ''),
  });

  app.route({
    method: READ,
    url: `${RESOURCE_METADATA_PATH}/*`,
    config: { access: 'open' },
    schema: {
      ...described,
      operationId: 'getMcpResourceMetadata',
      summary: 'How to sign in to an MCP endpoint',
      params: z.object({ '*': z.string().meta({ description: 'The endpoint’s path.', examples: ['mcp'] }) }),
    },
    handler: (request, reply) => sendMetadata(request, reply, `/${request.params['*']}`),
  });
}
