import { expect, test } from 'vitest';
import { lineOf } from '../access/company.js';
import { skillsNamed } from '../support/files.js';
import { serveFiles } from '../support/service.js';

const serve = (settings = {}) => serveFiles(skillsNamed('tide-table'), settings);

test('a parameter that is unknown is refused, and the nearest is named', async () => {
  const { get, post } = await serve();
  for (const [path, nearest] of [
    ['/skills?query=tide', 'q'],
    ['/skills?colection=desk', 'collection'],
    ['/skills/tide-table?rev=abc', 'revision'],
    ['/skills/tide-table/resources/SKILL.md?version=2', 'revision'],
    ['/skills/tide-table/archive.zip?Source=', 'source'],
    ['/diagnostics?levels=error', 'level'],
  ])
    expect((await get(path)).json, path).toMatchObject({ status: 400, suggestions: [nearest] });
  for (const [field, nearest] of Object.entries({ collections: 'collection', min_confidence: 'minConfidence' }))
    expect((await post('/search', { q: 'tide', [field]: 1 })).json).toMatchObject({
      status: 400,
      suggestions: [nearest],
    });
  for (const path of ['/skills?page=2', '/collections?limit=1', '/skills/tide-table/versions?limit=1'])
    expect((await get(path)).status, path).toBe(400);
});

test('a parameter that is misplaced or empty is refused, and null in a body is a value left out', async () => {
  const { get, post } = await serve();
  expect((await post('/search?collection=x', { q: 'tide' })).json.detail).toMatch(
    /^collection: belongs in the JSON body/,
  );
  for (const query of ['q=tide&budget=', 'q=', 'q=tide&minConfidence', 'cursor='])
    expect((await get(`/skills?${query}`)).json.detail, query).toContain('is empty');
  const nulls = { collection: null, budget: null, context: null };
  expect((await post('/search', { q: 'tide-table', ...nulls })).json.skills).toHaveLength(1);
  expect((await post('/search', { q: null })).json.detail).toMatch(/^q: /);
});

test('a list over its limit is refused in one sentence', async () => {
  const { json } = await (await serve()).post('/search', { q: 'tide', context: Array(500_000).fill(1) });
  expect(json).toMatchObject({ status: 400, detail: expect.stringMatching(/^context: .*at most 10000 \w+$/) });
});

test('cache-busters and trackers are ignored, and a trailing slash is no fault', async () => {
  const { get } = await serve();
  for (const path of [
    '/skills?_=1&utm_source=',
    '/healthz?probe=1',
    '/skills/',
    '/skills/?limit=1',
    '/skills/tide-table/',
    '/skills/tide-table/versions/',
    '/healthz/',
  ])
    expect((await get(path)).status, path).toBe(200);
});

test.each(['Tide-Table', 'tide_table', 'Tide%20Table', 'tide-tabel'])('%s suggests the real name', async (name) => {
  expect((await (await serve()).get(`/skills/${name}`)).json.suggestions).toEqual(['tide-table']);
});

test('the text of a search is logged only for a miss, and only on request', async () => {
  const queryOf = async ({ get, logs }, q: string) => (await lineOf(logs, await get(`/skills?q=${q}`))).query;
  const [quiet, telling] = [await serve(), await serve({ logMissedQueries: true })];
  expect(await queryOf(quiet, 'zebra')).toBeUndefined();
  expect(await queryOf(telling, 'zebra')).toBe('zebra');
  expect(await queryOf(telling, 'tide-table')).toBeUndefined();
});

test('the id of a traceparent is logged, and a malformed one is not', async () => {
  const { get, logs } = await serve();
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const lineFor = async (traceparent: string) => lineOf(logs, await get('/skills', { traceparent }));
  expect(await lineFor(`00-${traceId}-00f067aa0ba902b7-01`)).toMatchObject({ traceId });
  expect(await lineFor(`00-${traceId}-nonsense`)).not.toHaveProperty('traceId');
});
