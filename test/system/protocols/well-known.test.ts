import { describe, expect, it, vi } from 'vitest';
import { ineligibilities } from '../../../src/protocols/eligibility.js';
import { DiskFile } from '../../../src/sources/folder/disk-file.js';
import { sha256, skillsNamed, skillText } from '../../support/files.js';
import { send, serveFiles } from '../../support/service.js';
import { serveKind } from '../../support/sources.js';
import { AWKWARD, CARRIED, filesOf, manyFiles } from '../../protocols/awkward-skills.js';

const V2 = '/.well-known/agent-skills/index.json';
const V1 = '/.well-known/skills/index.json';
const namesIn = ({ json }) => json.skills.map(({ name }) => name);

describe.each(['folder', 'git'])('the indexes of a %s source', (kind) => {
  it('give v0.2 clients pinned artifacts that match their digests', async () => {
    const { get } = await serveKind(kind, { team: AWKWARD });
    const index = await get(V2);
    expect(index.json.$schema).toBe('https://schemas.agentskills.io/discovery/0.2.0/schema.json');
    expect(namesIn(index)).toEqual(CARRIED.v2);
    for (const { name, type, url, digest } of index.json.skills) {
      expect(type).toBe(Object.keys(filesOf(name)).length === 1 ? 'skill-md' : 'archive');
      expect(url).toMatch(/\?source=team&revision=[0-9a-f]{64}$/);
      expect(`sha256:${sha256((await get(url)).bytes)}`).toBe(digest);
    }
  });

  it('give v0.1 clients every file, SKILL.md first', async () => {
    const { get } = await serveKind(kind, { team: AWKWARD });
    const index = await get(V1);
    expect(namesIn(index)).toEqual(CARRIED.v1);
    const { files, version } = index.json.skills.find(({ name }) => name === 'bundle');
    expect(files[0]).toBe('SKILL.md');
    expect([...files].sort()).toEqual(Object.keys(filesOf('bundle')).sort());
    expect(version).toBe((await get('/skills/bundle')).json.revision);
    for (const [path, bytes] of Object.entries(filesOf('bundle')))
      expect(sha256((await get(encodeURI(`/.well-known/skills/bundle/${path}`))).bytes)).toBe(sha256(bytes));
  });

  it.each([V2, V1])('revalidate %s until a file other than SKILL.md changes', async (path) => {
    const { get, change } = await serveKind(kind, { team: { ...skillsNamed('one'), 'one/notes.md': 'old' } });
    const before = await get(path);
    const condition = { 'if-none-match': before.headers.etag };
    expect((await get(path, condition)).status).toBe(304);
    await change('team', { 'one/notes.md': 'newer' });
    const after = await get(path, condition);
    expect(after.status).toBe(200);
    expect(after.json).not.toEqual(before.json);
  });
});

