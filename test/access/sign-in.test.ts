import {
  Client,
  ClientCredentialsProvider,
  discoverOAuthProtectedResourceMetadata,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { bearer, serveCompany } from './company.js';
import { CLIENT, startProvider } from './provider.js';

const METADATA = '/.well-known/oauth-protected-resource';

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
  const authProvider = new ClientCredentialsProvider({
    clientId: CLIENT.client_id,
    clientSecret: CLIENT.client_secret,
    expectedIssuer: issuer,
  });
  const client = new Client({ name: 'host', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { authProvider }));
  onTestFinished(() => client.close());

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
