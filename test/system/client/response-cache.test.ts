import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createClient } from '../../../src/client/index.js';
import { serveCompany } from '../../access/company.js';
import { skillsNamed } from '../../support/files.js';
import { serveFiles } from '../../support/service.js';
import { answering, hanging, proxyTo } from '../../client/proxy.js';

const HOUR = 3_600_000;
const UNAVAILABLE = { name: 'CatalogError', code: 'unavailable' };

async function setUp(options = {}) {
  const service = await serveFiles({ ...skillsNamed('one', 'two'), 'one/notes.md': 'Notes' });
  const proxy = await proxyTo(service.url);
  return { service, proxy, client: createClient({ baseUrl: proxy.url, ...options }) };
}

describe('a deadline', () => {
  const never = () => new Promise(() => undefined);
  const dripping = (response) => {
    const drip = setInterval(() => response.write(' '), 10);
    return response.writeHead(200).once('close', () => clearInterval(drip));
  };

  it.each([
    ['a server that hangs', hanging, {}],
    ['an answer that drips', dripping, {}],
    ['a fetch that heeds no signal', undefined, { fetch: never }],
    ['a token that never comes', undefined, { token: never }],
  ])('ends a call held up by %s', async (_, meddle, options) => {
    const { client, proxy } = await setUp({ deadlineMs: 300, timeoutMs: HOUR, ...options });
    proxy.meddle = meddle;
    await expect(client.discover()).rejects.toMatchObject({
      ...UNAVAILABLE,
      message: expect.stringContaining('deadline of 300 ms'),
    });
  });

  it('covers the retries, and begins no wait that would pass it', async () => {
    const { client, proxy } = await setUp({ deadlineMs: 20_000, retries: 1000 });
    proxy.meddle = answering(503, { 'retry-after': '30' });
    await expect(client.discover()).rejects.toMatchObject(UNAVAILABLE);
    expect(proxy.seen).toHaveLength(1);

    proxy.meddle = answering(503, { 'retry-after': '0' });
    const hasty = createClient({ baseUrl: proxy.url, deadlineMs: 300, retries: 1_000_000 });
    await expect(hasty.discover()).rejects.toMatchObject(UNAVAILABLE);
  });
});

describe('with staleIfErrorMs, the client', () => {
  it.each([
    ['breaks connections', (response) => response.destroy(), {}],
    ['answers 500', answering(500), {}],
    ['asks for a long wait', answering(503, { 'retry-after': '59' }), {}],
    ['stays silent', hanging, { timeoutMs: 1500 }],
    ['hangs past the deadline', hanging, { deadlineMs: 1500 }],
  ])('uses what it holds, and says so, when the service %s', async (_, meddle, options) => {
    const onStale = vi.fn();
    const { service, client, proxy } = await setUp({ staleIfErrorMs: HOUR, onStale, ...options });
    await service.get('/skills?q=warm');
    const all = () =>
      Promise.all([
        client.discover(),
        client.search('one'),
        client.menu({ query: 'two' }),
        client.activate('one'),
        client.readResource('one', 'notes.md').then(({ stream }) => text(stream)),
      ]);
    const fresh = await all();
    expect(onStale).not.toHaveBeenCalled();
    proxy.meddle = meddle;
    expect(await all()).toEqual(fresh);
    expect(onStale).toHaveBeenCalledTimes(5);
  });

  it('tells the call that it happened to, and fails one that it holds nothing for', async () => {
    const { client, proxy } = await setUp({ staleIfErrorMs: HOUR, retries: 0 });
    await Promise.all([client.activate('one'), client.search('one')]);
    proxy.meddle = answering(502);
    const onStale = vi.fn();
    await client.activate('one', { onStale });
    expect(onStale.mock.calls).toMatchObject([[{ url: `${proxy.url}/skills/one`, error: UNAVAILABLE }]]);
    await expect(client.activate('two')).rejects.toMatchObject(UNAVAILABLE);
    await expect(client.search('two')).rejects.toMatchObject(UNAVAILABLE);
  });

  it('counts an answer’s age from its last confirmation', async () => {
    const { client, proxy } = await setUp({ staleIfErrorMs: HOUR, retries: 0 });
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const later = () => vi.setSystemTime(Date.now() + 0.6 * HOUR);
    await client.activate('one');
    later();
    await client.activate('one');
    proxy.meddle = answering(502);
    later();
    expect(await client.activate('one')).toMatchObject({ name: 'one' });
    later();
    await expect(client.activate('one')).rejects.toMatchObject(UNAVAILABLE);
  });

  it.each([401, 403, 404, 410])('never hides a %i, then or in a later outage', async (status) => {
    const { client, proxy } = await setUp({ staleIfErrorMs: HOUR, retries: 0 });
    const { revision } = await client.activate('one');
    await client.readResource('one', 'notes.md', { revision });
    proxy.meddle = answering(status);
    await expect(client.activate('one')).rejects.toThrow(String(status));
    proxy.meddle = answering(503);
    await expect(client.activate('one')).rejects.toMatchObject(UNAVAILABLE);
    await expect(client.readResource('one', 'notes.md', { revision })).rejects.toMatchObject(UNAVAILABLE);
  });

  it('keeps a skill through a mistyped path, and one skill through another’s 404', async () => {
    const { client, proxy } = await setUp({ staleIfErrorMs: HOUR, retries: 0 });
    await client.activate('one');
    await expect(client.readResource('one', 'nots.md')).rejects.toMatchObject({ code: 'resource_not_found' });
    await expect(client.activate('three')).rejects.toMatchObject({ code: 'skill_not_found' });
    proxy.meddle = answering(503);
    expect(await client.activate('one')).toMatchObject({ name: 'one' });
  });

  it('never gives one caller’s answer to another', async () => {
    const proxy = await proxyTo((await serveCompany()).url);
    let token = 'operator-key';
    const client = createClient({ baseUrl: proxy.url, token: () => token, staleIfErrorMs: HOUR, retries: 0 });
    await client.discover();
    proxy.meddle = answering(503);
    expect(await client.discover()).toHaveLength(4);
    token = 'guest-key';
    await expect(client.discover()).rejects.toMatchObject(UNAVAILABLE);
  });
});

it('uses no held answer in an outage by default', async () => {
  const { client, proxy } = await setUp({ retries: 0 });
  await client.activate('one');
  proxy.meddle = answering(503);
  await expect(client.activate('one')).rejects.toMatchObject(UNAVAILABLE);
});
