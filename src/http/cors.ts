import type { FastifyReply, FastifyRequest, HookHandlerDoneFunction } from 'fastify';

const EXPOSED_HEADERS =
  'ETag, Link, Skill-Revision, X-Request-Id, Retry-After, Content-Range, Accept-Ranges, WWW-Authenticate';

function answerPreflight({ headers }: FastifyRequest, reply: FastifyReply): void {
  const wanted = headers['access-control-request-headers'];
  if (wanted !== undefined) reply.header('access-control-allow-headers', wanted);
  void reply
    .code(204)
    .headers({
      vary: 'Origin, Access-Control-Request-Headers',
      'access-control-allow-methods': 'GET, HEAD, POST',
      'access-control-max-age': 600,
    })
    .send();
}

/** A hook that follows the `corsOrigins` in force. It goes ahead of the guard, because a preflight carries no credential. */
export function allowOrigins(request: FastifyRequest, reply: FastifyReply, done: HookHandlerDoneFunction): void {
  const { corsOrigins } = request.snapshot.settings;
  if (corsOrigins.length === 0) return done();
  const allowed = corsOrigins.includes('*') ? '*' : corsOrigins.find((origin) => origin === request.headers.origin);
  reply.header('vary', 'Origin');
  if (allowed !== undefined)
    reply.header('access-control-allow-origin', allowed).header('access-control-expose-headers', EXPOSED_HEADERS);
  if (request.method === 'OPTIONS') answerPreflight(request, reply);
  else done();
}
