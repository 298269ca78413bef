import { expect, onTestFinished, test, vi } from 'vitest';
import { skillsNamed } from '../support/files.js';
import { serveFiles } from '../support/service.js';
import { basic, bearer, lineOf, OPERATOR, PUBLIC_RULE, serveCompany, SUPPORT, TEAM_RULES } from '../access/company.js';
import { startProvider } from '../access/provider.js';

const rateLimit = { perMinute: 2 };

async function serveLimited(access = {}) {
  const service = await serveCompany({ rules: [PUBLIC_RULE, ...TEAM_RULES], ...access }, { rateLimit });
  async function thrice(path: string, headers = {}) {
    const status = async () => (await service.get(path, headers)).status;
    return [await status(), await status(), await status()];
  }
  return { ...service, thrice };
}

test('a caller over the limit gets 429 and when to come back, and is served again a minute later', async () => {
  const { get, thrice, logs } = await serveLimited();
  expect(await thrice('/skills', SUPPORT)).toEqual([200, 200, 429]);

  const answer = await get('/skills/refunds', basic('same-caller:support-agent-key'));
  expect(answer.json.code).toBe('rate_limited');
  expect(Number(answer.headers['retry-after'])).toSatisfy((seconds) => seconds >= 1 && seconds <= 60);
  expect(await lineOf(logs, answer)).toMatchObject({ status: 429, caller: 'support-agent', code: 'rate_limited' });

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect((await get('/skills', SUPPORT)).status).toBe(200);
});

test('each key, each token’s subject and the anonymous have a count of their own', async () => {
  const provider = await startProvider();
  const { get, thrice } = await serveLimited({ oidc: provider.oidc });
  const tokens = [await provider.sign({ sub: 'support-agent' }), await provider.sign({ sub: 'agent-7' })];
  for (const headers of [SUPPORT, OPERATOR, {}, ...tokens.map(bearer)])
    expect(await thrice('/skills', headers)).toEqual([200, 200, 429]);
  expect((await get('/skills', bearer(await provider.sign({ sub: 'agent-7', jti: 'new' })))).status).toBe(429);
});

test('requests for what does not exist count, and probes do not', async () => {
  const { thrice } = await serveLimited();
  expect(await thrice('/no-such-route')).toEqual([404, 404, 429]);
  expect(await thrice('/readyz')).toEqual([200, 200, 200]);
});

test('the installer’s downloads are spared, but not those of a caller with a key', async () => {
  const { get, thrice } = await serveLimited();
  const pin = `?revision=${(await get('/skills/release-check')).json.revision}`;
  expect(await thrice(`/skills/release-check/archive.zip${pin}`)).toEqual([200, 200, 200]);
  expect(await thrice(`/skills/release-check/resources/SKILL.md${pin}`)).toEqual([200, 200, 200]);
  expect(await thrice('/.well-known/skills/index.json')).toEqual([200, 200, 200]);
  expect(await thrice('/.well-known/skills/release-check/SKILL.md')).toEqual([200, 200, 200]);
  expect(await thrice('/skills/release-check/archive.zip')).toEqual([200, 429, 429]);
  expect(await thrice(`/skills/release-check/archive.zip${pin}`, SUPPORT)).toEqual([200, 200, 429]);
});

test('the limit works without access rules, and is off unless set', async () => {
  const statusesWith = async (settings) => {
    const { get } = await serveFiles(skillsNamed('refunds'), settings);
    return (await Promise.all(Array.from({ length: 20 }, () => get('/skills')))).map(({ status }) => status);
  };
  expect((await statusesWith({ rateLimit })).sort()).toEqual([200, 200, ...Array(18).fill(429)]);
  expect(await statusesWith({})).toEqual(Array(20).fill(200));
});

test('a reload turns the limit on, moves it and turns it off, and counts outlast it', async () => {
  const { get, reload } = await serveCompany();
  const status = async () => (await get('/skills', SUPPORT)).status;
  await reload({}, { rateLimit });
  expect([await status(), await status()]).toEqual([200, 200]);
  await reload({}, { rateLimit, deny: [{ name: 'rotate-keys' }] });
  expect(await status()).toBe(429);
  await reload({}, { rateLimit: { perMinute: 4 } });
  expect([await status(), await status()]).toEqual([200, 429]);
  await reload();
  expect(await status()).toBe(200);
});