describe('an index', () => {
  it('clips a long description to what the installer counts, between characters', async () => {
    const { get } = await serveFiles({ 'wordy/SKILL.md': AWKWARD['wordy/SKILL.md'] });
    for (const path of [V2, V1]) expect((await get(path)).json.skills[0].description).toBe(`${'😀'.repeat(511)}…`);
  });

  it('takes a skill of 1,000 files or 50 MiB into v0.2, and none larger', async () => {
    const weighing = (name: string, bytes: number) => ({
      ...skillsNamed(name),
      [`${name}/data.bin`]: Buffer.alloc(bytes - skillText(name).length),
    });
    const { get } = await serveFiles({
      ...manyFiles('full', 1000),
      ...manyFiles('overfull', 1001),
      ...weighing('heavy', 50 * 2 ** 20),
      ...weighing('too-heavy', 50 * 2 ** 20 + 1),
    });
    expect(namesIn(await get(V2))).toEqual(['full', 'heavy']);
    expect(namesIn(await get(V1))).toHaveLength(4);
  });

  it('leaves out skills that are denied, or refused only on activation', async () => {
    const { get } = await serveFiles(
      {
        ...skillsNamed('good', 'withdrawn'),
        'bad-body/SKILL.md': Buffer.from(skillText('bad-body', { body: `${'x'.repeat(5000)}é` }), 'latin1'),
      },
      { deny: [{ name: 'withdrawn' }] },
    );
    for (const path of [V2, V1]) expect(namesIn(await get(path))).toEqual(['good']);
    expect((await get(`/skills/withdrawn${V2}`)).status).toBe(410);
    expect((await get('/.well-known/skills/withdrawn/SKILL.md')).status).toBe(410);
    expect((await get(`/skills/bad-body${V2}`)).status).toBe(422);
  });

  it('is 503 when a read fails, and whole once it works again', async () => {
    const { get, folder } = await serveFiles(skillsNamed('one', 'two'));
    const read = vi.spyOn(DiskFile.prototype, 'read').mockRejectedValueOnce(new Error(`EIO: ${folder}`));
    const failed = await get(V2);
    read.mockRestore();
    expect(failed).toMatchObject({ status: 503, json: { code: 'unavailable' } });
    expect(failed.text).not.toContain(folder);
    expect(namesIn(await get(V2))).toEqual(['one', 'two']);
  });

  it('reads no file at its first request after preloading', async () => {
    const { get } = await serveFiles({ ...skillsNamed('one'), 'one/notes.md': 'notes' }, { preload: true });
    const read = vi.spyOn(DiskFile.prototype, 'read').mockRejectedValue(new Error('EIO'));
    const answers = [await get(V2), await get(V1)];
    read.mockRestore();
    expect(answers.map(namesIn)).toEqual([['one'], ['one']]);
  });

  it('starts its URLs with baseUrl, and answers HEAD', async () => {
    const { get, url } = await serveFiles(skillsNamed('one'), { baseUrl: 'https://tools.example.com/catalog' });
    const index = await get(V2);
    expect(index.json.skills[0].url).toMatch(/^https:\/\/tools\.example\.com\/catalog\/skills\/one\/resources\//);
    expect(await send(url, V2, { method: 'HEAD' })).toMatchObject({ text: '', headers: { etag: index.headers.etag } });
  });

  it('is not rate-limited for an installer, and neither are its files', async () => {
    const { get } = await serveFiles(
      { ...skillsNamed('one', 'two'), 'two/a.md': 'a' },
      { rateLimit: { perMinute: 1 } },
    );
    await get('/skills');
    expect((await get('/skills')).status).toBe(429);
    const artifacts = (await get(V2)).json.skills.map(({ url }) => url);
    for (const path of [...artifacts, V1, '/.well-known/skills/two/a.md']) expect((await get(path)).status).toBe(200);
  });
});

describe('a scope', () => {
  const twoSources = () =>
    serveKind('folder', {
      first: skillsNamed('alpha', 'shared'),
      second: { ...skillsNamed('beta'), 'shared/SKILL.md': skillText('shared', { body: 'Shadowed' }) },
    });

  it.each([V2, V1])('narrows %s to a source or to a skill', async (path) => {
    const { get } = await twoSources();
    expect(namesIn(await get(path))).toEqual(['alpha', 'beta', 'shared']);
    expect(namesIn(await get(`/sources/second${path}`))).toEqual(['beta', 'shared']);
    expect(namesIn(await get(`/skills/beta${path}`))).toEqual(['beta']);
    expect((await get(`/sources/third${path}`)).json.code).toBe('source_not_found');
    expect((await get(`/skills/betta${path}`)).json).toMatchObject({ code: 'skill_not_found', suggestions: ['beta'] });
  });

  it('reaches a shadowed skill, and nothing outside itself', async () => {
    const { get } = await twoSources();
    const { url } = (await get(`/skills/shared${V2}?source=second`)).json.skills[0];
    expect((await get(url)).text).toContain('Shadowed');
    expect((await get('/sources/second/.well-known/skills/shared/SKILL.md')).text).toContain('Shadowed');
    expect((await get('/skills/beta/.well-known/skills/beta/SKILL.md')).status).toBe(200);
    expect((await get('/skills/beta/.well-known/skills/alpha/SKILL.md')).status).toBe(404);
    expect((await get('/sources/second/.well-known/skills/alpha/SKILL.md')).status).toBe(404);
    expect((await get('/.well-known/skills/beta/../alpha/SKILL.md')).json.code).toBe('invalid_path');
  });
});

it('tells an author of exactly the listings that leave a skill out', async () => {
  const { catalog, names } = await serveFiles(AWKWARD);
  expect(await names()).toEqual(CARRIED.rest);
  const reader = catalog.reader();
  const listings = { 'well-known v0.2': CARRIED.v2, 'well-known v0.1': CARRIED.v1, MCP: CARRIED.mcp };
  const of = async (name: string) => ineligibilities(await reader.open(name));
  for (const name of CARRIED.rest) {
    const expected = Object.keys(listings).filter((protocol) => !listings[protocol].includes(name));
    const reported = (await of(name)).map(({ protocol }) => protocol);
    expect(reported.filter((protocol) => protocol in listings)).toEqual(expected);
  }
  expect((await of('dotted'))[0].reason).toContain('"a..b.md"');
  expect((await of('versioned'))[0].reason).toContain('metadata');
});
