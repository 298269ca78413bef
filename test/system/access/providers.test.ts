import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { exportJWK, SignJWT } from 'jose';
import { describe, expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../../src/access/proxy.js';
import { configFile } from '../../config/support.js';
import { skillsNamed, tempFolder } from '../../support/files.js';
import { startProgram } from '../../support/program.js';
import { send } from '../../support/service.js';
import { bearer, lineOf, serveCompany } from '../../access/company.js';
import { makeSigningKey } from '../../access/provider.js';

const { privateKey, publicKey } = await makeSigningKey();
// Entra ID publishes its keys with no "alg".
const KEYS = { keys: [{ ...(await exportJWK(publicKey)), kid: 'key-1', use: 'sig' }] };
const TENANT = '3f1c2a90-5b7e-4d16-8c44-0a9e6b2d7f31';
const APP = '9d84e6c2-1f30-4a5b-b7d9-62c0e8f4a713';

const sign = (claims: object, header = {}) =>
  new SignJWT({ ...claims })
    .setProtectedHeader({ alg: 'RS256', kid: 'key-1', ...header })
    .setIssuedAt()
    .setExpirationTime('1h')
    .sign(privateKey);

async function portOf(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** Serves the keys, and the discovery document of one issuer. */
const publish =
  (issuer: () => string): RequestListener =>
  ({ url = '' }, response) => {
    const discovery = new URL(`${issuer().replace(/\/$/, '')}/.well-known/openid-configuration`);
    const documents = {
      '/keys': KEYS,
      [discovery.pathname]: { issuer: issuer(), jwks_uri: new URL('/keys', issuer()) },
    };
    const document = documents[new URL(url, issuer()).pathname];
    response.writeHead(document ? 200 : 404).end(JSON.stringify(document));
  };

/** `refused` are changes that make the token one for another service, client or organisation. */
const PROVIDERS = [
  {
    name: 'Entra ID',
    path: `/${TENANT}/v2.0`,
    oidc: { audience: APP, groupsClaim: 'roles', requiredClaims: { scp: 'Skills.Read' } },
    header: { typ: 'JWT' },
    claims: {
      aud: APP,
      sub: 'pairwise-id',
      azp: 'host',
      tid: TENANT,
      ver: '2.0',
      scp: 'User.Read Skills.Read',
      roles: ['support'],
    },
    refused: [{ aud: '00000003-0000-0000-c000-000000000000' }, { scp: undefined }],
  },
  {
    name: 'Okta',
    path: '/oauth2/default',
    oidc: { audience: 'api://default', requiredClaims: { scp: 'skills.read' } },
    claims: {
      ver: 1,
      aud: 'api://default',
      sub: 'agent@example.com',
      cid: '0oa1',
      scp: ['openid', 'skills.read'],
      groups: ['Everyone', 'support'],
    },
    refused: [{ aud: '0oa1' }, { scp: ['openid'] }],
  },
  {
    name: 'Auth0',
    path: '/',
    oidc: { audience: 'https://skills.example.com', groupsClaim: 'https://example.com/roles' },
    header: { typ: 'at+jwt' },
    claims: {
      aud: ['https://skills.example.com', 'https://login.example.com/userinfo'],
      sub: 'auth0|64f1',
      azp: 'host',
      'https://example.com/roles': ['support'],
    },
    refused: [{ aud: ['https://login.example.com/userinfo'] }],
  },
  {
    name: 'Keycloak',
    path: '/realms/company',
    oidc: { audience: 'skills.example.com', groupsClaim: 'resource_access.skills.example.com.roles' },
    claims: {
      typ: 'Bearer',
      aud: ['skills.example.com', 'account'],
      sub: APP,
      azp: 'host',
      resource_access: { 'skills.example.com': { roles: ['support'] }, account: { roles: ['platform-team'] } },
    },
    refused: [{ aud: 'account' }, { aud: undefined }],
  },
  {
    name: 'Cognito',
    path: '/eu-west-1_Ab12Cd34E',
    oidc: { groupsClaim: 'cognito:groups', requiredClaims: { client_id: '4client7', token_use: 'access' } },
    claims: {
      sub: APP,
      client_id: '4client7',
      token_use: 'access',
      scope: 'openid',
      version: 2,
      'cognito:groups': ['support'],
    },
    refused: [
      { client_id: 'another' },
      { aud: 'https://another-api.example.com' },
      { aud: '4client7', client_id: undefined, token_use: 'id' },
    ],
  },
  {
    name: 'GitHub Actions',
    path: '',
    oidc: {
      audience: 'skill-catalog',
      groupsClaim: 'environment',
      requiredClaims: { repository_owner_id: 65, ref_protected: true },
    },
    header: { typ: 'JWT', x5t: 'key-1' },
    claims: {
      aud: 'skill-catalog',
      sub: 'repo:example-org/agent:environment:support',
      repository: 'example-org/agent',
      repository_owner_id: '65',
      ref_protected: 'true',
      environment: 'support',
    },
    refused: [{ repository_owner_id: '66' }, { ref_protected: 'false' }, { aud: 'https://github.com/example-org' }],
  },
];

test.each(PROVIDERS)(
  'a token shaped as $name issues it gets its groups’ skills, and no stranger’s does',
  async (provider) => {
    const iss = `http://127.0.0.1:${await portOf(createServer(publish(() => iss)))}${provider.path}`;
    const { get, names, logs } = await serveCompany({ oidc: { issuer: iss, ...provider.oidc } });
    const signed = async (change = {}) => bearer(await sign({ iss, ...provider.claims, ...change }, provider.header));

    expect(await names('', await signed())).toEqual(['refunds']);
    expect((await lineOf(logs, await get('/skills', await signed()))).caller).toBe(provider.claims.sub);
    for (const change of provider.refused)
      expect((await get('/skills', await signed(change))).status, JSON.stringify(change)).toBe(
        'scp' in change ? 403 : 401,
      );
  },
);

const CLAIMS = { aud: 'skill-catalog', groups: ['support'] };

test('with jwksUri the issuer itself is never asked', async () => {
  const asked: unknown[] = [];
  const iss = `http://127.0.0.1:${await portOf(createServer((request, response) => asked.push(request.url) && response.end()))}`;
  const jwksUri = `http://127.0.0.1:${await portOf(createServer(publish(() => iss)))}/keys`;
  const { names } = await serveCompany({ oidc: { issuer: iss, audience: CLAIMS.aud, jwksUri } });
  expect(await names('', bearer(await sign({ iss, ...CLAIMS })))).toEqual(['refunds']);
  expect(asked).toEqual([]);
});

describe('keys are fetched through a proxy', () => {
  test('for http by asking it, with its credential', async () => {
    const seen: string[] = [];
    const iss = `http://127.0.0.1:${await portOf(createServer((_request, response) => response.writeHead(403).end()))}`;
    const proxy = createServer(publish(() => iss));
    proxy.on('request', ({ url, headers }) => seen.push(`${url} ${headers['proxy-authorization']}`));
    const environment = { http_proxy: `user:pass@127.0.0.1:${await portOf(proxy)}`, no_proxy: '', NO_PROXY: '' };
    const { names } = await serveCompany({ oidc: { issuer: iss, audience: CLAIMS.aud } }, {}, environment);

    expect(await names('', bearer(await sign({ iss, ...CLAIMS })))).toEqual(['refunds']);
    const paths = ['/.well-known/openid-configuration', '/keys'];
    expect(seen).toEqual(paths.map((path) => `${iss}${path} Basic ${btoa('user:pass')}`));
  });

  test('for https by a tunnel, trusting NODE_EXTRA_CA_CERTS', async () => {
    const folder = tempFolder();
    const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
    const request =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const port = await portOf(
      createTlsServer(
        { key: readFileSync(key), cert: readFileSync(cert) },
        publish(() => iss),
      ),
    );
    const iss = `https://localhost:${port}`;

    const tunnels: string[] = [];
    const proxy = createServer().on('connect', ({ url }, client) => {
      tunnels.push(url!);
      client.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(connect(port, '127.0.0.1').on('error', () => undefined)).pipe(client);
    });
    const config = {
      sources: [{ id: 'support', dir: tempFolder(skillsNamed('refunds')) }],
      access: { oidc: { issuer: iss, audience: CLAIMS.aud }, rules: [{ groups: ['support'], allow: ['*/*'] }] },
    };
    const HTTPS_PROXY = `http://127.0.0.1:${await portOf(proxy)}`;
    const env = { HTTPS_PROXY, https_proxy: '', no_proxy: '', NO_PROXY: '', NODE_EXTRA_CA_CERTS: cert };
    const { url, output } = await startProgram(['--config', configFile(JSON.stringify(config))], { env });

    expect((await send(url, '/skills/refunds', { headers: bearer(await sign({ iss, ...CLAIMS })) })).status).toBe(200);
    expect([tunnels, output.stderr]).toEqual([Array(2).fill(`localhost:${port}`), '']);
  });

  test.each([
    ['login.example.com', false],
    ['other.test, EXAMPLE.com', false],
    ['.example.com', false],
    ['*.example.com:443', false],
    ['*', false],
    ['ample.com', true],
    ['example.com:8443', true],
  ])('with NO_PROXY=%s: %s', (NO_PROXY, isUsed) => {
    const environment = { HTTPS_PROXY: 'http://proxy.test:3128', NO_PROXY };
    expect(proxyFor(new URL('https://login.example.com'), environment)).toBe(
      isUsed ? environment.HTTPS_PROXY : undefined,
    );
  });
});
