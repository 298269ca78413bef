import type { FastifyRequest } from 'fastify';
import Negotiator from 'negotiator';
import { z } from 'zod';
import { checkPath } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import { activationSchema, versionListSchema, type Activation } from '../../contract/api.js';
import type { ErrorCode } from '../../contract/error-codes.js';
import { CatalogError } from '../../contract/errors.js';
import { SKILL_FILE } from '../../contract/names.js';
import { skillContentBlock } from '../../contract/prompts.js';
import type { Pin } from '../../contract/reader.js';
import { activationQuerySchema, pinQuerySchema, scopeQuerySchema } from '../../contract/requests.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { BYTES, described, jsonResponse, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { asJson, asText, type Answer } from '../responder.js';
import { SCOPE_FAILURES, skillNameParam } from '../scopes.js';

const nameParams = z.object({ name: skillNameParam });
const fileParams = nameParams.extend({
  '*': z
    .string()
    .meta({ description: 'The file’s path in the skill. It may hold slashes.', examples: ['references/checklist.md'] }),
});

const RESOLVING: ErrorCode[] = [
  'skill_not_found',
  ...SCOPE_FAILURES,
  'revision_not_found',
  'skill_denied',
  'skill_invalid',
];
const HEADERS = { ETag: 'Depends only on the content.', 'Skill-Revision': 'The revision that was served.' };

function negotiatedFormat({ headers, raw }: FastifyRequest): 'json' | 'markdown' {
  if (!headers.accept || !/markdown/i.test(headers.accept)) return 'json';
  return new Negotiator(raw).mediaType(['application/json', 'text/markdown;charset=utf-8'])?.startsWith('text/')
    ? 'markdown'
    : 'json';
}

function activationAnswer(activation: Activation, format: 'json' | 'markdown' | 'prompt'): Answer {
  const headers = { 'skill-revision': activation.revision, vary: 'Accept' };
  if (format === 'markdown') return { type: 'text/markdown; charset=utf-8', body: activation.instructions, headers };
  return format === 'prompt' ? asText(skillContentBlock(activation), headers) : asJson(activation, headers);
}

/** The `skills` installer fetches every pinned URL of an index at once, with no credential and no retry. */
const isInstallerDownload = ({ caller, query }: FastifyRequest) =>
  caller.credential === 'none' && (query as Pin).revision !== undefined;

/** Asking for a revision makes a replica that lags fetch. One that it then still lacks, or refuses, holds nothing up. */
async function catchUp(reader: Reader, name: string, pin: Pin): Promise<void> {
  await reader.open(name, pin).catch((error: unknown) => {
    if (!(error instanceof CatalogError) || error.code === 'unavailable') throw error;
  });
}

export async function skillRoutes(app: App, { responder }: Services): Promise<void> {
  app.route({
    method: READ,
    url: '/skills/:name',
    schema: {
      operationId: 'activateSkill',
      summary: 'Activate: get a skill’s instructions',
      description: 'The instructions and a list of the files, with URLs pinned to this revision.',
      tags: ['Skills'],
      params: nameParams,
      querystring: activationQuerySchema,
      response: {
        200: described(
          'The skill.',
          { 'application/json': activationSchema, 'text/markdown': z.string(), 'text/plain': z.string() },
          HEADERS,
        ),
        304: NOT_MODIFIED,
        ...problems(...RESOLVING),
      },
    },
    async handler(request, reply) {
      const { params, query, audit } = request;
      const reader = readerFor(request);
      const format = query.format ?? negotiatedFormat(request);
      audit.asked(params.name, query);
      if (query.since) await catchUp(reader, params.name, { ...query, revision: query.since });
      return reader.withSkill(params.name, query, async (skill) => {
        audit.served(skill);
        audit.isActivation = request.method === 'GET' && query.purpose === undefined;
        const related = await reader.relatedTo(skill, query);
        const key = `${format} ${skill.entry.source} ${skill.entry.key} ${skill.revision} ${JSON.stringify(related)}`;
        return responder.sendCached(request, reply, key, () =>
          activationAnswer(reader.activationOf(skill, related), format),
        );
      });
    },
  });

  app.route({
    method: READ,
    url: '/skills/:name/resources/*',
    config: {
      isUnlimited: (request) =>
        isInstallerDownload(request) && (request.params as z.output<typeof fileParams>)['*'] === SKILL_FILE,
    },
    schema: {
      operationId: 'readResource',
      summary: 'Read: get one file',
      description: 'The exact bytes. `If-Match`, `If-None-Match`, a single `Range` and `If-Range` work.',
      tags: ['Skills'],
      params: fileParams,
      querystring: pinQuerySchema,
      response: {
        200: described('The file.', { '*/*': BYTES }, HEADERS),
        206: described('The range.', { '*/*': BYTES }, HEADERS),
        304: NOT_MODIFIED,
        ...problems(...RESOLVING, 'invalid_path', 'resource_not_found', 'range_not_satisfiable'),
      },
    },
    handler(request, reply) {
      const { params, query, audit } = request;
      const path = (audit.resource = params['*']);
      audit.asked(params.name, query);
      checkPath(path);
      return readerFor(request).withSkill(params.name, query, (skill) => {
        audit.served(skill);
        const isPinned = query.revision !== undefined;
        // This is the URL that the v0.2 index gives for a skill of one file.
        if (isPinned && path === SKILL_FILE && skill.files.size === 1)
          audit.download = { kind: 'index', skills: [skill.entry] };
        return responder.sendFile(request, reply, skill, skill.file(path), isPinned);
      });
    },
  });

  app.route({
    method: READ,
    url: '/skills/:name/archive.zip',
    config: { isUnlimited: isInstallerDownload },
    schema: {
      operationId: 'getArchive',
      summary: 'Get the whole skill as a zip',
      description: 'SKILL.md is at the top. One revision gives the same bytes everywhere.',
      tags: ['Skills'],
      params: nameParams,
      querystring: pinQuerySchema,
      response: {
        200: described('The archive.', { 'application/zip': BYTES }, HEADERS),
        304: NOT_MODIFIED,
        ...problems(...RESOLVING),
      },
    },
    handler(request, reply) {
      const { params, query, audit } = request;
      audit.asked(params.name, query);
      return readerFor(request).withSkill(params.name, query, (skill) => {
        audit.served(skill);
        audit.download = { kind: 'archive', skills: [skill.entry] };
        return responder.sendArchive(request, reply, skill, query.revision !== undefined);
      });
    },
  });

  app.route({
    method: READ,
    url: '/skills/:name/versions',
    schema: {
      operationId: 'listVersions',
      summary: 'List the revisions that can be pinned',
      description: 'Newest first: up to 200 from a git source, and the current one from a folder.',
      tags: ['Skills'],
      params: nameParams,
      querystring: scopeQuerySchema,
      response: {
        200: jsonResponse('The versions.', versionListSchema),
        304: NOT_MODIFIED,
        ...problems(...RESOLVING.filter((code) => code !== 'revision_not_found')),
      },
    },
    async handler(request, reply) {
      const { params, query } = request;
      request.audit.asked(params.name, query);
      const versions = await readerFor(request).versions(params.name, query);
      return responder.send(request, reply, asJson({ versions }));
    },
  });
}
