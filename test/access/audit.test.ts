import { once } from 'node:events';
import { get as httpGet } from 'node:http';
import { expect, test } from 'vitest';
import { skillsNamed } from '../support/files.js';
import { serveFiles } from '../support/service.js';
import { basic, bearer, lineOf, PUBLIC_RULE, serveCompany, SUPPORT, TEAM_RULES } from './company.js';
import { callMcp, callTool } from './mcp.js';
import { startProvider } from './provider.js';

test('one line says who loaded which revision of what', async () => {
  const { get, logs } = await serveCompany();
  const activation = await get('/skills/refunds', SUPPORT);
  const served = { caller: 'support-agent', skill: 'refunds', source: 'support', revision: activation.json.revision };

  const line = await lineOf(logs, activation);
  expect(line).toMatchObject({ ...served, route: '/skills/:name', status: 200, ms: expect.any(Number) });
  for (const field of ['code', 'aborted', 'resource', 'tool']) expect(line).not.toHaveProperty(field);
  expect(await lineOf(logs, await get('/skills/refunds/resources/SKILL.md', SUPPORT))).toMatchObject({
    ...served,
    route: '/skills/:name/resources/*',
    resource: 'SKILL.md',
  });
  expect(await lineOf(logs, await get('/skills/refunds/archive.zip', SUPPORT))).toMatchObject(served);
});

test('the line says the same over MCP, with the tool', async () => {
  const service = await serveCompany();
  const { revision } = (await service.get('/skills/refunds', SUPPORT)).json;
  const served = { route: '/mcp', caller: 'support-agent', skill: 'refunds', source: 'support', revision };
  const lineFor = async (tool: string, input: object) =>
    lineOf(service.logs, await callTool(service, tool, input, SUPPORT));

  expect(await lineFor('activate_skill', { name: 'refunds' })).toMatchObject({ ...served, tool: 'activate_skill' });
  expect(await lineFor('read_skill_resource', { name: 'refunds', path: 'SKILL.md' })).toMatchObject({
    ...served,
    tool: 'read_skill_resource',
    resource: 'SKILL.md',
  });
  expect(await lineFor('activate_skill', { name: 'rotate-keys' })).toMatchObject({
    skill: 'rotate-keys',
    code: 'skill_not_found',
  });
  const read = await callMcp(service, '/mcp', 'resources/read', { uri: 'skill://support/refunds/SKILL.md' }, SUPPORT);
  expect(await lineOf(service.logs, read)).toMatchObject({ ...served, resource: 'SKILL.md' });
});

test('a refusal has its code, and the caller if one is known', async () => {
  const { get, logs } = await serveCompany({ rules: [PUBLIC_RULE, ...TEAM_RULES] });
  const lineFor = async (path: string, headers = {}) => lineOf(logs, await get(path, headers));

  expect(await lineFor('/skills/refunds')).toMatchObject({
    caller: 'anonymous',
    skill: 'refunds',
    code: 'skill_not_found',
  });
  expect(await lineFor('/metrics', SUPPORT)).toMatchObject({ caller: 'support-agent', status: 403, code: 'forbidden' });
  const unknown = await lineFor('/skills', bearer('wrong'));
  expect([unknown.status, unknown.code, unknown.caller]).toEqual([401, 'unauthorized', undefined]);
});

test('a sane request id is kept and echoed, and any other is replaced', async () => {
  const { get, logs } = await serveCompany();
  const kept = await get('/skills', { 'x-request-id': 'trace-1:a' });
  expect([kept.json.requestId, (await lineOf(logs, kept)).requestId]).toEqual(['trace-1:a', 'trace-1:a']);
  for (const id of ['two words', '"},{"caller":"operator', 'x'.repeat(129)])
    expect((await lineOf(logs, await get('/skills', { 'x-request-id': id }))).requestId).toMatch(/^\w+-\w+$/);
});

test('no line holds a credential or a query’s text', async () => {
  const provider = await startProvider();
  const { get, post, logs } = await serveCompany({ oidc: provider.oidc });
  const token = await provider.issue();
  const answers = [
    await get('/skills?q=confidential', SUPPORT),
    await get('/skills?q=confidential&limit=confidential', basic('user:support-agent-key')),
    await post('/search', { q: 'confidential' }, bearer(token)),
    await post('/search', { confidential: 1 }, SUPPORT),
    await get('/confidential?access_token=confidential', SUPPORT),
    await callTool({ post }, 'search_skills', { query: 'confidential' }, SUPPORT),
    await callTool(
      { post },
      'read_skill_resource',
      { name: 'refunds', path: 'SKILL.md', find: 'confidential' },
      SUPPORT,
    ),
    await get('/ui?q=confidential', SUPPORT),
    await get('/%zz?q=confidential'),
    await get('/skills', bearer('confidential')),
    await get('/skills', bearer(`${token}x`)),
  ];
  for (const answer of answers) await lineOf(logs, answer);
  for (const secret of ['confidential', 'support-agent-key', btoa('user:support-agent-key'), ...token.split('.')])
    expect(JSON.stringify(logs)).not.toContain(secret);
});

test('a download that its caller leaves is marked as aborted', async () => {
  const { url, logs } = await serveFiles({ ...skillsNamed('refunds'), 'refunds/big.bin': Buffer.alloc(24 << 20) });
  const [response] = await once(httpGet(`${url}/skills/refunds/resources/big.bin`), 'response');
  response.destroy();
  expect(await lineOf(logs, response)).toMatchObject({ status: 200, resource: 'big.bin', aborted: true });
});
