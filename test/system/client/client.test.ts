import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { CatalogError, createClient } from '../../../src/client/index.js';
import { serveCompany } from '../../access/company.js';
import { sha256, skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { serveFiles, startService } from '../../support/service.js';
import { serveKind } from '../../support/sources.js';
import { proxyTo } from '../../client/proxy.js';

const LARGE = Buffer.alloc(5 * 2 ** 20, 'large');
const FILES = { ...skillsNamed('one', 'two'), 'one/C# 100%.md': 'Small', 'one/large.txt': LARGE };

async function behindProxy(meddle, options = {}) {
  const { url, seen } = await proxyTo((await serveFiles(FILES)).url, meddle);
  return { seen, client: createClient({ baseUrl: url, ...options }) };
}

describe('the client', () => {
  it('gives what the catalog itself gives', async () => {
    const { url, catalog } = await serveFiles(FILES);
    const [client, reader] = [createClient({ baseUrl: `${url}/` }), catalog.reader()];
    const options = { source: 'local', include: 'frontmatter' };
    expect(await client.discover(options)).toEqual(await reader.discover(options));
    expect(await client.search('work', { limit: 1 })).toEqual(await reader.search('work', { limit: 1 }));
    expect(await client.activate('one')).toEqual(await reader.activate('one'));
    for (const path of ['C# 100%.md', 'large.txt']) {
      const [remote, local] = [await client.readResource('one', path), await reader.readResource('one', path)];
      expect({ ...remote, stream: sha256(await buffer(remote.stream)) }).toEqual({
        ...local,
        stream: sha256(await buffer(local.stream)),
      });
    }
  });

  it('follows every page at its own address, whatever the server calls itself', async () => {
    const names = Array.from({ length: 1001 }, (_, index) => `skill-${index}`).sort();
    const service = await serveFiles(skillsNamed(...names), { baseUrl: 'https://catalog.invalid/prefix' });
    const client = createClient({ baseUrl: service.url });
    expect((await client.discover()).map(({ name }) => name)).toEqual(names);
    expect((await client.menu()).match(/<skill>/g)).toHaveLength(names.length);
  });

  it('tells a search which sources are missing', async () => {
    const sources = [
      { id: 'team', dir: tempFolder(skillsNamed('one')) },
      { id: 'late', dir: `${tempFolder()}/missing`, optional: true },
    ];
    const [client, told] = [createClient({ baseUrl: (await startService({ sources })).url }), []];
    await client.search('work', { onMissingSources: (ids) => told.push(ids) });
    expect(told).toEqual([['late']]);
  });

  it('fails with the catalog’s codes and suggestions', async () => {
    const client = createClient({ baseUrl: (await serveFiles(FILES)).url });
    const error = await client.activate('onee').catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CatalogError);
    expect(error).toMatchObject({ code: 'skill_not_found', suggestions: ['one'] });
    await expect(client.activate('../sources')).rejects.toMatchObject({ code: 'invalid_request' });
    await expect(client.readResource('one', '../../two/resources/SKILL.md')).rejects.toMatchObject({
      code: 'invalid_path',
    });
    expect(() => createClient({ baseUrl: 'localhost:8080' })).toThrow(/baseUrl: must be an http/);
  });

  it('sends a token, asks a function for it each time, and never quotes it', async () => {
    const { url: baseUrl } = await serveCompany();
    const tokens = ['support-agent-key\n', 'operator-key'];
    const client = createClient({ baseUrl, token: async () => tokens.shift() });
    expect([(await client.discover()).length, (await client.discover()).length]).toEqual([1, 4]);
    await expect(client.discover()).rejects.toMatchObject({ code: 'unauthorized' });
    await expect(createClient({ baseUrl, token: 'top\nsecret' }).discover()).rejects.toThrow(/^token: [\w ]+ASCII$/);
  });

  it('revalidates what it has, and sees a change at once', async () => {
    const service = await serveKind('folder', { team: FILES });
    const client = createClient({ baseUrl: service.url });
    const read = async () => text((await client.readResource('one', 'C# 100%.md')).stream);
    const all = async () => [await client.discover(), await client.activate('one'), await read()];
    expect(await all()).toEqual(await all());
    await expect.poll(() => service.logs.filter(({ status }) => status === 304)).toHaveLength(3);
    await service.change('team', { 'one/C# 100%.md': 'Changed' });
    expect(await read()).toBe('Changed');
  });

  it('gives an unchanged file the revision that its skill has now', async () => {
    const service = await serveKind('folder', { team: FILES });
    const client = createClient({ baseUrl: service.url });
    const before = await client.readResource('one', 'C# 100%.md');
    await service.change('team', { 'one/SKILL.md': skillText('one', { body: 'Other steps' }) });
    const after = await client.readResource('one', 'C# 100%.md');
    await expect.poll(() => service.logs.filter(({ status }) => status === 304)).toHaveLength(1);
    expect(after.revision).not.toBe(before.revision);
    expect(after.revision).toBe((await client.activate('one')).revision);
  });

  it('keeps every call within a collection, and lists the collections', async () => {
    const service = await serveFiles(FILES, { collections: [{ id: 'few', skills: ['local/two'] }] });
    const [client, collection] = [createClient({ baseUrl: service.url }), 'few'];
    expect(await client.collections()).toMatchObject([{ id: 'few', skills: 1 }]);
    expect(await client.discover({ collection })).toMatchObject([{ name: 'two' }]);
    expect(await client.search('work', { collection })).toMatchObject([{ name: 'two' }]);
    expect(await client.menu({ collection })).toBe((await service.get('/skills?collection=few&format=prompt')).text);
    for (const call of [
      () => client.activate('one', { collection }),
      () => client.readResource('one', 'SKILL.md', { collection }),
      () => client.download('one', tempFolder(), { collection }),
    ])
      await expect(call()).rejects.toMatchObject({ code: 'skill_not_found' });
  });

  it('gives a menu of all skills, or the server’s for a query', async () => {
    const service = await serveFiles({
      ...FILES,
      'manual/SKILL.md': skillText('manual', { extra: 'disable-model-invocation: true' }),
    });
    const { url, seen } = await proxyTo(service.url);
    const client = createClient({ baseUrl: url });
    expect(await client.menu()).toBe((await service.get('/skills?format=prompt')).text);
    expect(await client.menu()).not.toContain('manual');

    const search = { budget: 80, minConfidence: 0.001, context: ['earlier', 'turns'] };
    const menu = await client.menu({ query: 'work of one', ...search });
    expect(JSON.parse(seen.at(-1).body)).toEqual({ q: 'work of one', format: 'prompt', ...search });
    expect(menu).toMatch(/^<available_skills>\n<skill>\n<name>\none\n/);
    expect(await client.menu({ query: 'zebra' })).toBe('');
    expect(await client.menu({ budget: 500 })).toBe((await service.get('/skills?format=prompt&budget=500')).text);
    await expect(client.menu({ budget: 1 })).rejects.toMatchObject({ code: 'invalid_request' });
    await expect(client.menu({ limit: 5 })).rejects.toThrow('limit: needs query');
  });

  it('sends the caller’s headers through the caller’s fetch, and the service logs the trace', async () => {
    const { url: baseUrl, logs } = await serveFiles(FILES);
    const [traceId, asked] = ['4bf92f3577b34da6a3ce929d0e0e4736', []];
    const client = createClient({
      baseUrl,
      fetch: (url, init) => (asked.push(url), fetch(url, init)),
      headers: () => ({ traceparent: `00-${traceId}-00f067aa0ba902b7-01`, 'X-Request-Id': 'any', baggage: undefined }),
    });
    await client.activate('one', { headers: new Headers({ 'x-request-id': 'turn-7' }) });
    expect(asked).toEqual([`${baseUrl}/skills/one`]);
    await expect.poll(() => logs.at(-1)).toMatchObject({ requestId: 'turn-7', traceId });
    await expect(client.discover({ headers: { cookie: 'top\nsecret' } })).rejects.toThrow(/^headers.cookie: [\w ]+$/);
  });
});

