import { z } from 'zod';
import { READ, type App, type Services } from '../context.js';
import { jsonResponse, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { asJson, NO_STORE } from '../responder.js';

const whoamiSchema = z
  .object({
    caller: z.string().describe('A key’s id, a token’s subject, or `anonymous`.'),
    issuer: z.string().optional().describe('Who issued the token.'),
    groups: z.array(z.string()).describe('From the credential. Rules for `anonymous` and `authenticated` apply too.'),
    allow: z.array(z.string()).describe('The patterns of all the rules that apply.'),
    operator: z.boolean(),
  })
  .meta({
    id: 'Caller',
    examples: [{ caller: 'help-desk', groups: ['support'], allow: ['support/*'], operator: false }],
  });

/** The routes that say why a caller gets what it gets. */
export async function callerRoutes(app: App, { responder }: Services): Promise<void> {
  app.route({
    method: READ,
    url: '/whoami',
    schema: {
      operationId: 'getCaller',
      summary: 'Who the credential is, and what it may see',
      tags: ['Operations'],
      response: { 200: jsonResponse('The caller.', whoamiSchema), 304: NOT_MODIFIED, ...problems() },
    },
    handler(request, reply) {
      const { id = 'anonymous', issuer, groups, allow, isOperator } = request.caller;
      return responder.send(
        request,
        reply,
        asJson({ caller: id, issuer, groups, allow, operator: isOperator }, NO_STORE),
      );
    },
  });
}
