import { z } from 'zod';
import type { Caller } from '../../access/callers.js';
import { explanationSchema } from '../../contract/explain.js';
import { scopeQuerySchema } from '../../contract/requests.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { jsonResponse, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { asJson, NO_STORE } from '../responder.js';
import { SCOPE_FAILURES, skillNameParam } from '../scopes.js';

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

const explainQuerySchema = scopeQuerySchema.extend({
  groups: z
    .string()
    .optional()
    .meta({
      description:
        'A caller’s groups, with commas between. `anonymous` alone is a caller with no credential. The default is you.',
      examples: ['support'],
    }),
});

const NEEDS_CREDENTIAL = { status: 401, reason: 'No rule is for "anonymous", so a caller needs a credential.' };

function callerIn(written: string): Pick<Caller, 'credential' | 'groups'> {
  const groups = written.split(',').map((group) => group.trim());
  return { credential: groups.every((group) => group === 'anonymous') ? 'none' : 'key', groups };
}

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

  app.route({
    method: READ,
    url: '/explain/:name',
    config: { access: 'operator' },
    schema: {
      operationId: 'explainSkill',
      summary: 'What a caller gets for a name, and why',
      description: 'It tells only of skills that you may see.',
      tags: ['Operations'],
      params: z.object({ name: skillNameParam }),
      querystring: explainQuerySchema,
      response: {
        200: jsonResponse('The explanation.', explanationSchema),
        304: NOT_MODIFIED,
        ...problems('skill_not_found', ...SCOPE_FAILURES),
      },
    },
    async handler(request, reply) {
      const { groups, ...scope } = request.query;
      const { name } = request.params;
      request.audit.asked(name, scope);
      const caller = groups === undefined ? request.caller : callerIn(groups);
      const { audience, hasRules } = request.snapshot.settings.callers.grantFor(caller);
      const explanation = await readerFor(request).explain(name, audience, scope);
      const isTurnedAway = caller.credential === 'none' && !hasRules;
      return responder.send(
        request,
        reply,
        asJson({ ...explanation, ...(isTurnedAway && NEEDS_CREDENTIAL) }, NO_STORE),
      );
    },
  });
}