describe('on a bad connection, the client', () => {
  const refusing = (status, times, retryAfter) => (response, count) =>
    count <= times && response.writeHead(status, retryAfter ? { 'retry-after': retryAfter() } : {}).end('Busy');

  it.each([
    [429, () => '1'],
    [503, () => new Date(Date.now() + 2500).toUTCString()],
  ])('waits as long as a %i asks, and tries again', async (status, retryAfter) => {
    const { client, seen } = await behindProxy(refusing(status, 1, retryAfter));
    expect(await client.search('one')).toHaveLength(1);
    expect(seen[1].at - seen[0].at).toBeGreaterThan(950);
  });

  it.each([
    ['after its retries', refusing(503, 9, () => '0'), 'unavailable', 3],
    ['when asked to wait for an hour', refusing(429, 9, () => '3600'), 'rate_limited', 1],
    ['after retrying a 502', refusing(502, 9), 'unavailable', 3],
    ['after retrying a 504', refusing(504, 9), 'unavailable', 3],
    ['on any other status', refusing(500, 9), 'internal', 1],
    ['on an answer that is no catalog’s', refusing(200, 9), 'internal', 1],
    ['on connections that keep breaking', (response) => response.destroy(), 'unavailable', 3],
  ])('gives up %s', async (_, meddle, code, tries) => {
    const { client, seen } = await behindProxy(meddle, { retries: 2 });
    await expect(client.discover()).rejects.toMatchObject({ name: 'CatalogError', code });
    expect(seen).toHaveLength(tries);
  });

  it('times out before an answer, and within one', async () => {
    const stalling = (response, _count, { headers }) => (response.writeHead(200, headers).write('{'), true);
    for (const meddle of [() => true, stalling]) {
      const { client } = await behindProxy(meddle, { timeoutMs: 500 });
      await expect(client.activate('one')).rejects.toThrow('timed out');
      await expect(client.readResource('one', 'large.txt').then(({ stream }) => buffer(stream))).rejects.toThrow(
        'timed out',
      );
    }
  });

  it('stops at a signal, while waiting for an answer or to retry', async () => {
    for (const meddle of [() => true, refusing(429, 9, () => '60')]) {
      const { client, seen } = await behindProxy(meddle, { timeoutMs: 600_000 });
      const stop = new AbortController();
      const outcome = client.discover({ signal: stop.signal }).catch((thrown) => thrown);
      await expect.poll(() => seen).toHaveLength(1);
      stop.abort();
      expect(await outcome).toBe(stop.signal.reason);
    }
  });

  const corruptingOnce = (_response, count, { bytes }) => void (count === 1 && bytes[0]++);

  it('hands out nothing of a small file that fails its digest, and does not keep it', async () => {
    const { client } = await behindProxy(corruptingOnce);
    await expect(client.readResource('one', 'C# 100%.md')).rejects.toThrow('digest');
    expect(await text((await client.readResource('one', 'C# 100%.md')).stream)).toBe('Small');
  });

  it('fails the stream of a large one before its end', async () => {
    const { stream } = await (await behindProxy(corruptingOnce)).client.readResource('one', 'large.txt');
    let received = 0;
    const [error] = await once(
      stream.on('data', ({ length }) => (received += length)),
      'error',
    );
    expect(error).toMatchObject({ name: 'CatalogError', message: expect.stringContaining('digest') });
    expect(received).toBeLessThan(LARGE.length);
  });

  it('refuses a file that comes with no digest to check', async () => {
    const { client } = await behindProxy((_response, _count, { headers }) => void delete headers.etag);
    await expect(client.readResource('one', 'large.txt')).rejects.toThrow('without its digest');
  });
});
