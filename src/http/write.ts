import type { OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CatalogError } from '../contract/errors.js';
import { failsIfMatch, isNotModified } from './conditions.js';

const ABOUT_THE_BODY = /^content-(type|length|encoding|disposition)$|^accept-ranges$/;

/** Answers 304 if the caller's copy is current, and throws if `If-Match` fails. False if nothing has been written. */
export function writeIfCurrent(
  request: FastifyRequest,
  reply: FastifyReply,
  etag: string,
  headers: OutgoingHttpHeaders,
): boolean {
  if (request.method === 'POST') return false;
  if (failsIfMatch(request.headers, etag))
    throw new CatalogError('precondition_failed', 'The content no longer has the ETag that If-Match names.');
  if (!isNotModified(request.headers, etag)) return false;
  write(
    request,
    reply,
    304,
    Object.fromEntries(Object.entries(headers).filter(([name]) => !ABOUT_THE_BODY.test(name))),
  );
  return true;
}

/**
 * Sends a successful answer, straight to Node's response. These bytes need none of Fastify's serialising, and it would
 * answer a stream's failure under the headers of its success.
 */
export function write(
  request: FastifyRequest,
  reply: FastifyReply,
  status: number,
  headers: OutgoingHttpHeaders,
  body?: Buffer | Readable,
): void {
  const response = reply.hijack().raw;
  response.writeHead(status, Object.assign(reply.getHeaders() as OutgoingHttpHeaders, headers));
  // Put off until the rest of the batch is worked out, so that the system calls come in one run.
  if (body === undefined || Buffer.isBuffer(body)) return process.nextTick(() => response.end(body));

  if (request.method === 'HEAD' || request.raw.destroyed) {
    body.destroy();
    return void response.end();
  }
  // The request closes when its connection does, even if its answer was still queued behind another.
  request.raw.once('close', () => body.destroy());
  body.on('error', (error) => {
    request.audit.fault = error;
    response.destroy();
  });
  body.pipe(response);
}
