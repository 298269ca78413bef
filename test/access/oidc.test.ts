import { describe, expect, test } from 'vitest';
import { bearer, keyFor, lineOf, PUBLIC_RULE, serveCompany, SUPPORT, TEAM_RULES } from './company.js';
import { makeSigningKey, startProvider } from './provider.js';

const sharingGroups = (oidc: object) => ({ ...oidc, groupPrefix: '' });
const startTwo = () => Promise.all([startProvider('ES256'), startProvider('ES256')]);

describe('of two issuers', () => {
  test('each signs only for itself, and one that is down does not affect the other', async () => {
    const [people, ci] = await startTwo();
    const { get } = await serveCompany({ oidc: [people.oidc, ci.oidc].map(sharingGroups) });
    const statusWith = async (token: Promise<string>) => (await get('/skills/refunds', bearer(await token))).status;

    people.isDown = true;
    expect(await statusWith(ci.sign())).toBe(200);
    expect(await statusWith(ci.sign({ iss: 'https://stranger.example.com' }))).toBe(401);
    expect(people.requests).toEqual([]);
    expect(await statusWith(people.sign())).toBe(503);
    expect(await statusWith(people.sign({ iss: ci.issuer }))).toBe(401);
  });

  test('neither can claim a group under the other’s prefix, or outside its own', async () => {
    const [people, ci] = await startTwo();
    const { names } = await serveCompany({
      oidc: [people.oidc, { ...ci.oidc, groupPrefix: 'ci:' }],
      rules: [...TEAM_RULES, { groups: ['ci:deploy'], allow: ['platform/rotate-keys'] }],
    });
    const groups = ['support', 'deploy', 'ci:deploy'];
    expect(await names('', bearer(await people.sign({ groups })))).toEqual(['refunds']);
    expect(await names('', bearer(await ci.sign({ groups })))).toEqual(['rotate-keys']);
  });

  test('the same subject has its own count and its own line in the log', async () => {
    const providers = await startTwo();
    const { get, logs } = await serveCompany(
      { oidc: providers.map(({ oidc }) => sharingGroups(oidc)) },
      { rateLimit: { perMinute: 1 } },
    );
    for (const { issuer, sign } of providers) {
      const line = await lineOf(logs, await get('/skills', bearer(await sign())));
      expect(line).toMatchObject({ status: 200, caller: 'agent-7', issuer });
    }
  });
});

test('an issuer may be listed twice, and the first entry that a token fits gives its groups', async () => {
  const { oidc, sign } = await startProvider('ES256');
  const { names } = await serveCompany({ oidc: [oidc, { ...oidc, audience: 'robots', groupsClaim: 'roles' }] });
  const claims = { groups: [], roles: ['support'] };
  expect(await names('', bearer(await sign(claims)))).toEqual([]);
  expect(await names('', bearer(await sign({ ...claims, aud: 'robots' })))).toEqual(['refunds']);
});

test('a required claim is met by one of its values, in a list or among scopes, and by nothing like it', async () => {
  const { oidc, sign } = await startProvider('ES256');
  const requiredClaims = { 'org.id': ['41', '42'], email_verified: 'true', scope: 'skills.read' };
  const { get } = await serveCompany({ oidc: { ...oidc, requiredClaims } });
  const good = { org: { id: 42 }, email_verified: true, scope: 'openid skills.read' };
  const statusWith = async (claims) => (await get('/skills', bearer(await sign({ ...good, ...claims })))).status;
  for (const claims of [{}, { org: { id: ['7', '41'] } }]) expect(await statusWith(claims)).toBe(200);
  for (const claims of [
    { org: undefined },
    { org: { id: 420 } },
    { org: { id: [['42']] } },
    { email_verified: false },
    { scope: 'openid', email_verified: false },
    { aud: undefined },
  ])
    expect(await statusWith(claims), JSON.stringify(claims)).toBe(401);
});

