import { connect } from 'node:net';
import { text as readAll } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { skillsNamed } from '../support/files.js';
import { send, serveFiles } from '../support/service.js';

const serve = () => serveFiles(skillsNamed('a'));

test.each([
  ['limit=0', 'limit'],
  ['limit=1001', 'limit'],
  ['limit=1.5', 'limit'],
  ['limit=1&limit=2', 'limit'],
  ['cursor=made-up', 'cursor'],
  ['format=xml', 'format'],
  ['include=instructions', 'include'],
  ['source=Not_An_Id', 'source'],
  ['budget=100', 'budget'],
  [`q=${'x'.repeat(1001)}`, 'q'],
])('a bad parameter is named (case %#)', async (query, parameter) => {
  const { json, headers } = await (await serve()).get(`/skills?${query}`);
  expect(headers).toMatchObject({ 'content-type': 'application/problem+json', 'cache-control': 'no-store' });
  expect(json).toEqual({
    type: 'about:blank',
    title: 'Bad Request',
    status: 400,
    detail: expect.stringMatching(`^${parameter}: `),
    code: 'invalid_request',
    requestId: headers['x-request-id'],
  });
});

test('no method can write a skill', async () => {
  const { url } = await serve();
  for (const method of ['POST', 'PUT', 'PATCH', 'DELETE']) {
    for (const path of ['/skills', '/skills/a', '/skills/a/resources/SKILL.md'])
      expect(await send(url, path, { method })).toMatchObject({ status: 405, headers: { allow: 'GET, HEAD' } });
  }
  expect((await send(url, '/nowhere')).json.code).toBe('not_found');
});

test('a query holds 1,000 characters in a URL and 32,000 in a body', async () => {
  const { get, post } = await serve();
  expect((await get(`/skills?q=${encodeURIComponent('😀'.repeat(1000))}`)).status).toBe(200);
  expect((await post('/search', { q: '字'.repeat(32_000) })).status).toBe(200);
  expect((await post('/search', { q: '字'.repeat(32_001) })).json.code).toBe('invalid_request');
});

test('a body holds 1 MiB, and must be JSON', async () => {
  const { url } = await serve();
  const search = (body) => send(url, '/search', { method: 'POST', body });
  expect((await search('{"q":"a"}'.padEnd(2 ** 20))).status).toBe(200);
  const tooLarge = await send(url, '/search', { method: 'POST', headers: { 'content-length': 2 ** 20 + 1 } });
  expect(tooLarge.json).toMatchObject({ status: 413, code: 'too_large' });
  for (const body of ['', '{"q":', '[]', '{"__proto__":{"q":"a"}}'])
    expect((await search(body)).json.code).toBe('invalid_request');
});

test('headers hold 16 KiB, and what is not HTTP gets a problem too', async () => {
  const { get, url } = await serve();
  expect((await get('/skills', { 'x-filler': 'x'.repeat(16_000) })).status).toBe(200);
  expect((await get('/skills', { 'x-filler': 'x'.repeat(16_400) })).json).toMatchObject({
    status: 431,
    code: 'too_large',
  });
  for (const request of ['NOT HTTP', 'GET /skills HTTP/1.1\r\nConnection: close']) {
    const socket = connect(Number(new URL(url).port), '127.0.0.1');
    socket.write(`${request}\r\n\r\n`);
    expect(await readAll(socket)).toMatch(/^HTTP\/1.1 400 .*"code":"invalid_request"/s);
  }
});
