import { z } from 'zod';
import { isInvocable } from '../../catalog/answers.js';
import { menuOf } from '../../catalog/budget.js';
import { pageOf } from '../../catalog/paging.js';
import type { Reader } from '../../catalog/reader.js';
import { skillListSchema, type SkillList } from '../../contract/api.js';
import { CatalogError } from '../../contract/errors.js';
import { listQuerySchema, searchBodySchema } from '../../contract/requests.js';
import { withQuery } from '../../contract/urls.js';
import type { Audit } from '../audit.js';
import { READ, type App, type Services } from '../context.js';
import { described, NOT_MODIFIED, problems } from '../openapi/responses.js';
import { asJson, asText, type Answer } from '../responder.js';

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

function listAnswer(reader: Reader, { source, limit, cursor, include, format }: ListQuery): Answer {
  const { listed } = reader.view(source);
  const { items, total, nextCursor } = pageOf(
    format === 'prompt' ? listed.filter(isInvocable) : listed,
    ({ name }) => name,
    { limit, cursor },
  );
  const skills = reader.summarize(items, { source, include });
  const { next, headers } = nextPage(`${reader.baseUrl}/skills`, { source, limit, include, format }, nextCursor);
  return format === 'prompt'
    ? asText(menuOf(skills, total).block, headers)
    : asJson({ skills, total, next } satisfies SkillList, headers);
}

async function searchAnswer(
  reader: Reader,
  { q, format, ...options }: z.output<typeof searchBodySchema> & Pick<ListQuery, 'include'>,
  audit: Audit,
): Promise<Answer> {
  const { skills, total, tokens, omitted, block } = await reader.rank(
    q,
    format === 'prompt' ? { ...options, invocableOnly: true } : options,
  );
  audit.matches = total;
  return format === 'prompt'
    ? asText(block)
    : asJson({ skills, total, next: null, tokens, omitted } satisfies SkillList);
}

export async function listRoutes(app: App, services: Services): Promise<void> {
  const { responder } = services;

  app.route({
    method: READ,
    url: '/skills',
    config: { isRepeatable: true },
    schema: {
      operationId: 'listSkills',
      summary: 'Discover: list or search skills',
      description: 'Names and descriptions, sorted by name or, with `q`, by relevance. Never instructions.',
      tags: ['Skills'],
      querystring: listQuerySchema,
      response: { 200: LIST, 304: NOT_MODIFIED, ...problems('source_not_found') },
    },
    handler(request, reply) {
      const reader = services.readerFor(request);
      const { q, source, limit, cursor, include, format, budget } = request.query;
      if (q !== undefined) {
        if (cursor !== undefined)
          throw new CatalogError('invalid_request', 'cursor: cannot be used with q, since a search has one page');
        return searchAnswer(reader, { ...request.query, q }, request.audit).then((answer) =>
          responder.send(request, reply, answer),
        );
      }
      if (budget !== undefined) throw new CatalogError('invalid_request', 'budget: needs q');
      const key = `list ${reader.view(source).id} ${limit} ${include} ${format} ${cursor === undefined ? '' : `after ${cursor}`}`;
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
      response: { 200: LIST, ...problems('source_not_found', 'too_large') },
    },
    handler: async (request, reply) =>
      responder.send(request, reply, await searchAnswer(services.readerFor(request), request.body, request.audit)),
  });
}
