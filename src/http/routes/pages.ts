import { z } from 'zod';
import type { ErrorCode } from '../../contract/error-codes.js';
import { CatalogError } from '../../contract/errors.js';
import {
  catalogQuerySchema,
  fileQuerySchema,
  problemsQuerySchema,
  pageScopeSchema,
  skillQuerySchema,
} from '../../pages/queries.js';
import { READ, type App, type Services } from '../context.js';
import { described, NOT_MODIFIED, problems, type DescribedResponse } from '../openapi/responses.js';
import { SCOPE_FAILURES, skillNameParam } from '../scopes.js';
import { signIn, signOutRoutes } from './pages-sign-in.js';
import { pages, visitOf } from './pages-visit.js';

const RESOLVING: ErrorCode[] = [
  ...SCOPE_FAILURES,
  'skill_not_found',
  'revision_not_found',
  'skill_denied',
  'skill_invalid',
];
const nameParams = z.object({ name: skillNameParam });
const fileParams = nameParams.extend({
  '*': z.string().meta({ description: 'The file’s path in the skill.', examples: ['references/checklist.md'] }),
});

const tags = ['Pages'];
const html = (description: string) => described(description, { 'text/html': z.string() });

function responses(...own: ErrorCode[]): Record<number, DescribedResponse> {
  const failures = Object.entries(problems(...own)).map(([status, failure]) => [
    status,
    // Oversized headers are refused before the route is known.
    status === '431' ? failure : html(failure.description),
  ]);
  return { 200: html('The page.'), 304: NOT_MODIFIED, ...(Object.fromEntries(failures) as object) };
}

export async function pageRoutes(app: App, { responder }: Services): Promise<void> {
  signOutRoutes(app);

  app.route({
    method: READ,
    url: '/ui',
    schema: {
      operationId: 'getCatalogPage',
      summary: 'Browse and search the catalog',
      tags,
      querystring: catalogQuerySchema,
      response: { ...responses(...SCOPE_FAILURES), 302: { description: 'After signing in, back to the page.' } },
    },
    async handler(request, reply) {
      if (signIn(request, reply, request.query)) return reply;
      return responder.send(request, reply, await (await pages()).catalogPage(visitOf(request), request.query));
    },
  });

  app.route({
    method: READ,
    url: '/ui/collections',
    schema: { operationId: 'getCollectionsPage', summary: 'Browse the collections', tags, response: responses() },
    handler: async (request, reply) =>
      responder.send(request, reply, await (await pages()).collectionsPage(visitOf(request))),
  });

  app.route({
    method: READ,
    url: '/ui/connect',
    schema: {
      operationId: 'getConnectPage',
      summary: 'Get the commands that connect an editor, an MCP host or a backend',
      tags,
      querystring: pageScopeSchema,
      response: responses(...SCOPE_FAILURES),
    },
    handler: async (request, reply) =>
      responder.send(request, reply, await (await pages()).connectPage(visitOf(request), request.query)),
  });

  app.route({
    method: READ,
    url: '/ui/skills/:name',
    schema: {
      operationId: 'getSkillPage',
      summary: 'Read a skill, or compare two of its versions',
      description: 'Viewing a skill does not count as an activation.',
      tags,
      params: nameParams,
      querystring: skillQuerySchema,
      response: responses(...RESOLVING),
    },
    async handler(request, reply) {
      const { params, query } = request;
      const { skillPage, comparePage } = await pages();
      const page = query.from === undefined ? skillPage : comparePage;
      return responder.send(request, reply, await page(visitOf(request), params.name, query));
    },
  });

  app.route({
    method: READ,
    url: '/ui/skills/:name/files/*',
    schema: {
      operationId: 'getFilePage',
      summary: 'Read one of a skill’s files',
      tags,
      params: fileParams,
      querystring: fileQuerySchema,
      response: responses(...RESOLVING, 'invalid_path', 'resource_not_found'),
    },
    async handler(request, reply) {
      const { params, query } = request;
      const { filePage } = await pages();
      return responder.send(request, reply, await filePage(visitOf(request), params.name, params['*'], query));
    },
  });

  app.route({
    method: READ,
    url: '/ui/problems',
    schema: {
      operationId: 'getProblemsPage',
      summary: 'See which skills are missing or stale, and why',
      description: 'Operators also see the state of each source, and the cause of a failure.',
      tags,
      querystring: problemsQuerySchema,
      response: responses(...SCOPE_FAILURES),
    },
    handler: async (request, reply) =>
      responder.send(request, reply, await (await pages()).problemsPage(visitOf(request), request.query)),
  });

  for (const url of ['/ui/', '/ui/skills'])
    app.route({
      method: READ,
      url,
      handler: (request, reply) => reply.redirect(`${request.snapshot.settings.baseUrl ?? ''}/ui`),
    });

  app.route({
    method: READ,
    url: '/ui/*',
    handler() {
      throw new CatalogError('not_found', 'There is no such page.');
    },
  });
}
