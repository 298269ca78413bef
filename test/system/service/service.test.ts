import { rmSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { bearer, keyFor, SUPPORT } from '../../access/company.js';
import { callMcp } from '../../access/mcp.js';
import { skillsNamed, tempFolder } from '../../support/files.js';
import { makeRepository, serveRepository } from '../../support/git.js';
import { beginDownload, startService } from '../../support/service.js';

const sourcesOf = ({ catalog }) => catalog.snapshot.sources.map(({ source }) => source);

test('nothing cached outlives a narrowed rule, though the rule keeps its number', async () => {
  const sources = [{ id: 'team', dir: tempFolder(skillsNamed('refunds', 'takeover')) }];
  const allowing = (pattern: string) => ({
    sources,
    collections: [{ id: 'all', skills: ['*/*'] }],
    access: { keys: [keyFor('support-agent', 'support')], rules: [{ groups: ['support'], allow: [pattern] }] },
  });
  const service = await startService(allowing('team/*'));
  const lists = [
    '/skills',
    '/skills?collection=all',
    '/skills?q=work',
    '/ui',
    '/.well-known/skills/index.json',
    '/.well-known/agent-skills/index.json',
  ];
  const reads = ['', '/resources/SKILL.md', '/archive.zip', '/versions'].map((end) => `/skills/takeover${end}`);
  const shown = async () => [
    ...(await Promise.all(lists.map(async (path) => (await service.get(path, SUPPORT)).text.includes('takeover')))),
    ...(await Promise.all(reads.map(async (path) => (await service.get(path, SUPPORT)).status === 200))),
    (await callMcp(service, '/mcp', 'skills/list', {}, SUPPORT)).text.includes('takeover'),
    (await service.get('/collections', SUPPORT)).json.collections[0].skills === 2,
  ];
  expect(await shown()).not.toContain(false);
  await service.apply(allowing('team/refunds'));
  expect(await shown()).not.toContain(true);
});

test('an unchanged source is neither fetched nor read again, wherever it moves in the list', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('refunds')));
  const [team, local] = [
    { id: 'team', git: remote.url },
    { id: 'local', dir: tempFolder(skillsNamed('notes')) },
  ];
  const service = await startService({ sources: [team, local] });
  const [before, fetches] = [sourcesOf(service), remote.fetches.length];
  await service.apply({ sources: [local, { ...team, unlisted: true }] });
  expect(sourcesOf(service)[1]).toBe(before[0]);
  expect(sourcesOf(service)[0]).toBe(before[1]);
  expect(remote.fetches).toHaveLength(fetches);
  expect(await service.names()).toEqual(['notes']);
});

test('a new source that hangs or is missing holds back no other change', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('late')));
  remote.mode = 'hanging';
  const local = { id: 'local', dir: tempFolder(skillsNamed('notes', 'drafts')) };
  const { apply, get, names } = await startService({ sources: [local] });
  const added = [
    { id: 'slow', git: remote.url },
    { id: 'gone', dir: `${local.dir}/missing`, optional: true },
  ];
  await apply({ sources: [...added, local], deny: [{ name: 'drafts' }] });
  expect(await names()).toEqual(['notes']);
  expect((await get('/readyz')).status).toBe(200);
  expect((await get('/sources')).json.sources.map(({ state }) => state)).toEqual(['failed', 'failed', 'ok']);
});

test('a source whose ref changes is served as it was until the new ref has loaded', async () => {
  const repository = makeRepository(skillsNamed('refunds'));
  const team = { id: 'team', git: repository.url };
  const { apply, get, post, names } = await startService({ sources: [team] });
  await apply({ sources: [{ ...team, ref: 'next' }] });
  expect((await get('/skills/refunds')).status).toBe(200);
  expect((await get('/sources')).json.sources).toMatchObject([{ state: 'stale' }]);
  await expect.poll(async () => (await get('/sources')).json.sources[0].error).toContain('next');

  repository.git('checkout', '--quiet', '-b', 'next');
  repository.commit(skillsNamed('returns'));
  await post('/sources/team/sync');
  expect(await names()).toEqual(['refunds', 'returns']);
});

test('a removed source finishes its downloads, and then stops', async () => {
  const large = Buffer.alloc(24 * 2 ** 20, 'x');
  const repository = makeRepository({ ...skillsNamed('maps'), 'maps/large.bin': large });
  const local = { id: 'local', dir: tempFolder(skillsNamed('notes')) };
  const service = await startService({ sources: [{ id: 'team', git: repository.url }, local] });
  const [removed] = sourcesOf(service);
  const download = await beginDownload(service.url, '/skills/maps/resources/large.bin');
  await service.apply({ sources: [local] });
  expect((await service.get('/skills/maps')).status).toBe(404);
  expect((await buffer(download)).equals(large)).toBe(true);
  await expect.poll(() => removed.signal.aborted).toBe(true);
});

