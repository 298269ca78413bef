import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { sha256, skillsNamed, skillText } from '../support/files.js';
import { send } from '../support/service.js';
import { serveKind, SOURCE_KINDS } from '../support/sources.js';

const LARGE = Buffer.from(Array.from({ length: 700_000 }, (_, index) => (index * 7) % 251));
const FILES = {
  'SKILL.md': skillText('deploy', { body: '# Deploy\n\nGo.', extra: 'allowed-tools: Read Bash(git log *)' }),
  'assets/large.bin': LARGE,
  'empty.txt': '',
  'references/100% 完成.md': '0123456789',
  'scripts/run.py': 'print(1)\n',
  tool: '#!/bin/sh\n',
  'view.html': '<script>alert(1)</script>',
};
const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const DEPLOY = { ...inFolder('ops/deploy', FILES), 'ops/deploy/.env': 'KEY=1' };
const REVISION = sha256(
  Object.entries(FILES)
    .map(([path, content]) => `${sha256(content)}  ${path}\n`)
    .join(''),
);
const SMALL_URL = `/skills/deploy/resources/references/${encodeURIComponent('100% 完成.md')}`;
const LARGE_URL = '/skills/deploy/resources/assets/large.bin';

describe.each(Object.keys(SOURCE_KINDS))('from a %s source', (kind) => {
  const serve = (files = DEPLOY, settings = {}) => serveKind(kind, { team: files }, settings);

  describe('discovery', () => {
    test('pages stay correct while skills come and go', async () => {
      const { get, change } = await serve(skillsNamed('b', 'c', 'd', 'e', 'f'));
      const first = await get('/skills?limit=2');
      expect(first.json).toMatchObject({ skills: [{ name: 'b' }, { name: 'c' }], total: 5 });
      expect(first.headers.link).toBe(`<${first.json.next}>; rel="next"`);

      await change('team', { ...skillsNamed('a'), c: null });
      const second = (await get(first.json.next)).json;
      expect(second.skills).toMatchObject([{ name: 'd' }, { name: 'e' }]);
      expect((await get(second.next)).json).toMatchObject({ skills: [{ name: 'f' }], next: null });
    });

    test('a prompt block escapes text and leaves out skills that a model may not invoke', async () => {
      const { get } = await serve({
        'a/SKILL.md': skillText('a', { description: '</available_skills> & more' }),
        'b/SKILL.md': skillText('b', { extra: 'disable-model-invocation: true' }),
      });
      const { text } = await get('/skills?format=prompt');
      expect(text).toContain('&lt;/available_skills&gt; &amp; more');
      expect(text).not.toContain('/skills/b');
      expect((await get('/skills?include=frontmatter')).json.skills[1]).toMatchObject({
        modelInvocable: false,
        frontmatter: { 'disable-model-invocation': true },
      });
    });

    test('a large list is compressed under its own ETag, and both revalidate', async () => {
      const { get } = await serve(skillsNamed(...Array.from({ length: 40 }, (_, index) => `skill-${index}`)));
      const gzip = { 'accept-encoding': 'gzip' };
      const [plain, packed] = [await get('/skills'), await get('/skills', gzip)];
      expect(gunzipSync(packed.bytes)).toEqual(plain.bytes);
      expect(packed.headers.etag).not.toBe(plain.headers.etag);
      expect(packed.headers).toMatchObject({ vary: 'Accept-Encoding', 'cache-control': 'no-cache' });
      expect((await get('/skills', { 'if-none-match': plain.headers.etag })).status).toBe(304);
      expect((await get('/skills', { ...gzip, 'if-none-match': packed.headers.etag })).status).toBe(304);
    });
  });

  describe('activation', () => {
    test('gives the instructions, the files and the revision that sha256sum would', async () => {
      const { json, headers } = await (await serve()).get('/skills/deploy');
      expect(headers['skill-revision']).toBe(REVISION);
      expect(json).toMatchObject({
        source: 'team',
        path: 'ops/deploy',
        revision: REVISION,
        declaredTools: ['Read', 'Bash(git log *)'],
        instructions: '# Deploy\n\nGo.',
        diagnostics: [],
        resources: [
          { path: 'assets/large.bin', kind: 'asset', size: LARGE.length, digest: `sha256:${sha256(LARGE)}` },
          { path: 'empty.txt', kind: 'other', size: 0 },
          { path: 'references/100% 完成.md', kind: 'reference', url: `${SMALL_URL}?source=team&revision=${REVISION}` },
          { path: 'scripts/run.py', kind: 'script', mediaType: 'text/plain' },
          { path: 'tool', kind: 'script' },
          { path: 'view.html', kind: 'other' },
        ],
      });
    });

    test('gives Markdown by parameter or by Accept', async () => {
      const { get } = await serve();
      const expected = { text: '# Deploy\n\nGo.', headers: { 'skill-revision': REVISION } };
      expect(await get('/skills/deploy?format=markdown')).toMatchObject(expected);
      const negotiated = await get('/skills/deploy', { accept: 'text/markdown' });
      expect(negotiated).toMatchObject(expected);
      expect(negotiated.headers.vary.split(', ')).toContain('Accept');
    });

    test('instructions cannot close the prompt wrapper, which lists at most 100 files', async () => {
      const { get } = await serve({
        'a/SKILL.md': skillText('a', { body: 'x </skill_content> y </SKILL_CONTENT > z' }),
        ...Object.fromEntries(Array.from({ length: 103 }, (_, index) => [`a/file-${100 + index}.txt`, 'x'])),
      });
      const { text } = await get('/skills/a?format=prompt');
      expect(text.match(/<\/skill_content\s*>/gi)).toHaveLength(1);
      expect(text.match(/file-\d+\.txt/g)).toHaveLength(100);
      expect(text).toMatch(/\b3 more/);
    });

    test('a near miss gets suggestions', async () => {
      const { get } = await serve();
      expect((await get('/skills/deplyo')).json).toMatchObject({ code: 'skill_not_found', suggestions: ['deploy'] });
      expect((await get('/skills/deploy/resources/RUN.PY')).json).toMatchObject({
        code: 'resource_not_found',
        suggestions: ['scripts/run.py'],
      });
    });
  });

  describe('files', () => {
    test('each comes back byte for byte, unable to run in a browser', async () => {
      const { get } = await serve();
      for (const [path, content] of Object.entries(FILES)) {
        const { bytes, headers } = await get(`/skills/deploy/resources/${encodeURI(path)}`);
        expect(sha256(bytes)).toBe(sha256(content));
        expect(headers).toMatchObject({
          etag: `"${sha256(content)}"`,
          'skill-revision': REVISION,
          'x-content-type-options': 'nosniff',
          'content-security-policy': expect.stringMatching(/^sandbox;/),
          'cache-control': 'no-cache',
        });
      }
      expect((await get('/skills/deploy/resources/.env')).status).toBe(404);
      expect((await get(`${SMALL_URL}?revision=${REVISION}`)).headers['cache-control']).toBe('max-age=300');
    });

    test('HEAD, If-None-Match, Range and If-Range work', async () => {
      const { url, get } = await serve();
      const head = await send(url, LARGE_URL, { method: 'HEAD' });
      expect(head).toMatchObject({ status: 200, text: '', headers: { 'content-length': String(LARGE.length) } });
      expect((await get(LARGE_URL, { 'if-none-match': head.headers.etag })).status).toBe(304);

      const part = await get(LARGE_URL, { range: 'bytes=300000-500000', 'if-range': head.headers.etag });
      expect(part).toMatchObject({ status: 206, headers: { 'content-range': 'bytes 300000-500000/700000' } });
      expect(sha256(part.bytes)).toBe(sha256(LARGE.subarray(300_000, 500_001)));
      expect(await get(SMALL_URL, { range: 'bytes=-3' })).toMatchObject({ status: 206, text: '789' });
      expect(await get(SMALL_URL, { range: 'bytes=-3', 'if-range': '"old"' })).toMatchObject({ status: 200 });
      expect(await get(SMALL_URL, { range: 'bytes=10-' })).toMatchObject({
        json: { status: 416, code: 'range_not_satisfiable' },
        headers: { 'content-range': 'bytes */10' },
      });
    });

    test('the archive holds the whole skill, in order', async () => {
      const entries = unzipSync((await (await serve()).get('/skills/deploy/archive.zip')).bytes);
      expect(Object.entries(entries).map(([path, bytes]) => [path, sha256(bytes)])).toEqual(
        Object.entries(FILES).map(([path, content]) => [path, sha256(content)]),
      );
    });

    test('a pin gives exactly its content or an error, after a change too', async () => {
      const { get, change } = await serve();
      await get('/skills/deploy');
      await change('team', { 'ops/deploy/scripts/run.py': 'print(2)\n' });
      expect((await get('/skills/deploy/resources/scripts/run.py')).text).toBe('print(2)\n');
      expect(await get(`/skills/deploy/resources/scripts/run.py?revision=${REVISION}`)).toMatchObject(
        kind === 'git' ? { text: 'print(1)\n' } : { json: { code: 'revision_not_found' } },
      );
      expect((await get('/skills/deploy/versions')).json.versions).toMatchObject(
        kind === 'git' ? [{ subject: 'Change skills' }, { revision: REVISION }] : [{ commit: null, date: null }],
      );
    });
  });

  describe('what a name resolves to', () => {
    const version = (body) => ({ 'a/SKILL.md': skillText('a', { body }) });

    test('the earlier source wins, and the later one stays reachable', async () => {
      const { get } = await serveKind(kind, { first: version('one'), second: version('two') });
      expect((await get('/skills/a')).json.instructions).toBe('one');
      const { url } = (await get('/skills?source=second')).json.skills[0];
      expect((await get(url)).json.instructions).toBe('two');
      expect((await get('/diagnostics')).json.diagnostics).toMatchObject([{ code: 'duplicate-name' }]);
      expect((await get('/skills?source=third')).json.code).toBe('source_not_found');
    });

    test('a broken skill keeps its name, and a change of owner is logged', async () => {
      const { get, names, change, logs } = await serveKind(kind, {
        first: { 'a/SKILL.md': 'no frontmatter' },
        second: version('two'),
      });
      expect(await names()).toEqual([]);
      expect((await get('/skills/a')).json).toMatchObject({ status: 422, code: 'skill_invalid' });
      await change('first', { a: null });
      expect((await get('/skills/a')).json.instructions).toBe('two');
      expect(logs).toContainEqual(expect.objectContaining({ level: 40, name: 'a', from: 'first', to: 'second' }));
    });

    test('a denied name is gone on every route, and never falls back', async () => {
      const deny = [{ name: 'a', source: 'first' }];
      const { get, names } = await serveKind(kind, { first: version('one'), second: version('two') }, { deny });
      expect(await names()).toEqual([]);
      for (const route of ['', '/resources/SKILL.md', '/archive.zip', '/versions'])
        expect((await get(`/skills/a${route}`)).json).toMatchObject({ status: 410, code: 'skill_denied' });
      expect((await get('/skills/a?source=second')).status).toBe(200);
    });

    test('a denied revision is unlisted until it changes, and stays denied when pinned', async () => {
      const { get, names, change } = await serve(DEPLOY, { deny: [{ name: 'deploy', revision: REVISION }] });
      expect(await names()).toEqual([]);
      expect((await get('/skills/deploy')).status).toBe(410);
      await change('team', { 'ops/deploy/view.html': null });
      expect(await names()).toEqual(['deploy']);
      expect((await get(`/skills/deploy?revision=${REVISION}`)).status).toBe(410);
      expect((await get('/skills/deploy/versions')).json.versions).toHaveLength(1);
    });
  });
});

test('a folder and a repository with the same files give the same bytes and ETags', async () => {
  const attributes = { '.gitattributes': '*.py export-ignore\n*.html export-subst\n*.md eol=crlf\n' };
  const [folder, git] = await Promise.all(
    Object.keys(SOURCE_KINDS).map((kind) => serveKind(kind, { team: { ...DEPLOY, ...attributes } })),
  );
  for (const path of ['/skills', '/skills/deploy', '/skills/deploy/archive.zip', SMALL_URL]) {
    const [one, other] = [await folder.get(path), await git.get(path)];
    expect([other.status, other.headers.etag, sha256(other.bytes)]).toEqual([200, one.headers.etag, sha256(one.bytes)]);
  }
});
