import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { constants, createGzip } from 'node:zlib';
import type { FastifyContextConfig, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { checkPath } from '../../catalog/handle.js';
import { SKILL_FILE } from '../../contract/names.js';
import { scopeOf, type Scope } from '../../contract/scope.js';
import { CatalogError } from '../../contract/errors.js';
import { scopeQuerySchema } from '../../contract/requests.js';
import type { WellKnownIndex } from '../../protocols/indexes/listing.js';
import { indexV1Schema, indexV2Schema } from '../../protocols/indexes/schemas.js';
import { indexOfSkill, indexOfView } from '../../protocols/well-known.js';
import { MIB } from '../../skill/limits.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { BYTES, described, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { answerHeaders, wantsGzip } from '../responder.js';
import { SCOPE_FAILURES, SCOPE_ROUTES, skillNameParam, type ScopeRoute } from '../scopes.js';
import { write, writeIfCurrent } from '../write.js';

const INDEXES = [
  {
    operationId: 'getDiscoveryIndex',
    path: '/.well-known/agent-skills/index.json',
    version: 'v0.2',
    description: 'For `npx skills add`. Each entry has a pinned URL and the digest of what it gives.',
    schema: indexV2Schema,
  },
  {
    operationId: 'getLegacyDiscoveryIndex',
    path: '/.well-known/skills/index.json',
    version: 'v0.1',
    description: 'For OpenCode and other clients that fetch a skill file by file. `version` is the revision.',
    schema: indexV1Schema,
  },
] as const;

const JSON_TYPE = 'application/json; charset=utf-8';
// A larger index would push the other answers out of the response cache.
const MAX_CACHED_BYTES = 2 * MIB;

const HEADERS = { ETag: 'Depends only on the content.' };
const fileParams = {
  skill: skillNameParam,
  '*': z.string().meta({ description: 'One of the entry’s `files`.', examples: ['SKILL.md'] }),
};

/** Installers send no credential and never retry, so a limit would make skills vanish without a word. */
const config: FastifyContextConfig = { isUnlimited: ({ caller }) => caller.credential === 'none' };

const ONE_SKILL: ScopeRoute = {
  prefix: '/skills/:name',
  params: z.object({ name: skillNameParam }),
  suffix: 'OfSkill',
  subject: 'one skill',
  failures: [...SCOPE_FAILURES, 'skill_not_found', 'skill_denied', 'skill_invalid'],
  scopeOf: ({ query }) => scopeOf(query as Scope),
};

const queryOf = (scope: ScopeRoute) => scope === ONE_SKILL && { querystring: scopeQuerySchema };

/** Writes the text as it is sent, so that no request holds all of it, and a 304 needs none. */
function streamIndex(request: FastifyRequest, reply: FastifyReply, listing: WellKnownIndex): void {
  const isGzipped = wantsGzip(request);
  const etag = `"${listing.digest}${isGzipped ? '-gzip' : ''}"`;
  const headers = answerHeaders(request.snapshot.settings, etag, { type: JSON_TYPE });
  if (writeIfCurrent(request, reply, etag, headers)) return;
  const text = Readable.from(listing.chunks(), { objectMode: false });
  if (!isGzipped) return write(request, reply, 200, { ...headers, 'content-length': listing.size }, text);
  // A failure destroys the last stream too, where `write` hears of it.
  const gzipped = pipeline(text, createGzip({ level: constants.Z_BEST_SPEED }), () => undefined);
  write(request, reply, 200, { ...headers, 'content-encoding': 'gzip' }, gzipped);
}

function addIndex(app: App, services: Services, scope: ScopeRoute, index: (typeof INDEXES)[number]): void {
  app.route({
    method: READ,
    url: scope.prefix + index.path,
    config,
    schema: {
      operationId: index.operationId + scope.suffix,
      summary: `Well-known index ${index.version} of ${scope.subject}`,
      description: `${index.description} A skill that this version cannot carry is left out.`,
      tags: ['Protocols'],
      params: scope.params,
      ...queryOf(scope),
      response: {
        200: described('The whole index.', { 'application/json': index.schema }, HEADERS),
        304: NOT_MODIFIED,
        ...problems(...scope.failures),
      },
    },
    async handler(request, reply) {
      const { name } = request.params as { name?: string };
      const reader = readerFor(request, scope.scopeOf(request));
      request.audit.asked(name ?? '', reader.scope);
      const listing = await (name === undefined
        ? indexOfView(index.version, reader, request.snapshot.settings)
        : indexOfSkill(index.version, name, reader));
      const { digest, size } = listing;
      if (size > MAX_CACHED_BYTES) return streamIndex(request, reply, listing);
      return services.responder.sendCached(request, reply, `index ${digest}`, async () => ({
        type: JSON_TYPE,
        body: await buffer(listing.chunks()),
        digest,
      }));
    },
  });
}

function addFiles(app: App, services: Services, scope: ScopeRoute): void {
  app.route({
    method: READ,
    url: `${scope.prefix}/.well-known/skills/:skill/*`,
    config,
    schema: {
      operationId: `getLegacyDiscoveryFile${scope.suffix}`,
      summary: `A file from the v0.1 index of ${scope.subject}`,
      description: 'The exact bytes of the current version, since these URLs cannot hold a pin.',
      tags: ['Protocols'],
      params: scope.params.extend(fileParams),
      ...queryOf(scope),
      response: {
        200: described('The file.', { '*/*': BYTES }, HEADERS),
        206: described('The range.', { '*/*': BYTES }, HEADERS),
        304: NOT_MODIFIED,
        ...problems(...ONE_SKILL.failures, 'invalid_path', 'resource_not_found', 'range_not_satisfiable'),
      },
    },
    handler(request, reply) {
      const { audit } = request;
      const { name, skill, '*': path } = request.params as Record<'skill' | '*', string> & { name?: string };
      audit.asked(skill, scope.scopeOf(request));
      audit.resource = path;
      const reader = readerFor(request, scope.scopeOf(request));
      // The index gives the listed name, whichever spelling its URL has.
      if (name !== undefined && name !== skill && reader.view().find(name)?.skill.name !== skill)
        throw new CatalogError('skill_not_found', `Only the skill "${name}" is served here.`);
      checkPath(path);
      return reader.withSkill(name ?? skill, {}, async (opened) => {
        audit.served(opened);
        if (path === SKILL_FILE) audit.download = { kind: 'index', skills: [opened.entry] };
        await services.responder.sendFile(request, reply, opened, opened.file(path), false);
      });
    },
  });
}

export async function wellKnownRoutes(app: App, services: Services): Promise<void> {
  for (const scope of [...SCOPE_ROUTES, ONE_SKILL]) {
    for (const index of INDEXES) addIndex(app, services, scope, index);
    addFiles(app, services, scope);
  }
}
