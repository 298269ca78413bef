import { exportSPKI, UnsecuredJWT } from 'jose';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { bearer, lineOf, serveCompany, SUPPORT } from '../../access/company.js';
import { AUDIENCE, makeSigningKey, startProvider } from '../../access/provider.js';

async function serveWithProvider(oidc = {}, alg?: string) {
  const provider = await startProvider(alg);
  const service = await serveCompany({ oidc: { ...provider.oidc, ...oidc } });
  const ask = (token: string) => service.get('/skills/refunds', bearer(token));
  return { ...service, provider, ask, statusWith: async (token: string) => (await ask(token)).status };
}

function skipMinutes(minutes: number) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;

describe('a token', () => {
  test.each(['RS256', 'PS256', 'ES256', 'EdDSA'])(
    'that the provider signs with %s gets its groups’ rules',
    async (alg) => {
      const { provider, names, ask, logs } = await serveWithProvider({}, alg);
      const token = await provider.issue();
      expect(await names('', bearer(token))).toEqual(['refunds']);
      expect(await lineOf(logs, await ask(token))).toMatchObject({ status: 200, caller: 'help-desk' });
    },
  );

  test('is checked with keys that are discovered and fetched once', async () => {
    const { provider, statusWith } = await serveWithProvider();
    const token = await provider.sign();
    expect(await Promise.all(Array.from({ length: 20 }, () => statusWith(token)))).toEqual(Array(20).fill(200));
    expect(await statusWith(token)).toBe(200);
    expect(provider.requests).toEqual(['/.well-known/openid-configuration', '/jwks']);
  });

  test('is refused for a wrong or missing issuer, audience or time, and the answer names the claim', async () => {
    const { provider, ask, statusWith } = await serveWithProvider();
    for (const claims of [
      { iss: `${provider.issuer}/other` },
      { iss: undefined },
      { aud: 'another-service' },
      { aud: undefined },
      { exp: inSeconds(-60) },
      { exp: undefined },
      { nbf: inSeconds(600) },
    ]) {
      const { status, json } = await ask(await provider.sign(claims));
      expect([status, json.detail]).toEqual([401, expect.stringContaining(`"${Object.keys(claims)[0]}"`)]);
    }
    expect(await statusWith(await provider.sign({ aud: ['another-service', AUDIENCE] }))).toBe(200);
  });

  test('is refused unless one of the provider’s private keys signed it', async () => {
    const { provider, statusWith } = await serveWithProvider();
    const [{ jwk, publicKey }] = provider.keys();
    const publicKeyAsSecret = { privateKey: Buffer.from(await exportSPKI(publicKey)), jwk };
    const stranger = await makeSigningKey();
    for (const token of [
      await provider.sign({}, { alg: 'HS256' }, publicKeyAsSecret),
      new UnsecuredJWT({ iss: provider.issuer, aud: AUDIENCE, groups: ['support'], exp: inSeconds(60) }).encode(),
      await provider.sign({}, { kid: jwk.kid }, stranger),
      await provider.sign({}, { jwk: { kty: 'RSA', n: stranger.jwk.n, e: stranger.jwk.e } }, stranger),
      'not.a.token',
    ])
      expect(await statusWith(token)).toBe(401);
  });

  test('need not name its key if the provider has only one', async () => {
    const { provider, statusWith } = await serveWithProvider();
    expect(await statusWith(await provider.sign({}, { kid: undefined }))).toBe(200);
  });

  test.each([
    ['groups', { groups: 'support' }, ['refunds']],
    ['groups', { groups: [7, null, { id: 'platform-team' }, 'support'] }, ['refunds']],
    ['groups', { groups: 'former support' }, []],
    ['groups', { groups: undefined }, []],
    ['realm_access.roles', { groups: ['platform-team'], realm_access: { roles: ['support'] } }, ['refunds']],
    ['realm_access.roles', { realm_access: null }, []],
    ['https://example.com/groups', { 'https://example.com/groups': ['support'] }, ['refunds']],
    [
      'resource_access.skills.example.com.roles',
      { resource_access: { 'skills.example.com': { roles: ['support'] } } },
      ['refunds'],
    ],
    ['https://example.com/app.teams', { 'https://example.com/app': { teams: ['support'] } }, ['refunds']],
    ['constructor.name', {}, []],
    ['scope', { scope: 'openid support' }, ['refunds']],
  ])('has its groups read from %s in %j', async (groupsClaim, claims, seen) => {
    const { provider, names } = await serveWithProvider({ groupsClaim });
    expect(await names('', bearer(await provider.sign(claims)))).toEqual(seen);
  });
});

