import { collectionListSchema } from '../../contract/api.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { jsonResponse, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { asJson } from '../responder.js';

export async function collectionRoutes(app: App, { responder }: Services): Promise<void> {
  app.route({
    method: READ,
    url: '/collections',
    schema: {
      operationId: 'listCollections',
      summary: 'List the collections',
      description: 'Those in which the caller may see a skill, in the order of the config.',
      tags: ['Skills'],
      response: { 200: jsonResponse('The collections.', collectionListSchema), 304: NOT_MODIFIED, ...problems() },
    },
    handler: async (request, reply) =>
      responder.send(request, reply, asJson({ collections: await readerFor(request).collections() })),
  });
}
