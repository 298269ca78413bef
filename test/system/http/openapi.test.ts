import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { sha256, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { send, serveFiles, startService } from '../../support/service.js';

// The published schemas allow for fields of later releases; here an undocumented field is a fault.
const closed = (_key, value) =>
  value?.type === 'object' && value.properties && !('additionalProperties' in value)
    ? { ...value, additionalProperties: false }
    : value;
const document = parse(readFileSync(new URL('../../../openapi.yaml', import.meta.url), 'utf8'), closed);
const ajv = new Ajv2020({ strict: false, validateFormats: false });
const validators = new Map();
const operations = Object.entries(document.paths).flatMap(([template, item]) =>
  Object.entries(item).map(([method, operation]) => ({ template, method: method.toUpperCase(), ...operation })),
);

const GOOD = { name: 'good', skill: 'good', id: 'team', path: 'mcp' };
const JSON_BODY = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const SIGNED_IN = { authorization: 'Bearer operator' };

// Each is tried on every operation, whether or not it means anything there.
const VARIATIONS = [
  {},
  ...['stale', 'broken', 'denied', 'missing', 'Not_A_Name'].map((name) => ({ params: { name, skill: name } })),
  ...['missing', 'Not_An_Id'].map((id) => ({ params: { id }, query: `source=${id}` })),
  ...['missing.md', 'a//b', '%ff'].map((path) => ({ params: { path } })),
  ...['limit=1', 'limit=0', 'include=frontmatter', 'format=prompt', 'format=markdown'].map((query) => ({ query })),
  { query: 'q=work&budget=100' },
  { query: `source=local&revision=${'0'.repeat(64)}`, params: { name: 'local', skill: 'local' } },
  ...['bytes=0-1', 'bytes=9999-'].map((range) => ({ headers: { range } })),
  ...['Bearer wrong', 'Bearer reader'].map((authorization) => ({ headers: { authorization } })),
  ...['text/html', 'application/json'].map((accept) => ({ headers: { accept } })),
  { headers: { 'if-none-match': '*' } },
  { headers: { 'if-match': '"other"' } },
  { headers: { 'content-type': 'text/plain' } },
  { headers: { 'x-filler': 'x'.repeat(17_000) } },
  { body: '{' },
  { body: '{"jsonrpc":"2.0","method":"notifications/initialized"}' },
  { body: '', headers: { 'content-length': 2_000_000 } },
];

function usualRequestFor(template: string) {
  if (template.startsWith('/git/')) {
    const headers = { 'content-type': 'application/x-git-upload-pack-request', 'git-protocol': 'version=2' };
    return { query: 'service=git-upload-pack', headers, body: '0014command=ls-refs\n0000' };
  }
  const body = template.endsWith('mcp') ? { jsonrpc: '2.0', id: 1, method: 'tools/list' } : { q: 'work' };
  return { query: '', headers: { ...JSON_BODY, 'x-gitlab-token': 'secret' }, body: JSON.stringify(body) };
}

/** Sends one request, holds its answer to the document, and gives its status. */
async function drive(url, operation, { params = {}, query = '', headers = {}, body = undefined }) {
  const { template, method, responses } = operation;
  const usual = usualRequestFor(template);
  const path = `${template.replace(/\{(\w+)\}/g, (_all, name) => params[name] ?? GOOD[name])}?${usual.query}&${query}`;
  const answer = await send(url, path, {
    method,
    headers: { ...SIGNED_IN, ...(method === 'POST' && usual.headers), ...headers },
    body: method === 'POST' ? (body ?? usual.body) : undefined,
  });
  const label = `${method} ${path} gave ${answer.status} ${answer.headers['content-type']}`;
  expect(Object.keys(responses), label).toContain(String(answer.status));

  const { content, description } = responses[answer.status];
  if (!content) expect(answer.text, label).toBe('');
  if (!content || '*/*' in content) return answer.status;
  const type = answer.headers['content-type'].split(';')[0];
  expect(Object.keys(content), label).toContain(type);
  const { schema } = content[type];
  const key = JSON.stringify(schema);
  if (!validators.has(key)) validators.set(key, ajv.compile({ ...schema, components: document.components }));
  validators.get(key)(answer.json ?? answer.text);
  expect(validators.get(key).errors, label).toBeNull();
  if (type === 'application/problem+json') expect(description, label).toContain(answer.json.code);
  return answer.status;
}

test('every route answers as openapi.yaml says, errors included', async () => {
  const repository = makeRepository({
    'good/SKILL.md': skillText('good', { extra: 'allowed-tools: Read\ncompatibility: [1]' }),
    'good/mcp': 'A file, named so that one path also suits the sign-in metadata.',
    'stale/SKILL.md': skillText('stale', { extra: 'disable-model-invocation: true' }),
    'denied/SKILL.md': skillText('denied'),
    'broken/SKILL.md': 'no frontmatter',
  });
  repository.commit({ 'stale/SKILL.md': 'no frontmatter' });
  const settings = {
    sources: [
      { id: 'team', git: repository.url, webhookSecretEnv: 'HOOK' },
      { id: 'local', dir: tempFolder({ 'local/SKILL.md': skillText('local') }) },
    ],
    deny: [{ name: 'denied' }],
    collections: [{ id: 'team', skills: ['team/*'] }],
    access: {
      keys: ['operator', 'reader'].map((id) => ({ id, sha256: sha256(id), groups: [id] })),
      // Any server will do as the issuer, since no request here holds a token.
      oidc: { issuer: (await serveFiles({})).url, audience: 'catalog' },
      rules: [
        { groups: ['operator'], allow: ['*/*'], operator: true },
        { groups: ['reader'], allow: ['local/*'] },
      ],
    },
  };
  const service = await startService(settings, { environment: { HOOK: 'secret' } });
  const limited = await startService({ ...settings, rateLimit: { perMinute: 1 } });
  const missing = [{ id: 'team', git: `${repository.url}-missing` }];
  const loading = await startService({ ...settings, sources: missing }, { waitUntilReady: false });

  const seen = new Set();
  for (const operation of operations) {
    const statuses = [await drive(limited.url, operation, {}), await drive(loading.url, operation, {})];
    for (const variation of VARIATIONS) {
      if (operation.method === 'POST' || variation.body === undefined)
        statuses.push(await drive(service.url, operation, variation));
    }
    expect(statuses, operation.template).toContain(operation.template.endsWith('webhook') ? 202 : 200);
    for (const status of statuses) seen.add(String(status));
  }
  const documented = new Set(operations.flatMap(({ responses }) => Object.keys(responses)));
  expect([...documented].filter((status) => !seen.has(status))).toEqual(['500']);

  // Redirects among the pages, Swagger UI's files, the CORS preflight and the refusal of a push are no part of the API.
  const undocumented = service.routes.filter(
    ({ schema }) => !operations.some((each) => each.operationId === schema?.operationId),
  );
  expect(
    undocumented.map(({ url }) => url).filter((url) => !/^\/(ui\/|docs)|git-receive-pack$|^\*$/.test(url)),
  ).toEqual([]);
}, 300_000);
