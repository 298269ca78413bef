import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { isLoopback } from '../../access/loopback.js';
import type { Config } from '../../config/schema.js';
import { CatalogError } from '../../contract/errors.js';
import type { Scope } from '../../contract/scope.js';
import { lazy } from '../../runtime/lazy.js';
import { readerFor, type App } from '../context.js';
import { described, problems, type DescribedResponse } from '../openapi/responses.js';
import { publicBase } from '../origin.js';
import { asCatalogError, beginFailure } from '../problems.js';
import { cacheControl } from '../responder.js';
import { SCOPE_ROUTES } from '../scopes.js';
import { write } from '../write.js';

const [PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR, SERVER_ERROR] = [-32_700, -32_600, -32_603, -32_000];

// A batch would put any number of reads under one audit line and one count of the rate limit.
const messageSchema = z.looseObject(
  {
    jsonrpc: z.literal('2.0'),
    id: z.union([z.string(), z.number(), z.null()]).optional(),
    method: z
      .string()
      .optional()
      .meta({ examples: ['skills/list'] }),
    params: z.looseObject({}).optional(),
  },
  'The body must be one JSON-RPC message. Send those of a batch one by one.',
);

const answerSchema = messageSchema
  .pick({ jsonrpc: true, id: true })
  .extend({
    result: z.looseObject({}).optional(),
    error: z.looseObject({ code: z.int(), message: z.string() }).optional(),
  })
  .meta({ id: 'JsonRpcAnswer' });

const rpcError = (description: string) => described(description, { 'application/json': answerSchema });

const RESPONSES: Record<number, DescribedResponse> = {
  200: described(
    'A result or an error, as JSON. A 2025 client whose `Accept` names `text/event-stream` gets it as one event.',
    {
      'application/json': answerSchema,
      'text/event-stream': z.string(),
    },
  ),
  202: { description: 'The message was a notification.' },
  ...Object.fromEntries(
    Object.entries(problems('too_large')).map(([status, problem]) => [
      status,
      // Oversized headers are answered before any route is known.
      status === '431' ? problem : rpcError(problem.description),
    ]),
  ),
  404: rpcError('An unknown method, or `source_not_found`.'),
  415: rpcError('The body must be `application/json`.'),
};

function isAllowedOrigin(origin: string, { corsOrigins, baseUrl }: Config): boolean {
  if (corsOrigins.includes('*') || corsOrigins.includes(origin)) return true;
  if (baseUrl !== undefined && new URL(baseUrl).origin === origin) return true;
  return URL.canParse(origin) && isLoopback(new URL(origin).hostname);
}

/** For whatever fails before the SDK has the message. */
function sendRpcError(thrown: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const { status, detail, code, requestId } = beginFailure(thrown, request, reply);
  const malformed = thrown instanceof CatalogError ? INVALID_REQUEST : PARSE_ERROR;
  const error = {
    code: status === 400 ? malformed : status === 500 ? INTERNAL_ERROR : SERVER_ERROR,
    message: detail,
    data: { code, requestId },
  };
  void reply.send({ jsonrpc: '2.0', id: messageSchema.safeParse(request.body).data?.id ?? null, error });
}

// The SDK is loaded at first use. Even a repeated import() costs as much as a hot answer, so its promise is kept.
const loadMcp = lazy(() => import('../../protocols/mcp/server.js'));

export async function mcpRoutes(app: App): Promise<void> {
  app.setErrorHandler(sendRpcError);
  // Any type is parsed, so that the SDK is the one to answer 415.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, app.getDefaultJsonParser('error', 'error'));
  app.addHook('onRequest', async ({ headers: { origin }, snapshot }) => {
    if (origin !== undefined && !isAllowedOrigin(origin, snapshot.settings))
      throw new CatalogError('forbidden', 'Pages of this origin may not use MCP here. Add it to corsOrigins.');
  });

  async function handler(scope: Scope, request: FastifyRequest, reply: FastifyReply) {
    const { settings } = request.snapshot;
    const { audit } = request;
    const reader = readerFor(request, scope);
    reader.listed();
    audit.scoped(reader.scope);
    const left = new AbortController();
    reply.raw.once('close', () => reply.raw.writableFinished || left.abort());

    const { answerMcp } = await loadMcp();
    const message = request.body as z.output<typeof messageSchema>;
    const {
      status,
      type,
      body: text,
    } = await answerMcp(
      { message, headers: request.headers },
      {
        reader,
        audit,
        baseUrl: publicBase(request),
        isPrivate: settings.access !== undefined,
        signal: left.signal,
        fail(thrown) {
          const error = asCatalogError(thrown);
          audit.code = error.code;
          audit.fault = error.cause;
          return error;
        },
      },
    );
    if (status >= 400) audit.code ??= status < 500 ? 'invalid_request' : 'internal';
    const body = Buffer.from(text);
    const about = { ...(body.length > 0 && type !== null && { 'content-type': type }), 'content-length': body.length };
    write(request, reply, status, { 'cache-control': cacheControl(settings), ...about }, body);
  }

  for (const scope of SCOPE_ROUTES) {
    app.post(`${scope.prefix}/mcp`, {
      schema: {
        operationId: `callMcp${scope.suffix}`,
        summary: `MCP endpoint of ${scope.subject}`,
        description:
          'Stateless Streamable HTTP, for 2025 and 2026-07-28 clients: the Skills extension and the three agent tools.',
        tags: ['Protocols'],
        params: scope.params,
        body: messageSchema.meta({ examples: [{ jsonrpc: '2.0', id: 1, method: 'tools/list' }] }),
        response: RESPONSES,
      },
      handler: (request, reply) => handler(scope.scopeOf(request), request, reply),
    });
  }
}
