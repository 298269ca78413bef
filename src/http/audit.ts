import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { ErrorCode } from '../contract/error-codes.js';
import { messageOf } from '../contract/errors.js';
import type { LoadedSkill } from '../skill/load.js';

export const NO_ROUTE = 'unmatched';

const SANE_REQUEST_ID = /^[\w.:/+=@-]{1,128}$/;
const MAX_LOGGED_PATH = 1024;
const idPrefix = randomBytes(5).toString('hex');
let requestCount = 0;

export function newRequestId(): string {
  return `${idPrefix}-${(++requestCount).toString(36)}`;
}

export function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers['x-request-id'];
  return typeof given === 'string' && SANE_REQUEST_ID.test(given) ? given : newRequestId();
}

/** What a handler has to say in its request's log line, and to the metrics. Never a credential or a query's text. */
export class Audit {
  caller: string | undefined;
  skill: string | undefined;
  source: string | undefined;
  revision: string | undefined;
  resource: string | undefined;
  tool: string | undefined;
  code: ErrorCode | undefined;
  /** The cause of a failure that is the server's own. */
  fault: unknown;
  /** The instructions were handed to an agent. */
  isActivation = false;
  /** Set by a search. */
  matches: number | undefined;

  /** Records the version that a name resolved to. */
  served({ found, revision }: LoadedSkill): void {
    this.skill = found.name;
    this.source = found.source;
    this.revision = revision;
  }
}

export interface Recorder {
  record(route: string, status: number, elapsedMs: number, audit: Audit): void;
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

/** Gives a request its id header now, and its one log line when its answer ends or is cut off. */
export function track(
  request: FastifyRequest,
  reply: FastifyReply,
  route: string,
  log: Logger,
  metrics: Recorder,
): void {
  const started = performance.now();
  const audit = (request.audit = new Audit());
  const response = reply.raw;
  reply.header('x-request-id', request.id);
  reply.header('x-content-type-options', 'nosniff');

  onceEnded(request.raw, response, () => {
    const elapsed = performance.now() - started;
    // 499 is nginx's mark for a caller who left before any answer.
    const status = response.headersSent ? response.statusCode : 499;
    metrics.record(route, status, elapsed, audit);
    log[audit.code === 'internal' ? 'error' : 'info']({
      requestId: request.id,
      method: request.method,
      route,
      status,
      ms: Math.round(elapsed * 100) / 100,
      caller: audit.caller,
      skill: audit.skill,
      source: audit.source,
      revision: audit.revision,
      resource: audit.resource?.slice(0, MAX_LOGGED_PATH),
      tool: audit.tool,
      code: audit.code,
      aborted: !response.writableFinished || request.raw.socket.errored !== null || undefined,
      error: audit.fault === undefined ? undefined : describeFault(audit),
    });
  });
}

function describeFault({ code, fault }: Audit): string {
  return code === 'internal' && fault instanceof Error ? String(fault.stack) : messageOf(fault);
}
