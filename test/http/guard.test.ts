import { expect, test } from 'vitest';
import { send } from '../support/service.js';
import { bearer, OPERATOR, serveCompany } from '../access/company.js';

const OPEN = [
  '/healthz',
  '/readyz',
  '/openapi.json',
  '/docs',
  '/docs/*',
  '/ui/signed-out',
  '/.well-known/oauth-protected-resource',
  '/.well-known/oauth-protected-resource/*',
];
// A webhook wants its source's secret, signing out makes a browser forget the key, and nobody may push.
const ALWAYS_REFUSED = /\/(webhook|sign-out|git-receive-pack)$/;

async function everyRoute() {
  const { url, routes } = await serveCompany({}, { corsOrigins: ['https://portal.example.com'] });
  return routes
    .flatMap((route) => [route.method].flat().map((method) => ({ method, pattern: route.url })))
    .map(({ method, pattern }) => {
      const path = pattern.replace(':id', 'support').replace(/:\w+/g, 'refunds').replace('*', 'SKILL.md');
      return { pattern, status: async (headers = {}) => (await send(url, path, { method, headers })).status };
    });
}

test.each([
  ['no credential', {}],
  ['a bad one', bearer('wrong')],
])('every registered route answers 401 to %s, or is on the short list of open ones', async (_what, headers) => {
  const unguarded = new Set();
  for (const { pattern, status } of await everyRoute()) if ((await status(headers)) !== 401) unguarded.add(pattern);
  expect([...unguarded].sort()).toEqual(OPEN.toSorted());
});

test('no route turns an operator away', async () => {
  for (const { pattern, status } of await everyRoute())
    if (!ALWAYS_REFUSED.test(pattern)) expect([401, 403], pattern).not.toContain(await status(OPERATOR));
});

test('a path that only looks open, or that no route has, is guarded too', async () => {
  const { get } = await serveCompany();
  for (const path of [
    '/healthz/../skills',
    '/healthzz',
    '/docs.json',
    '/skills?/healthz',
    '/%73kills',
    '//skills',
    '/no',
  ])
    expect((await get(path)).status, path).toBe(401);
});

test('the open routes name no skill and no source of this catalog', async () => {
  const { get } = await serveCompany();
  for (const path of ['/healthz', '/readyz', '/openapi.json', '/docs', '/docs/json']) {
    const { status, text } = await get(path);
    expect(status, path).toBe(200);
    expect(text).not.toMatch(/rotate-keys|release-notes/);
  }
});
