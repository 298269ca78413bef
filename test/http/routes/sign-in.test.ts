import {
  Client,
  ClientCredentialsProvider,
  discoverOAuthProtectedResourceMetadata,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { skillsNamed } from '../../support/files.js';
import { serveFiles } from '../../support/service.js';
import { basic, bearer, PUBLIC_RULE, serveCompany, TEAM_RULES } from '../../access/company.js';
import { callMcp } from '../../access/mcp.js';
import { CLIENT, startProvider } from '../../access/provider.js';

const METADATA = '/.well-known/oauth-protected-resource';

async function connectHost(endpoint: string, issuer: string) {
  const authProvider = new ClientCredentialsProvider({
    clientId: CLIENT.client_id,
    clientSecret: CLIENT.client_secret,
    expectedIssuer: issuer,
  });
  const client = new Client({ name: 'host', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { authProvider }));
  onTestFinished(() => client.close());
  return client;
}

test.each(['/mcp', '/sources/support/mcp'])('the challenge of %s leads to metadata about it', async (path) => {
  const { oidc, issuer } = await startProvider();
  const { url, post } = await serveCompany({ oidc });

  expect((await post(path, {})).headers['www-authenticate']).toBe(
    `Bearer realm="skill-catalog", resource_metadata="${url}${METADATA}${path}"`,
  );
  expect((await post(path, {}, bearer('not.a.token'))).headers['www-authenticate']).toMatch(
    /error="invalid_token", resource_metadata=/,
  );
  expect(await discoverOAuthProtectedResourceMetadata(url + path)).toMatchObject({
    resource: url + path,
    authorization_servers: [issuer],
    bearer_methods_supported: ['header'],
  });
});

test('an MCP host that knows only the endpoint finds the provider, signs in and activates a skill', async () => {
  const { oidc, issuer } = await startProvider();
  const { url, logs } = await serveCompany({ oidc });
  const client = await connectHost(`${url}/mcp`, issuer);
  const { content } = await client.callTool({ name: 'activate_skill', arguments: { name: 'refunds' } });
  expect(content[0].text).toContain('Steps of refunds');
  await expect.poll(() => logs.find(({ tool }) => tool)).toMatchObject({ caller: 'help-desk', skill: 'refunds' });
});

test('behind a proxy the challenge and the metadata use baseUrl, whatever the Host', async () => {
  const baseUrl = 'https://tools.example.com/catalog';
  const { get, post } = await serveCompany({ oidc: (await startProvider()).oidc }, { baseUrl });
  const headers = { host: 'replica-1:8080' };
  expect((await post('/mcp', {}, headers)).headers['www-authenticate']).toContain(`"${baseUrl}${METADATA}/mcp"`);
  expect((await get(`${METADATA}/mcp`, headers)).json.resource).toBe(`${baseUrl}/mcp`);
  expect((await get(METADATA, headers)).json.resource).toBe(baseUrl);
});

test('a Host that is no host name stays out of the challenge', async () => {
  const { post } = await serveCompany({ oidc: (await startProvider()).oidc });
  expect((await post('/mcp', {}, { host: 'a", scope="all' })).headers['www-authenticate']).not.toContain('scope');
});

test('the metadata does not tell which sources exist, and is 404 for other paths and without a provider', async () => {
  const { get } = await serveCompany({ oidc: (await startProvider()).oidc });
  expect((await get(`${METADATA}/sources/no-such-source/mcp`)).status).toBe(200);
  expect((await get(`${METADATA}/skills`)).status).toBe(404);
  expect((await (await serveCompany()).get(METADATA)).status).toBe(404);
});

test('the first issuer’s scopes are in the metadata and the challenge, and every issuer is named in order', async () => {
  const oidc = [
    { issuer: 'https://login.example.com', audience: 'a', scopes: 'skills.read openid' },
    { issuer: 'https://ci.example.com', audience: 'a', scopes: 'deploy', groupPrefix: 'ci:' },
  ];
  const { get, post, reload } = await serveCompany({ oidc });
  expect((await post('/mcp', {})).headers['www-authenticate']).toContain('scope="skills.read openid"');
  expect((await get(`${METADATA}/mcp`)).json).toMatchObject({
    authorization_servers: oidc.map(({ issuer }) => issuer),
    scopes_supported: ['skills.read', 'openid'],
  });
  await reload({ oidc: [{ ...oidc[0], scopes: [] }, oidc[1]] });
  expect((await post('/mcp', {})).headers['www-authenticate']).not.toContain('scope=');
});

describe('a token for a URL', () => {
  const collections = [{ id: 'desk', skills: ['support/*'] }];
  const ENDPOINTS = ['/mcp', '/sources/support/mcp', '/collections/desk/mcp'];

  async function serveEndpoints(settings = {}) {
    const provider = await startProvider('ES256');
    const service = await serveCompany({ oidc: provider.oidc }, { collections, ...settings });
    const statusAt = async (path: string, aud: string, headers = {}) =>
      (await callMcp(service, path, 'tools/list', {}, { ...bearer(await provider.sign({ aud })), ...headers })).status;
    return { ...service, provider, statusAt };
  }

  test('works at that MCP endpoint and nowhere else, unless it is for the whole service', async () => {
    const { url, get, provider, statusAt } = await serveEndpoints();
    for (const path of ENDPOINTS) {
      for (const other of ENDPOINTS) expect(await statusAt(path, url + other)).toBe(path === other ? 200 : 401);
      expect(await statusAt(path, url)).toBe(200);
      expect((await get('/skills', bearer(await provider.sign({ aud: url + path })))).status).toBe(401);
    }
  });

  test('is judged by baseUrl or the socket, never by the Host header', async () => {
    const host = 'other-service.example.com';
    expect(await (await serveEndpoints()).statusAt('/mcp', `http://${host}/mcp`, { host })).toBe(401);

    const baseUrl = 'https://tools.example.com/catalog';
    const { url, statusAt } = await serveEndpoints({ baseUrl });
    expect(await statusAt('/mcp', `${baseUrl}/mcp`, { host })).toBe(200);
    expect(await statusAt('/mcp', `http://${host}/mcp`, { host })).toBe(401);
    expect(await statusAt('/mcp', `${url}/mcp`)).toBe(401);
  });
});

describe('with a rule for anonymous', () => {
  const rules = [PUBLIC_RULE, ...TEAM_RULES];

  test('an MCP host is asked to sign in under /signed-in, and gets a token for that URL', async () => {
    const provider = await startProvider();
    const { url, logs } = await serveCompany({ rules, oidc: { ...provider.oidc, audience: 'never-asked-for' } });
    const client = await connectHost(`${url}/signed-in/sources/support/mcp`, provider.issuer);
    const { content } = await client.callTool({ name: 'activate_skill', arguments: { name: 'refunds' } });
    expect(content[0].text).toContain('Steps of refunds');
    await expect.poll(() => logs.find(({ tool }) => tool)).toMatchObject({ caller: 'help-desk' });
  });

  test('git is asked for Basic under /signed-in, and may answer with a key or a token', async () => {
    const provider = await startProvider('ES256');
    const { get, names } = await serveCompany({ rules, oidc: provider.oidc });
    const { status, headers } = await get('/signed-in/git/catalog.git/info/refs?service=git-upload-pack');
    expect([status, headers['www-authenticate']]).toEqual([401, expect.stringMatching(/^Basic realm=/)]);
    expect(await names()).not.toContain('refunds');
    for (const password of ['support-agent-key', await provider.sign()])
      expect((await get('/signed-in/skills/refunds', basic(`git:${password}`))).status).toBe(200);
  });
});

test('with no access there is nothing to sign in to, so /signed-in asks for nothing', async () => {
  expect((await (await serveFiles(skillsNamed('refunds'))).get('/signed-in/skills/refunds')).status).toBe(200);
});
