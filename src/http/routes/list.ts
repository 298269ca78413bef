import { z } from 'zod';
import { isInvocable } from '../../skill/format/frontmatter-flags.js';
import { blockOf } from '../../catalog/output/budget.js';
import { pageOf } from '../../catalog/output/paging.js';
import type { Reader, SearchRequest } from '../../catalog/reader.js';
import { skillListSchema, type SkillList } from '../../contract/api.js';
import { CatalogError } from '../../contract/errors.js';
import { listQuerySchema, searchBodySchema } from '../../contract/requests.js';
import { scopeOf } from '../../contract/scope.js';
import { withQuery } from '../../contract/urls.js';
import type { Audit } from '../../access/audit.js';
import { READ, readerFor, type App, type Services } from '../context.js';
import { described, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { asJson, asText, type Answer } from '../responder.js';
import { SCOPE_FAILURES } from '../scopes.js';

type ListQuery = z.output<typeof listQuerySchema>;

const LIST = described(
  'Metadata only.',
  {
    'application/json': skillListSchema,
    'text/plain': z
      .string()
      .meta({ examples: ['<available_skills>\n<skill>\n<name>\nrelease-check\n</name>\n…\n</available_skills>'] }),
  },
  { ETag: 'Depends only on the content.', Link: 'The next page, if there is one.' },
);

export function nextPage(url: string, query: Record<string, string | number | undefined>, cursor: string | undefined) {
  const next = cursor === undefined ? null : withQuery(url, { ...query, cursor });
  return { next, headers: next === null ? undefined : { link: `<${next}>; rel="next"` } };
}

function checkMenuQuery(query: ListQuery): void {
  if (query.format !== 'prompt') throw new CatalogError('invalid_request', 'budget: needs q or format=prompt');
  const misplaced = (['limit', 'cursor'] as const).find((parameter) => query[parameter] !== undefined);
  if (misplaced)
    throw new CatalogError(
      'invalid_request',
      `${misplaced}: cannot be used with budget, since a menu covers every skill`,
    );
}

async function listAnswer(reader: Reader, query: ListQuery): Promise<Answer> {
  const { limit, cursor, include, format, budget } = query;
  if (budget !== undefined) return asText((await reader.menu({ ...scopeOf(query), budget })).block);
  const [listed, { missingSources }] = [reader.listed(query), reader.view(query)];
  const { items, total, nextCursor } = pageOf(
    format === 'prompt' ? listed.filter(({ version }) => isInvocable(version)) : listed,
    ({ name }) => name,
    { limit, cursor },
  );
  const skills = reader.summarize(items, query);
  const { next, headers } = nextPage(
    `${reader.baseUrl}/skills`,
    { ...scopeOf(query), limit, include, format },
    nextCursor,
  );
  if (format === 'prompt') return asText(blockOf(skills, total), headers);
  await reader.withIncluded(skills, include);
  return asJson(
    { skills, total, next, missingSources: missingSources.length > 0 ? missingSources : undefined } satisfies SkillList,
    headers,
  );
}

async function searchAnswer(reader: Reader, request: SearchRequest, audit: Audit): Promise<Answer> {
  const isPrompt = request.format === 'prompt';
  audit.scoped(request);
  const result = await reader.rankChecked(isPrompt ? { ...request, invocableOnly: true } : request);
  audit.search = { query: request.q, isMiss: result.isMiss };
  if (isPrompt) return asText(result.toBlock());
  const { skills, total, tokens, omitted } = result;
  const missing = reader.view(request).missingSources;
  const missingSources = missing.length > 0 ? missing : undefined;
  return asJson({ skills, total, next: null, missingSources, tokens, omitted } satisfies SkillList);
}

export async function listRoutes(app: App, { responder }: Services): Promise<void> {
  app.route({
    method: READ,
    url: '/skills',
    schema: {
      operationId: 'listSkills',
      summary: 'Discover: list or search skills',
      description:
        'Names and descriptions, sorted by name or, with `q`, by relevance. Never instructions. ' +
        '`format=prompt` with a `budget` and no `q` gives a menu of every skill, in the richest form that fits.',
      tags: ['Skills'],
      querystring: listQuerySchema,
      response: { 200: LIST, 304: NOT_MODIFIED, ...problems(...SCOPE_FAILURES) },
    },
    handler(request, reply) {
      const reader = readerFor(request);
      const { q, limit, cursor, include, format, budget, minConfidence } = request.query;
      if (q !== undefined) {
        if (cursor !== undefined)
          throw new CatalogError('invalid_request', 'cursor: cannot be used with q, since a search has one page');
        return searchAnswer(reader, request.query as SearchRequest, request.audit).then((answer) =>
          responder.send(request, reply, answer),
        );
      }
      if (minConfidence !== undefined) throw new CatalogError('invalid_request', 'minConfidence: needs q');
      request.audit.scoped(request.query);
      if (budget !== undefined) checkMenuQuery(request.query);
      const key = `list ${reader.view(request.query).id} ${budget} ${limit} ${include} ${format} ${cursor === undefined ? '' : `after ${cursor}`}`;
      return responder.sendCached(request, reply, key, () => listAnswer(reader, request.query));
    },
  });

  // `curl -d` labels its body as a form, and nothing but JSON could be meant here.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, app.getDefaultJsonParser('error', 'error'));

  app.post('/search', {
    schema: {
      operationId: 'searchSkills',
      summary: 'Search with a long task',
      description: 'The same as `GET /skills?q=`, for a task of up to 32,000 characters.',
      tags: ['Skills'],
      body: searchBodySchema,
      response: { 200: LIST, ...problems(...SCOPE_FAILURES, 'too_large') },
    },
    handler: async (request, reply) =>
      responder.send(request, reply, await searchAnswer(readerFor(request), request.body, request.audit)),
  });
}
