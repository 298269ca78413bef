import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Audit } from '../access/audit.js';
import { clipped } from '../contract/text.js';
import { messageOf } from '../contract/errors.js';
import type { Services } from './context.js';

export const NO_ROUTE = 'unmatched';

const SANE_REQUEST_ID = /^[\w.:/+=@-]{1,128}$/;
const MAX_LOGGED_PATH = 1024;
const MAX_LOGGED_QUERY = 1000;
const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(?:-|$)/;
const idPrefix = randomBytes(5).toString('hex');
let requestCount = 0;

export function newRequestId(): string {
  return `${idPrefix}-${(++requestCount).toString(36)}`;
}

export function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && SANE_REQUEST_ID.test(given) ? given : newRequestId();
}

function traceIdOf({ headers: { traceparent } }: IncomingMessage): string | undefined {
  return typeof traceparent === 'string' ? TRACEPARENT.exec(traceparent)?.[1] : undefined;
}

function onceEnded({ socket }: IncomingMessage, response: ServerResponse, ended: () => void): void {
  if (response.socket) return void response.on('close', ended);
  // On Node 20, a pipelined answer that is still waiting for its turn does not hear its connection close.
  socket.setMaxListeners(0).once('close', ended);
  response.once('socket', () => {
    socket.off('close', ended);
    response.on('close', ended);
  });
}

/** Gives a request its snapshot and its id header now, and its one log line when its answer ends or is cut off. */
export function track(
  request: FastifyRequest,
  reply: FastifyReply,
  route: string,
  { catalog, log, metrics }: Pick<Services, 'catalog' | 'log' | 'metrics'>,
): void {
  const started = performance.now();
  const audit = (request.audit = new Audit());
  const snapshot = (request.snapshot = catalog.snapshot);
  const release = catalog.use();
  const response = reply.raw;
  reply.header('x-request-id', request.id);
  reply.header('x-content-type-options', 'nosniff');

  onceEnded(request.raw, response, () => {
    release();
    const elapsed = performance.now() - started;
    // 499 is nginx's mark for a caller who left before any answer.
    const status = response.headersSent ? response.statusCode : 499;
    // A HEAD or a 304 hands out no copy.
    if (request.method === 'HEAD' || status !== 200) audit.download = undefined;
    metrics.record(route, status, elapsed, audit);
    log[audit.code === 'internal' ? 'error' : 'info']({
      requestId: request.id,
      traceId: traceIdOf(request.raw),
      method: request.method,
      route,
      status,
      ms: Math.round(elapsed * 100) / 100,
      caller: audit.caller,
      key: audit.key,
      issuer: audit.issuer,
      skill: audit.skill,
      source: audit.source,
      collection: audit.collection,
      revision: audit.revision,
      resource: audit.resource?.slice(0, MAX_LOGGED_PATH),
      tool: audit.tool,
      commit: audit.commit,
      download: audit.download?.kind,
      empty: audit.search?.isMiss || undefined,
      query:
        audit.search?.isMiss && snapshot.settings.logMissedQueries
          ? clipped(audit.search.query, MAX_LOGGED_QUERY)
          : undefined,
      code: audit.code,
      aborted: !response.writableFinished || request.raw.socket.errored !== null || undefined,
      error: audit.fault === undefined ? undefined : describeFault(audit),
    });
  });
}

function describeFault({ code, fault }: Audit): string {
  return code === 'internal' && fault instanceof Error ? String(fault.stack) : messageOf(fault);
}
