import { STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { Problem } from '../contract/api.js';
import type { ErrorCode } from '../contract/error-codes.js';
import { CatalogError } from '../contract/errors.js';
import { newRequestId, NO_ROUTE } from './audit.js';

export const PROBLEM_TYPE = 'application/problem+json';

export const STATUS_BY_CODE: Record<ErrorCode, number> = {
  invalid_request: 400,
  invalid_path: 400,
  unauthorized: 401,
  forbidden: 403,
  insufficient_scope: 403,
  skill_not_found: 404,
  resource_not_found: 404,
  revision_not_found: 404,
  source_not_found: 404,
  collection_not_found: 404,
  not_found: 404,
  method_not_allowed: 405,
  skill_denied: 410,
  precondition_failed: 412,
  too_large: 413,
  range_not_satisfiable: 416,
  skill_invalid: 422,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
};

/** Only a `CatalogError` has a message that a caller may read. */
export function asCatalogError(error: unknown): CatalogError {
  if (error instanceof CatalogError) return error;
  const { statusCode = 500 } = (error ?? {}) as Partial<FastifyError>;
  if (statusCode === 413) return new CatalogError('too_large', 'The request body is over the limit of 1 MiB.');
  if (statusCode < 500) return new CatalogError('invalid_request', 'body: must be complete and valid JSON');
  return new CatalogError('internal', 'The server failed. Its log has the cause, under this request’s id.', {
    cause: error,
  });
}

function problemOf(
  { code, message, suggestions, diagnostics }: CatalogError,
  requestId: string,
  status = STATUS_BY_CODE[code],
): Problem {
  return {
    type: 'about:blank',
    title: STATUS_CODES[status]!,
    status,
    detail: message,
    code,
    requestId,
    suggestions,
    diagnostics,
  };
}

/** Sets a failure's status, headers and audit fields. The body is left to the surface. */
export function beginFailure(thrown: unknown, request: FastifyRequest, reply: FastifyReply): Problem {
  const error = asCatalogError(thrown);
  const problem = problemOf(error, request.id);
  request.audit.code = error.code;
  if (problem.status >= 500) request.audit.fault = error.cause;
  if (problem.status === 503) reply.header('retry-after', '1');
  reply.code(problem.status).header('cache-control', 'no-store');
  return problem;
}

export function sendProblem(thrown: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const problem = beginFailure(thrown, request, reply);
  void reply.type(PROBLEM_TYPE).send(Buffer.from(JSON.stringify(problem)));
}

/** For a request that the router could not decode. */
export function badUrl({ url }: FastifyRequest): CatalogError {
  const isFilePath = /^\/skills\/[^/%]+\/resources\/|\/\.well-known\/skills\/[^/%]+\//.test(url);
  return new CatalogError(
    isFilePath ? 'invalid_path' : 'invalid_request',
    'The URL is not valid percent-encoded UTF-8.',
  );
}

/** Answers what Node could not parse as a request, so there is only the socket to write to. */
export function answerClientError({ code }: NodeJS.ErrnoException, socket: Socket, log: Logger): void {
  const isAnswerable = socket.writable && socket.writableLength === 0 && code !== 'ECONNRESET' && socket.bytesRead > 0;
  if (isAnswerable) {
    const [error, status] =
      code === 'HPE_HEADER_OVERFLOW'
        ? [
            new CatalogError(
              'too_large',
              'The URL and headers are over the limit of 16 KiB. Send a long query with POST /search.',
            ),
            431,
          ]
        : [new CatalogError('invalid_request', 'The request is not complete and valid HTTP.'), 400];
    const problem = problemOf(error, newRequestId(), status);
    const body = JSON.stringify(problem);
    const headers = [
      `content-type: ${PROBLEM_TYPE}`,
      `content-length: ${Buffer.byteLength(body)}`,
      `x-request-id: ${problem.requestId}`,
      'cache-control: no-store',
      'x-content-type-options: nosniff',
      'connection: close',
    ];
    socket.write(`HTTP/1.1 ${status} ${problem.title}\r\n${headers.join('\r\n')}\r\n\r\n${body}`);
    log.info({ requestId: problem.requestId, route: NO_ROUTE, status, ms: 0, code: error.code });
  }
  socket.destroy();
}
