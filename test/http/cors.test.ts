import { describe, expect, test } from 'vitest';
import { skillsNamed } from '../support/files.js';
import { send, serveFiles } from '../support/service.js';
import { OPERATOR, serveCompany, SUPPORT } from '../access/company.js';
import { callTool } from '../access/mcp.js';

const PORTAL = 'https://portal.example.com';
const SKILL_PATHS = [
  '/skills',
  '/skills?q=refunds',
  '/skills/refunds',
  '/skills/refunds/versions',
  '/skills/refunds/archive.zip',
  '/skills/refunds/resources/SKILL.md',
  '/.well-known/agent-skills/index.json',
  '/.well-known/skills/refunds/SKILL.md',
  '/ui',
];

describe('CORS', () => {
  const preflight = (url: string, origin: string) =>
    send(url, '/search', {
      method: 'OPTIONS',
      headers: {
        origin,
        'access-control-request-method': 'POST',
        'access-control-request-headers': 'authorization,content-type',
      },
    });

  test('answers a listed origin’s preflight without a credential', async () => {
    const { url } = await serveCompany({}, { corsOrigins: [`${PORTAL}/`] });
    const { status, headers } = await preflight(url, PORTAL);
    expect(status).toBe(204);
    expect(headers).toMatchObject({
      'access-control-allow-origin': PORTAL,
      'access-control-allow-headers': 'authorization,content-type',
      'access-control-allow-methods': expect.stringContaining('POST'),
    });
    expect(headers).not.toHaveProperty('access-control-allow-credentials');
  });

  test('lets a listed origin read answers, errors and their headers', async () => {
    const { get } = await serveCompany({}, { corsOrigins: [PORTAL] });
    const answers = await Promise.all(SKILL_PATHS.map((path) => get(path, { ...SUPPORT, origin: PORTAL })));
    for (const { headers } of [...answers, await get('/skills', { origin: PORTAL })]) {
      expect(headers['access-control-allow-origin']).toBe(PORTAL);
      expect(headers['access-control-expose-headers']).toMatch(/ETag.*Skill-Revision.*WWW-Authenticate/);
      expect(headers.vary).toContain('Origin');
    }
  });

  test('lets no other origin read, even straight after a listed one', async () => {
    const { url, get } = await serveCompany({}, { corsOrigins: [PORTAL] });
    await get('/skills', { ...SUPPORT, origin: PORTAL });
    for (const origin of [`${PORTAL}.example.net`, 'http://portal.example.com', 'null']) {
      expect((await get('/skills', { ...SUPPORT, origin })).headers).not.toHaveProperty('access-control-allow-origin');
      expect((await preflight(url, origin)).headers).not.toHaveProperty('access-control-allow-origin');
    }
  });

  test('follows a reload', async () => {
    const { url, get, reload } = await serveCompany();
    const allowed = async () => [
      (await get('/skills', { ...SUPPORT, origin: PORTAL })).headers['access-control-allow-origin'],
      (await preflight(url, PORTAL)).status,
    ];
    expect(await allowed()).toEqual([undefined, 401]);
    await reload({}, { corsOrigins: [PORTAL] });
    expect(await allowed()).toEqual([PORTAL, 204]);
    await reload();
    expect(await allowed()).toEqual([undefined, 401]);
  });

  test('is off unless set, and open to all with *', async () => {
    const allowedWith = async (settings) =>
      (await (await serveFiles({}, settings)).get('/skills', { origin: PORTAL })).headers[
        'access-control-allow-origin'
      ];
    expect(await allowedWith({})).toBeUndefined();
    expect(await allowedWith({ corsOrigins: ['*'] })).toBe('*');
  });
});

describe('security headers', () => {
  test('no answer may be sniffed for a type', async () => {
    const { get, post } = await serveCompany();
    const answers = await Promise.all([
      ...[...SKILL_PATHS, '/', '/docs', '/metrics', '/no-such-route', '/%zz'].map((path) => get(path, OPERATOR)),
      get('/skills'),
      callTool({ post }, 'search_skills', { query: 'refunds' }, SUPPORT),
      get('/skills', { cookie: 'x'.repeat(20_000) }),
    ]);
    for (const { status, headers } of answers) expect(headers['x-content-type-options'], `${status}`).toBe('nosniff');
  });

  test('a skill’s own page is sandboxed and loads nothing, and the service’s pages cannot be framed', async () => {
    const { get } = await serveFiles({ ...skillsNamed('refunds'), 'refunds/form.html': '<script>1</script>' });
    expect((await get('/skills/refunds/resources/form.html')).headers['content-security-policy']).toBe(
      "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:",
    );
    for (const path of ['/docs', '/ui', '/ui/skills/none'])
      expect((await get(path)).headers['content-security-policy'], path).toContain("frame-ancestors 'none'");
  });

  test('with access, no shared cache may keep an answer', async () => {
    const { get } = await serveCompany();
    const pin = `?revision=${(await get('/skills/refunds', SUPPORT)).json.revision}`;
    for (const path of [...SKILL_PATHS, `/skills/refunds/archive.zip${pin}`, '/diagnostics']) {
      const { headers } = await get(path, SUPPORT);
      const again = await get(path, { ...SUPPORT, 'if-none-match': headers.etag });
      expect(again.status).toBe(304);
      for (const each of [headers, again.headers]) {
        expect(each['cache-control'], path).toMatch(/^private, /);
        expect(each.vary, path).toContain('Authorization');
      }
    }
  });
});

describe('baseUrl', () => {
  const baseUrl = 'https://tools.example.com/catalog';
  const files = { ...skillsNamed('refunds', 'returns'), 'refunds/a.md': 'A', 'x/SKILL.md': '', 'y/SKILL.md': '' };

  test('prefixes every URL that is handed out', async () => {
    const { get } = await serveFiles(files, { baseUrl: `${baseUrl}/` });
    const list = await get('/skills?limit=1');
    const urls = [
      list.json.next,
      list.json.skills[0].url,
      list.headers.link.slice(1),
      (await get('/skills?q=refunds')).json.skills[0].url,
      /<location>\s*(\S+)/.exec((await get('/skills?format=prompt')).text)![1],
      (await get('/skills/refunds')).json.resources[0].url,
      /[^\s"(]*archive\.zip/.exec((await get('/skills/refunds?format=prompt')).text)![0],
      (await get('/.well-known/agent-skills/index.json')).json.skills[0].url,
      (await get('/diagnostics?limit=1')).json.next,
      (await get('/', { accept: 'text/html' })).headers.location,
      ...Object.values((await get('/')).json.links),
    ];
    for (const url of urls) expect(url).toMatch(/^https:\/\/tools\.example\.com\/catalog\/\w/);
    expect((await get('/openapi.json')).json.servers).toMatchObject([{ url: baseUrl }]);
    expect((await get('/docs')).text).toContain('"/catalog/docs/static/');
  });

  test('is never guessed from a proxy’s headers', async () => {
    const { get } = await serveFiles(files);
    const { json } = await get('/skills', { 'x-forwarded-host': 'other.example.com', 'x-forwarded-prefix': '/other' });
    expect(json.skills[0].url).toBe('/skills/refunds');
  });
});
