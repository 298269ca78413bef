import { expect, test } from 'vitest';
import { sha256, skillsNamed, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { send, serveFiles, startService } from '../support/service.js';

test('a commit to another source leaves an answer in the cache', async () => {
  const other = makeRepository(skillsNamed('b'));
  const sources = [
    { id: 'ours', dir: tempFolder(skillsNamed('a')) },
    { id: 'other', git: other.url },
  ];
  const { get, post } = await startService({ sources });
  const paths = ['/skills/a', '/skills?source=ours'];
  for (const path of paths) await get(path);
  other.commit(skillsNamed('c'));
  await post('/sources/other/sync');
  for (const path of paths) await get(path);
  const { text } = await get('/metrics');
  expect(text).toContain('skill_cache_hits_total{cache="answers"} 2\n');
  expect(text).toContain(
    `skill_source_commit_info{source="other",commit="${other.git('rev-parse', 'HEAD').trim()}"} 1\n`,
  );
});

test('an activation’s ETag is that of its body, whatever a reload makes of the same version', async () => {
  const team = { id: 'team', git: makeRepository(skillsNamed('a')).url };
  const { get, apply } = await startService({ sources: [team] });
  const current = await get('/skills/a');
  await apply({ sources: [team], hold: [{ name: 'a', source: 'team', revision: current.json.revision }] });
  const held = await get('/skills/a');
  expect(held.json.held).toBe(true);
  for (const { headers, bytes } of [current, held]) expect(headers.etag).toBe(`"${sha256(bytes)}"`);
});

test('If-Match is honoured before If-None-Match, and HEAD ignores Range', async () => {
  const { url, get } = await serveFiles(skillsNamed('a'));
  const file = '/skills/a/resources/SKILL.md';
  for (const path of ['/skills', '/skills/a', file, '/skills/a/archive.zip', '/.well-known/skills/index.json']) {
    const { etag } = (await get(path)).headers;
    for (const tags of [etag, `"other", ${etag}`, '*'])
      expect((await get(path, { 'if-match': tags })).status).toBe(200);
    for (const tags of ['"other"', `W/${etag}`])
      expect((await get(path, { 'if-match': tags, 'if-none-match': etag })).json).toMatchObject({
        status: 412,
        code: 'precondition_failed',
      });
  }
  const head = await send(url, file, { method: 'HEAD', headers: { range: 'bytes=0-2' } });
  expect([head.status, Number(head.headers['content-length'])]).toEqual([200, (await get(file)).bytes.length]);
});
