import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { skillsNamed, tempFolder, writeFiles } from '../support/files.js';
import { send, serveFiles, startService } from '../support/service.js';
import { bearer, keyFor, OPERATOR, serveCompany, SUPPORT } from '../access/company.js';
import { callMcp, callTool } from '../access/mcp.js';

/** Each series, as it is written, with its value. */
async function scrape({ get }, headers = OPERATOR) {
  const { text } = await get('/metrics', headers);
  return Object.fromEntries(
    [...text.matchAll(/^([^#\s].*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]),
  );
}

test('requests, activations, searches and cache hits are counted', async () => {
  const service = await serveCompany();
  const { get, post, url } = service;
  await get('/skills/refunds', SUPPORT);
  await get('/skills/refunds', SUPPORT);
  await send(url, '/skills/refunds', { method: 'HEAD', headers: SUPPORT });
  await get('/skills/refunds/resources/SKILL.md', SUPPORT);
  await get('/skills/rotate-keys', SUPPORT);
  await get('/skills?q=refunds', SUPPORT);
  await post('/search', { q: 'zebra' }, SUPPORT);

  expect((await get('/metrics', OPERATOR)).headers['content-type']).toMatch(/^text\/plain; version=0\.0\.4/);
  expect(await scrape(service)).toMatchObject({
    'http_requests_total{route="/skills/:name",status="200"}': 3,
    'http_requests_total{route="/skills/:name",status="404"}': 1,
    'http_request_duration_seconds_count{route="/skills/:name"}': 4,
    'skill_activations_total{source="support",skill="refunds"}': 2,
    'skill_activations_total{source="platform",skill="rotate-keys"}': 0,
    skill_searches_total: 2,
    skill_searches_empty_total: 1,
    'skill_cache_hits_total{cache="skills"}': expect.toSatisfy((hits) => hits >= 2),
    'skill_cache_misses_total{cache="answers"}': 1,
  });
});

test('use over MCP counts like use over REST, and looking at a page does not', async () => {
  const service = await serveCompany();
  await callTool(service, 'activate_skill', { name: 'refunds' }, SUPPORT);
  await callMcp(service, '/mcp', 'resources/read', { uri: 'skill://support/refunds/SKILL.md' }, SUPPORT);
  await callTool(service, 'search_skills', { query: 'zebra' }, SUPPORT);
  await service.get('/ui/skills/refunds', SUPPORT);
  expect(await scrape(service)).toMatchObject({
    'skill_activations_total{source="support",skill="refunds"}': 2,
    skill_searches_empty_total: 1,
  });
});

test('a newly refused skill and a stale source show', async () => {
  const service = await serveFiles(skillsNamed('refunds', 'returns'));
  const afterSync = async () => (await service.post('/sources/local/sync')) && scrape(service);
  expect(await afterSync()).toMatchObject({
    'skill_source_skills{source="local"}': 2,
    'skill_source_refused_skills{source="local"}': 0,
    'skill_source_state{source="local",state="ok"}': 1,
    'skill_source_age_seconds{source="local"}': expect.toSatisfy((age) => age >= 0 && age < 60),
  });

  writeFiles(service.folder, { 'returns/SKILL.md': 'No frontmatter.' });
  expect(await afterSync()).toMatchObject({
    'skill_source_skills{source="local"}': 1,
    'skill_source_refused_skills{source="local"}': 1,
  });

  rmSync(service.folder, { recursive: true });
  expect(await afterSync()).toMatchObject({
    'skill_source_state{source="local",state="ok"}': 0,
    'skill_source_state{source="local",state="stale"}': 1,
  });
});

test('a server that is not ready still reports the source that holds it up', async () => {
  const sources = [{ id: 'platform', git: `file://${tempFolder()}/missing` }];
  const service = await startService({ sources }, { waitUntilReady: false });
  expect(await scrape(service)).toMatchObject({ 'skill_source_state{source="platform",state="failed"}': 1 });
});

test('no label takes its value from a caller’s text', async () => {
  const service = await serveCompany();
  const callWith = async (text: string) => {
    for (const path of [
      `/${text}`,
      `/%zz${text}`,
      `/docs/${text}`,
      `/skills/${text}`,
      `/skills?q=${text}`,
      `/skills/refunds?source=${text}`,
      `/skills/refunds/resources/${text}`,
      `/ui/skills/${text}`,
    ])
      await service.get(path, { ...OPERATOR, 'x-request-id': text, 'user-agent': text });
    await service.post(`/sources/${text}/sync`, {}, OPERATOR);
    await service.get('/skills', bearer(text));
    await callTool(service, text, {}, OPERATOR);
    await callTool(service, 'activate_skill', { name: text, source: text }, OPERATOR);
    await scrape(service);
    return Object.keys(await scrape(service)).filter((series) => /^(http|skill)_/.test(series));
  };
  const first = await callWith('canary-one');
  expect(await callWith('canary-two')).toEqual(first);
  expect(first.join()).not.toContain('canary');
});

test('an operator is told only of the skills that its rules allow', async () => {
  const service = await serveCompany({
    keys: [keyFor('scraper', 'monitoring')],
    rules: [{ groups: ['monitoring'], allow: ['platform/release-check'], operator: true }],
  });
  const series = await scrape(service, bearer('scraper-key'));
  expect(Object.keys(series).filter((name) => name.includes('skill="'))).toEqual([
    'skill_activations_total{source="platform",skill="release-check"}',
    'skill_downloads_total{source="platform",skill="release-check"}',
  ]);
  expect(series['skill_source_skills{source="platform"}']).toBe(1);
});

test('an archive and an index file count as downloads, and a HEAD or a 304 does not', async () => {
  const service = await serveCompany();
  const { get, url } = service;
  const { headers } = await get('/skills/refunds/archive.zip', SUPPORT);
  await get('/skills/refunds/archive.zip', { ...SUPPORT, 'if-none-match': headers.etag });
  await send(url, '/skills/refunds/archive.zip', { method: 'HEAD', headers: SUPPORT });
  await get('/.well-known/skills/refunds/SKILL.md', SUPPORT);
  await get((await get('/.well-known/agent-skills/index.json', SUPPORT)).json.skills[0].url, SUPPORT);
  expect(await scrape(service)).toMatchObject({
    'skill_downloads_total{source="support",skill="refunds"}': 3,
    'skill_downloads_total{source="platform",skill="rotate-keys"}': 0,
    'skill_activations_total{source="support",skill="refunds"}': 0,
  });
});