test('dropping the source that holds up a start makes the service ready', async () => {
  const local = { id: 'local', dir: tempFolder(skillsNamed('notes')) };
  const missing = { id: 'team', git: `file://${tempFolder()}/missing` };
  const { apply, ready, names } = await startService({ sources: [missing, local] }, { waitUntilReady: false });
  await apply({ sources: [local] });
  await ready;
  expect(await names()).toEqual(['notes']);
});

test('newer settings take over from those that wait for a source', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('refunds', 'returns')));
  const team = { id: 'team', git: remote.url };
  const { apply, names, logs } = await startService({ sources: [team] });
  remote.mode = 'hanging';
  const fetches = remote.fetches.length;
  const mistyped = apply({ sources: [{ ...team, path: 'missing' }] });
  await expect.poll(() => remote.fetches.length).toBeGreaterThan(fetches);
  await Promise.all([mistyped, apply({ sources: [team], deny: [{ name: 'returns' }] })]);
  expect(await names()).toEqual(['refunds']);
  expect(logs.filter(({ msg }) => msg === 'The new config is in force')).toHaveLength(1);
});

test('a download from a stand-in outlasts the arrival of its successor', async () => {
  const large = Buffer.alloc(24 * 2 ** 20, 'x');
  const repository = makeRepository({ ...skillsNamed('maps'), 'maps/large.bin': large });
  const team = { id: 'team', git: repository.url };
  const service = await startService({ sources: [team] });
  const [standIn] = sourcesOf(service);
  await service.apply({ sources: [{ ...team, ref: 'next' }] });
  const download = await beginDownload(service.url, '/skills/maps/resources/large.bin');
  repository.git('branch', 'next');
  expect((await service.post('/sources/team/sync')).json.state).toBe('ok');
  expect(standIn.signal.aborted).toBe(false);
  expect((await buffer(download)).equals(large)).toBe(true);
  await expect.poll(() => standIn.signal.aborted).toBe(true);
});

test('another repository’s skills never stand in under new rules, and the list says what it lacks', async () => {
  const { url } = makeRepository(skillsNamed('takeover'));
  const config = (git: string, allow: string[]) => ({
    sources: [{ id: 'team', git }],
    access: { keys: [keyFor('support-agent', 'support')], rules: [{ groups: ['support'], allow }] },
  });
  const { apply, get } = await startService(config(url, ['team/refunds']));
  await apply(config(`${url}-missing`, ['team/*']));
  expect((await get('/skills', SUPPORT)).json).toMatchObject({ skills: [], missingSources: ['team'] });
});

test('a reload refuses what a start would, but not for the problem of a source that it leaves as it was', async () => {
  const [local, lost] = ['local', 'lost'].map((id) => ({ id, dir: tempFolder(skillsNamed(`${id}-notes`)) }));
  const { apply, get } = await startService({ sources: [local, lost] });
  const noToken = { id: 'team', git: makeRepository(skillsNamed('a')).url, tokenEnv: 'UNSET_TOKEN' };
  await expect(apply({ sources: [local, { id: 'new', dir: `${local.dir}/missing` }] })).rejects.toThrow('no folder');
  await expect(apply({ sources: [local, noToken] })).rejects.toThrow('UNSET_TOKEN');
  await expect(apply({ sources: [local], host: '0.0.0.0' })).rejects.toThrow('not a loopback');
  rmSync(lost.dir, { recursive: true });
  await apply({ sources: [local, lost], deny: ['local-notes'] });
  expect((await get('/skills/local-notes')).status).toBe(410);
});

test('keys and narrowed rules take hold while the rest of a config waits for a source, and wider rules do not', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('refunds', 'returns', 'takeover')));
  const team = { id: 'team', git: remote.url };
  const access = (allow: string[], ...ids: string[]) => ({
    keys: ids.map((id) => keyFor(id, 'support')),
    rules: [{ groups: ['support'], allow }],
  });
  const { apply, get, names } = await startService({ sources: [team], access: access(['team/re*'], 'leaver') });
  remote.mode = 'hanging';
  const fetches = remote.fetches.length;
  void apply({
    sources: [{ ...team, path: 'new' }],
    deny: ['takeover'],
    access: access(['team/refunds', 'team/t*'], 'joiner'),
  });
  await expect.poll(() => remote.fetches.length).toBeGreaterThan(fetches);
  expect((await get('/skills', bearer('leaver-key'))).status).toBe(401);
  expect(await names('', bearer('joiner-key'))).toEqual(['refunds']);
});

test('before the service is ready, a request that names a loaded source is answered', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('late')));
  remote.mode = 'hanging';
  const sources = [
    { id: 'slow', git: remote.url },
    { id: 'local', dir: tempFolder(skillsNamed('notes')) },
  ];
  const { get } = await startService({ sources }, { waitUntilReady: false });
  const statusOf = async (path: string) => (await get(path)).status;
  await expect.poll(() => statusOf('/skills/notes?source=local')).toBe(200);
  for (const path of ['/skills?source=local', '/sources/local/.well-known/skills/index.json', '/whoami', '/metrics'])
    expect(await statusOf(path), path).toBe(200);
  for (const path of ['/readyz', '/skills', '/skills/notes', '/skills?source=slow'])
    expect(await statusOf(path), path).toBe(503);
});
