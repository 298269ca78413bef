import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Reader } from '../../catalog/reader.js';
import type { ErrorCode } from '../../contract/error-codes.js';
import { CatalogError, hasCode } from '../../contract/errors.js';
import type { Repositories } from '../../protocols/git/repositories.js';
import { UploadRequest, versionOf } from '../../protocols/git/wire.js';
import { cacheDirOf } from '../../runtime/cache-dir.js';
import { MIB } from '../../skill/limits.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { BYTES, described, problems } from '../openapi/responses.js';
import { beginFailure, sendProblem } from '../problems.js';
import { SCOPE_ROUTES, type ScopeRoute } from '../scopes.js';

const GREETING_TYPE = 'application/x-git-upload-pack-advertisement';
const REQUEST_TYPE = 'application/x-git-upload-pack-request';
const RESULT_TYPE = 'application/x-git-upload-pack-result';
// What is allowed can change at any time, and git has no use for a validator.
const UNCACHED = { 'cache-control': 'no-store' };

const serviceQuery = z.object({
  service: z.enum(['git-upload-pack', 'git-receive-pack'], 'must be git-upload-pack, as only smart HTTP is served'),
});

const inflated = promisify(gunzip);

const readOnly = () =>
  new CatalogError('forbidden', 'This repository is read-only. Skills change only in their folders and repositories.');

async function decoded({ headers }: FastifyRequest, body: Buffer): Promise<Buffer> {
  const encoding = headers['content-encoding'] ?? 'identity';
  if (encoding === 'identity') return body;
  return inflated(body, { maxOutputLength: MIB }).catch((error: unknown) => {
    throw error instanceof RangeError
      ? new CatalogError('too_large', 'The request body is over the limit of 1 MiB.')
      : new CatalogError('invalid_request', 'body: must be plain, or complete and valid gzip');
  });
}

const versionAsked = ({ headers }: FastifyRequest) => versionOf(headers['git-protocol'] as string | undefined);

function readerOfRepository(request: FastifyRequest, route: ScopeRoute): Reader {
  const scope = route.scopeOf(request);
  request.audit.scoped(scope);
  const reader = readerFor(request, scope);
  try {
    reader.requireComplete();
    const { sources, missingSources } = reader.view();
    // An empty plugin would make editors drop skills that are only late.
    if (sources.length > 0 && missingSources.length === sources.length)
      throw new CatalogError('unavailable', 'The sources of this repository have not loaded yet. Try again.');
    return reader;
  } catch (error) {
    // Git keeps its credential to itself until it is asked.
    const maySignIn = request.caller.credential === 'none' && request.snapshot.settings.access !== undefined;
    if (maySignIn && (hasCode(error, 'source_not_found') || hasCode(error, 'collection_not_found')))
      throw new CatalogError('unauthorized', 'This repository needs a credential, or does not exist.');
    throw error;
  }
}

/** Git shows its user the body of an error only if that is plain text. */
function sendFailure(thrown: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  if (!request.headers['user-agent']?.startsWith('git/')) return sendProblem(thrown, request, reply);
  const { detail } = beginFailure(thrown, request, reply);
  void reply.type('text/plain; charset=utf-8').send(`${detail}\n`);
}

function addRepository(app: App, route: ScopeRoute, repositories: () => Promise<Repositories>): void {
  const base = `/git${route.prefix || '/catalog'}.git`;
  const schema = (operationId: string, summary: string, description: string) => ({
    operationId: operationId + route.suffix,
    summary: `${summary} ${route.subject}`,
    description,
    tags: ['Protocols'],
    params: route.params,
  });
  const failures = (...own: ErrorCode[]) => problems(...route.failures, ...own);

  app.route({
    method: READ,
    url: `${base}/info/refs`,
    schema: {
      ...schema(
        'getGitRefs',
        'Git repository of',
        'The first request of git’s smart HTTP, in protocol 0 or, with `Git-Protocol: version=2`, in 2. A push is 403.',
      ),
      querystring: serviceQuery,
      response: { 200: described('The refs, or the capabilities.', { [GREETING_TYPE]: BYTES }), ...failures() },
    },
    async handler(request, reply) {
      const reader = readerOfRepository(request, route);
      if (request.query.service === 'git-receive-pack') throw readOnly();
      const body = await (await repositories()).greeting(versionAsked(request), reader, request.audit);
      return reply.type(GREETING_TYPE).headers(UNCACHED).send(body);
    },
  });

  app.post(`${base}/git-upload-pack`, {
    schema: {
      ...schema(
        'fetchGitPack',
        'Fetch from the git repository of',
        `The later requests of a clone or fetch. The body is \`${REQUEST_TYPE}\`, plain or gzipped.`,
      ),
      consumes: [REQUEST_TYPE],
      body: z
        .unknown()
        .meta({ type: 'string', description: 'Git’s packet lines. `0000` asks for nothing.', examples: ['0000'] }),
      response: { 200: described('Git’s answer.', { [RESULT_TYPE]: BYTES }), ...failures('too_large') },
    },
    async handler(request, reply) {
      const reader = readerOfRepository(request, route);
      if (!Buffer.isBuffer(request.body))
        throw new CatalogError('invalid_request', `Content-Type: must be ${REQUEST_TYPE}`);
      const asked = new UploadRequest(versionAsked(request), request.body);
      const { body, bytes } = await (await repositories()).answer(asked, reader, request.audit);
      // A caller who has left would never close the stream.
      if (request.raw.socket.destroyed && !Buffer.isBuffer(body)) body.destroy();
      return reply.type(RESULT_TYPE).headers(UNCACHED).header('content-length', bytes).send(body);
    },
  });

  app.post(`${base}/git-receive-pack`, { onRequest: () => Promise.reject(readOnly()) }, () => undefined);
}

export async function gitRoutes(app: App, { catalog, environment, log }: Services): Promise<void> {
  const cacheDir = cacheDirOf(catalog.snapshot.settings);
  let loading: Promise<Repositories> | undefined;
  const repositories = () =>
    (loading ??= import('../../protocols/git/repositories.js').then(
      ({ Repositories }) => new Repositories(cacheDir, { environment, log }),
    ));

  app.setErrorHandler(sendFailure);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(REQUEST_TYPE, { parseAs: 'buffer' }, decoded);
  // Any other body is left for the handler to refuse, with a message that names the type.
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async () => undefined);
  app.addHook('onClose', async () => (await loading)?.close());
  for (const route of SCOPE_ROUTES) addRepository(app, route, repositories);
}