describe('when the provider rotates its keys', () => {
  test('the new key works at once, and the withdrawn one stops working', async () => {
    const { provider, statusWith } = await serveWithProvider();
    const next = await makeSigningKey();
    const [old, fresh] = [await provider.issue(), await provider.sign({}, {}, next)];
    expect(await statusWith(old)).toBe(200);
    provider.publish(next);
    expect(await statusWith(fresh)).toBe(200);
    expect(await statusWith(await provider.issue())).toBe(200);
    expect(await statusWith(old)).toBe(401);
  });

  test('a withdrawn key stops working after ten minutes, even if no new token arrives', async () => {
    const { provider, statusWith } = await serveWithProvider();
    const old = await provider.issue();
    expect(await statusWith(old)).toBe(200);
    provider.publish(await makeSigningKey());
    skipMinutes(11);
    expect(await statusWith(old)).toBe(401);
  });
});

describe('when the provider is down', () => {
  test('tokens get 503, keys and readiness are unaffected, and tokens work once it is back', async () => {
    const { provider, get, ask, statusWith, logs } = await serveWithProvider();
    const token = await provider.issue();
    provider.isDown = true;

    const answer = await ask(token);
    expect([answer.status, answer.json.code, answer.headers['retry-after']]).toEqual([503, 'unavailable', '1']);
    expect((await lineOf(logs, answer)).error).toMatch(/openid-configuration.*(closed|ECONNRESET)/);
    expect((await get('/skills/refunds', SUPPORT)).status).toBe(200);
    expect((await get('/readyz')).status).toBe(200);
    expect(await statusWith('a-wrong-key')).toBe(401);

    provider.isDown = false;
    await expect.poll(() => statusWith(token)).toBe(200);
  });

  test('a token with a known key still works, and one with an unknown key gets 503', async () => {
    const { provider, statusWith } = await serveWithProvider();
    const [known, unknown] = [await provider.issue(), await provider.sign({}, {}, await makeSigningKey())];
    expect(await statusWith(known)).toBe(200);
    provider.isDown = true;
    expect(await statusWith(unknown)).toBe(503);
    expect(await statusWith(known)).toBe(200);
    skipMinutes(11);
    expect(await statusWith(known)).toBe(503);
  });

  test('it is asked once a second, however many tokens arrive', async () => {
    const { provider, statusWith } = await serveWithProvider();
    const token = await provider.sign();
    await statusWith(token);
    skipMinutes(11);
    provider.isDown = true;
    provider.requests.length = 0;

    const started = performance.now();
    for (let count = 0; count < 30; count++) expect(await statusWith(token)).toBe(503);
    expect(provider.requests.length).toBeLessThanOrEqual(Math.ceil((performance.now() - started) / 1000) + 1);
  });
});

test('tokens with unknown keys share one fetch', async () => {
  const { provider, statusWith } = await serveWithProvider();
  const tokens = await Promise.all(Array.from({ length: 30 }, (_, kid) => provider.sign({}, { kid: `key-${kid}` })));
  const started = performance.now();
  expect(await Promise.all(tokens.map(statusWith))).toEqual(Array(30).fill(401));
  const fetches = provider.requests.filter((path) => path === '/jwks');
  expect(fetches.length).toBeLessThanOrEqual(Math.ceil((performance.now() - started) / 1000) + 1);
});

test('the log says so when the issuer in the config is not what the provider calls itself', async () => {
  const provider = await startProvider();
  const { get, logs } = await serveCompany({ oidc: { ...provider.oidc, issuer: `${provider.issuer}/` } });
  const line = await lineOf(logs, await get('/skills', bearer(await provider.issue())));
  expect(line).toMatchObject({ status: 503, error: expect.stringContaining(`calls itself ${provider.issuer},`) });
});

test('the log says so when the issuer is some other site', async () => {
  const provider = await startProvider();
  const { get, logs } = await serveCompany({ oidc: { ...provider.oidc, issuer: `${provider.issuer}/realms/none` } });
  const line = await lineOf(logs, await get('/skills', bearer(await provider.issue())));
  expect(line).toMatchObject({ status: 503, error: expect.stringMatching(/realms\/none.*answered 404/) });
});
