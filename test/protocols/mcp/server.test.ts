import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { isResourcePath } from '../../../src/contract/names.js';
import { addressOf, uriOf } from '../../../src/protocols/mcp/uris.js';
import { DiskFile } from '../../../src/sources/folder/disk-file.js';
import { lineOf } from '../../access/company.js';
import { sha256, skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { send, serveFiles, startService } from '../../support/service.js';
import { serveKind } from '../../support/sources.js';
import { AWKWARD, CARRIED, PICTURE } from '../awkward-skills.js';
import { mcpOf } from '../mcp-calls.js';

const GUIDED = { ...skillsNamed('guided'), 'guided/references/guide.md': 'Guide' };

describe('the Skills extension', () => {
  it('lists what it can carry, and points to the tools for the rest', async () => {
    const { call, tool, names } = mcpOf(await serveFiles(AWKWARD));
    expect(await names()).toEqual(CARRIED.mcp);
    expect((await call('resources/list')).result.resources.map(({ name }) => name)).toEqual(CARRIED.mcp);
    const { error } = await call('skills/get', { uri: 'skill://local/versioned/SKILL.md' });
    expect(error).toMatchObject({ code: -32602, message: expect.stringMatching(/metadata.*activate_skill/) });
    expect((await tool('activate_skill', { name: 'versioned' })).result.content[0].text).toContain('Steps of');
  });

  it('sends text only where it keeps every byte', async () => {
    const { call } = mcpOf(await serveFiles(AWKWARD));
    const read = async (path) => (await call('resources/read', { uri: `skill://local/${path}` })).result.contents[0];
    expect((await read('windows/SKILL.md')).text).toBe(AWKWARD['windows/SKILL.md']);
    expect((await read('bundle/references/latin-1.txt')).blob).toBe(btoa('café'));
    expect(await read('bundle/assets/picture.png')).toMatchObject({
      blob: PICTURE.toString('base64'),
      mimeType: 'image/png',
    });
  });

  it('lists the direct children of a folder', async () => {
    const { call } = mcpOf(await serveFiles(AWKWARD));
    const uri = 'skill://local/bundle/references';
    expect((await call('resources/directory/read', { uri })).result.resources).toEqual([
      { uri: `${uri}/a%20guide.md`, name: 'a guide.md', mimeType: 'text/markdown' },
      { uri: `${uri}/deep`, name: 'deep', mimeType: 'inode/directory' },
      { uri: `${uri}/latin-1.txt`, name: 'latin-1.txt', mimeType: 'text/plain' },
    ]);
  });

  it('answers -32602 to whatever is not one of a skill’s files or folders', async () => {
    const { call } = mcpOf(await serveFiles({ ...GUIDED, 'guided/.env': 'secret', 'outside.txt': 'secret' }));
    const paths = ['.env', '../outside.txt', '%2e%2e/outside.txt', '..%2Foutside.txt', '%ff', 'references/', 'nope'];
    const uris = [...paths.map((path) => `skill://local/guided/${path}`), 'skill://other/guided/SKILL.md', 'skill://'];
    for (const method of ['skills/get', 'resources/read', 'resources/directory/read'])
      for (const uri of uris) expect((await call(method, { uri })).error?.code, `${method} ${uri}`).toBe(-32602);
    expect((await call('resources/directory/read', { uri: 'skill://local/guided/SKILL.md' })).error.code).toBe(-32602);
    expect((await call('skills/list', { cursor: 'made-up' })).error.code).toBe(-32602);
  });

  it('serves skill://index.json for the caller’s view, without skills that are kept from models', async () => {
    const manual = skillText('manual', { extra: 'disable-model-invocation: true' });
    const access = { rules: [{ groups: ['anonymous'], allow: ['local/guided', 'local/manual'] }] };
    const { call } = mcpOf(
      await serveFiles({ ...GUIDED, ...skillsNamed('hidden'), 'manual/SKILL.md': manual }, { access }),
    );
    const { result } = await call('resources/read', { uri: 'skill://index.json' });
    expect(result).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
    const url = 'skill://local/guided/SKILL.md';
    const { text } = (await call('resources/read', { uri: url })).result.contents[0];
    expect(JSON.parse(result.contents[0].text).skills).toEqual([
      { name: 'guided', type: 'skill-md', description: expect.any(String), url, digest: `sha256:${sha256(text)}` },
    ]);
    const uri = 'skill://local/guided/none.md';
    expect((await call('resources/read', { uri })).error).toEqual({
      code: -32602,
      message: expect.any(String),
      data: { uri },
    });
  });

  it('refuses its lists while a source is loading', async () => {
    const silent = createServer().listen(0, '127.0.0.1');
    await once(silent, 'listening');
    onTestFinished(() => void silent.close().closeAllConnections());
    const sources = [
      { id: 'local', dir: tempFolder(GUIDED) },
      { id: 'slow', git: `http://127.0.0.1:${silent.address().port}/skills.git`, optional: true },
    ];
    const service = await startService({ sources });
    const { call, tool } = mcpOf(service);
    for (const answer of [
      call('skills/list'),
      call('resources/list'),
      call('resources/read', { uri: 'skill://index.json' }),
    ])
      expect(await answer).toMatchObject({ status: 503, error: { data: { code: 'unavailable' } } });
    expect((await tool('activate_skill', { name: 'guided' })).result.isError).toBeUndefined();
    expect(await mcpOf(service, { path: '/sources/local/mcp' }).names()).toEqual(['guided']);
  });

  it('gives any path a URI that URL parsers leave alone and that leads back to it', () => {
    const paths = fc.string({ unit: fc.oneof(fc.constantFrom(...'../%#? 2e'), fc.string({ unit: 'grapheme' })) });
    fc.assert(
      fc.property(paths.filter(isResourcePath), (path) => {
        const uri = uriOf({ source: 'team', name: 'one' }, path);
        expect(new URL(uri).href).toBe(uri);
        expect(addressOf(uri)).toEqual({ source: 'team', name: 'one', path });
      }),
      RUNS,
    );
  });
});

describe('the endpoint', () => {
  it('keeps to one source under /sources/:id, tools included', async () => {
    const service = await serveKind('folder', {
      first: skillsNamed('alpha', 'shared'),
      second: { 'shared/SKILL.md': skillText('shared', { body: 'Shadowed' }) },
    });
    const { call, tool, names } = mcpOf(service, { path: '/sources/second/mcp' });
    expect(await names()).toEqual(['shared']);
    expect((await tool('activate_skill', { name: 'shared' })).result.content[0].text).toContain('Shadowed');
    expect((await tool('activate_skill', { name: 'alpha', source: 'first' })).result.isError).toBe(true);
    expect((await tool('read_skill_resource', { name: 'shared', path: '../alpha/SKILL.md' })).result.isError).toBe(
      true,
    );
    expect((await call('skills/get', { uri: 'skill://first/alpha/SKILL.md' })).error.code).toBe(-32602);
    const unknown = await mcpOf(service, { path: '/sources/third/mcp' }).call('skills/list');
    expect(unknown).toMatchObject({ status: 404, id: 7, error: { data: { code: 'source_not_found' } } });
  });

  it('takes a page’s request only from an allowed origin', async () => {
    const settings = { corsOrigins: ['https://portal.example.com'], baseUrl: 'https://tools.example.com/catalog' };
    const service = await serveFiles(GUIDED, settings);
    const statusFrom = async (origin) => (await mcpOf(service, { headers: { origin } }).call('tools/list')).status;
    for (const origin of ['https://portal.example.com', 'https://tools.example.com', 'http://localhost:6274'])
      expect(await statusFrom(origin), origin).toBe(200);
    for (const origin of ['http://tools.example.com', 'http://localhost.example.com', 'null', ''])
      expect(await statusFrom(origin), origin).toBe(403);
  });

  it('answers a malformed message in JSON-RPC, and GET with 405', async () => {
    const { url, get } = await serveFiles(GUIDED);
    const post = async (body: string, type = 'application/json') => {
      const { status, json } = await send(url, '/mcp', { method: 'POST', headers: { 'content-type': type }, body });
      return [status, json.error.code];
    };
    const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
    expect(await post('{"jsonrpc"')).toEqual([400, -32700]);
    expect(await post(`[${ping},${ping}]`)).toEqual([400, -32600]);
    expect(await post(ping, 'text/plain')).toEqual([415, -32000]);
    expect(await get('/mcp')).toMatchObject({ status: 405, headers: { allow: 'POST' } });
  });

  it('answers in plain JSON unless the caller names event streams', async () => {
    const { post } = await serveFiles(GUIDED);
    const calls = [
      { method: 'tools/list' },
      { method: 'tools/call', params: { name: 'activate_skill', arguments: { name: 'guided' } } },
    ];
    for (const call of calls) {
      const ask = (accept) => post('/mcp', { jsonrpc: '2.0', id: 1, ...call }, accept && { accept });
      const event = (await ask('application/json, text/event-stream')).text;
      for (const accept of [undefined, '*/*', 'application/json'])
        expect((await ask(accept)).json).toEqual(JSON.parse(event.split('data: ')[1]));
    }
  });

  it('puts the caller’s menu in 2,000 characters of instructions, which no cache keeps', async () => {
    const names = Array.from({ length: 60 }, (_, index) => `open-${index}`);
    const access = { rules: [{ groups: ['anonymous'], allow: ['local/open-*'] }] };
    const service = await serveFiles(skillsNamed('hidden', ...names), { access });
    const { instructions, ttlMs } = (await mcpOf(service).call('server/discover')).result;
    expect(ttlMs).toBe(0);
    expect(instructions.length).toBeLessThanOrEqual(2000);
    expect(instructions.match(/open-\d+/g)).toEqual(names.sort());
    expect(instructions).not.toContain('hidden');
    const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'host', version: '1' } };
    const { json } = await service.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params });
    expect(json.result.instructions).toBe(instructions);
  });

  it('holds no stream open for a subscriber', async () => {
    const notifications = { resourcesListChanged: true, toolsListChanged: true };
    const answer = await mcpOf(await serveFiles(GUIDED)).call('subscriptions/listen', { notifications });
    expect(answer.text).toContain('notifications/subscriptions/acknowledged');
  });

  it('keeps the cause of a fault in the log and out of the answer', async () => {
    const service = await serveFiles(GUIDED);
    const { call, tool } = mcpOf(service);
    const read = vi.spyOn(DiskFile.prototype, 'read').mockRejectedValue(new Error(`EIO: ${service.folder}`));
    const answers = [
      await call('skills/list'),
      await call('resources/read', { uri: 'skill://local/guided/SKILL.md' }),
      await tool('activate_skill', { name: 'guided' }),
    ];
    read.mockRestore();
    expect(answers.map(({ error, result }) => error?.code ?? result.isError)).toEqual([-32603, -32603, true]);
    for (const answer of answers) {
      expect(answer.text).not.toContain(service.folder);
      expect((await lineOf(service.logs, answer)).error).toContain(service.folder);
    }
  });

  it('logs and counts what each call did, without the caller’s own words', async () => {
    const service = await serveFiles(GUIDED);
    const { call, tool } = mcpOf(service);
    const { revision } = await service.catalog.reader().activate('guided');
    const served = { route: '/mcp', skill: 'guided', source: 'local', revision };
    const logged = async (answer) => lineOf(service.logs, await answer);
    const read = (path: string) => logged(tool('read_skill_resource', { name: 'guided', path }));

    expect(await logged(tool('activate_skill', { name: 'guided' }))).toMatchObject({
      ...served,
      tool: 'activate_skill',
    });
    expect(await logged(call('resources/read', { uri: 'skill://local/guided/SKILL.md' }))).toMatchObject(served);
    expect(await read('../references/guide.md#top')).toMatchObject({ ...served, resource: 'references/guide.md' });
    expect(await read('references')).not.toHaveProperty('code');
    expect(await read('nope.md')).toMatchObject({ code: 'resource_not_found' });
    expect(await logged(tool('search_skills', { query: 'xylophone' }))).toMatchObject({ tool: 'search_skills' });
    expect(await logged(tool('xylophone', {}))).toMatchObject({ code: 'invalid_request' });
    expect(await logged(tool('activate_skill', { name: 'xylophone!' }))).toMatchObject({ code: 'invalid_request' });
    expect(JSON.stringify(service.logs)).not.toContain('xylophone');

    const { text } = await service.get('/metrics');
    expect(text).toContain('skill_activations_total{source="local",skill="guided"} 2\n');
    expect(text).toContain('skill_searches_empty_total 1\n');
  });
});