test('a token that lacks only a scope is 403, and is told which to ask for', async () => {
  const { oidc, sign } = await startProvider('ES256');
  const { get, post } = await serveCompany({ oidc: { ...oidc, requiredClaims: { scp: 'skills.read' } } });
  const token = bearer(await sign({ scp: 'skills.read.all' }));
  expect((await get('/skills', token)).json).toMatchObject({ status: 403, code: 'insufficient_scope' });
  const { status, headers } = await post('/mcp', {}, token);
  expect(status).toBe(403);
  expect(headers['www-authenticate']).toMatch(
    /error="insufficient_scope", resource_metadata=".*", scope="skills.read"$/,
  );
});

test('a token whose groups did not fit is 403, unless the groups come from another claim', async () => {
  const { oidc, sign } = await startProvider('ES256');
  const { get, names, reload } = await serveCompany({ oidc });
  const overage = { groups: undefined, roles: ['support'], _claim_names: { groups: 'src1' } };
  for (const claims of [overage, { groups: undefined, hasgroups: true }]) {
    const { json } = await get('/skills', bearer(await sign(claims)));
    expect(json).toMatchObject({ status: 403, detail: expect.stringContaining('groups did not fit') });
  }
  await reload({ oidc: { ...oidc, groupsClaim: 'roles' } });
  expect(await names('', bearer(await sign(overage)))).toEqual(['refunds']);
});

test('a token with no kid is tried against each key', async () => {
  const provider = await startProvider('ES256');
  const [second, stranger] = [await makeSigningKey('ES256'), await makeSigningKey('ES256')];
  provider.publish(provider.keys()[0], second);
  const { get } = await serveCompany({ oidc: provider.oidc });
  const answerTo = async (key, claims = {}) =>
    get('/skills', bearer(await provider.sign(claims, { kid: undefined }, key)));
  for (const key of provider.keys()) expect((await answerTo(key)).status).toBe(200);
  expect((await answerTo(stranger)).status).toBe(401);
  expect((await answerTo(second, { exp: 1 })).json.detail).toContain('"exp"');
});

test('/whoami tells what the credential is and what its rules give', async () => {
  const { oidc, issuer, sign } = await startProvider('ES256');
  const { get } = await serveCompany({ oidc, rules: [PUBLIC_RULE, ...TEAM_RULES] });
  const support = { groups: ['support'], allow: ['platform/release-*', 'support/*'], operator: false };
  expect((await get('/whoami', SUPPORT)).json).toEqual({ caller: 'support-agent', ...support });
  expect((await get('/whoami', bearer(await sign()))).json).toEqual({ caller: 'agent-7', issuer, ...support });
  expect((await get('/whoami')).json).toEqual({
    caller: 'anonymous',
    groups: [],
    allow: PUBLIC_RULE.allow,
    operator: false,
  });
});

describe('a reload', () => {
  test('keeps an issuer’s keys while it is down, but none of its callers’ rights', async () => {
    const provider = await startProvider('ES256');
    const { oidc } = provider;
    const { get, reload } = await serveCompany({ oidc });
    const token = bearer(await provider.sign());
    const status = async () => (await get('/skills/refunds', token)).status;
    expect(await status()).toBe(200);

    provider.isDown = true;
    await reload({ oidc: [{ issuer: 'https://new.example.com', audience: 'a', groupPrefix: 'new:' }, oidc] });
    expect(await status()).toBe(200);
    await reload({ oidc, rules: [{ groups: ['support'], allow: ['platform/*'] }] });
    expect(await status()).toBe(404);
    await reload({ oidc: { ...oidc, requiredClaims: { tid: 'ours' } } });
    expect(await status()).toBe(401);
    await reload();
    expect(await status()).toBe(401);
  });

  test('forgets a header whose key is gone', async () => {
    const { get, reload } = await serveCompany();
    expect((await get('/skills', SUPPORT)).status).toBe(200);
    await reload({ keys: [keyFor('guest')] });
    expect((await get('/skills', SUPPORT)).status).toBe(401);
  });
});
