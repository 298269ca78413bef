import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { SkillHandle } from '../../../../src/catalog/handle.js';
import { sha256, skillsNamed, skillText, tempFolder, writeFiles } from '../../../support/files.js';
import { makeRepository } from '../../../support/git.js';
import { send, serveFiles, startService } from '../../../support/service.js';

const V2 = '/.well-known/agent-skills/index.json';
const V1 = '/.well-known/skills/index.json';
const BUNDLES = { ...skillsNamed('one', 'two'), 'one/a.md': 'first', 'two/a.md': 'other' };

/** A file's stamp proves nothing in the first moments after a write. */
const settled = (path: string) => expect.poll(() => Date.now() - statSync(path).ctimeMs).toBeGreaterThan(50);

const KINDS = {
  folder: async () => {
    const dir = tempFolder(BUNDLES);
    await settled(join(dir, 'two/a.md'));
    return { entry: { dir }, change: (files) => writeFiles(dir, files) };
  },
  git: async () => {
    const repository = makeRepository(BUNDLES);
    return { entry: { git: repository.url }, change: (files) => repository.commit(files) };
  },
};

/** Starts a service, and gives its indexes and the skills that it had to zip for them. */
async function run(entry: object, cacheDir: string) {
  const service = await startService({ sources: [{ id: 'team', ...entry }], cacheDir });
  await service.post('/sources/team/sync');
  const archive = vi.spyOn(SkillHandle.prototype, 'archive');
  onTestFinished(() => archive.mockRestore());
  const [v2, v1] = await Promise.all([service.get(V2), service.get(V1)]);
  const zipped = archive.mock.contexts.map(({ entry }) => entry.name).sort();
  archive.mockRestore();
  for (const { url, digest } of v2.json.skills) expect(`sha256:${sha256((await service.get(url)).bytes)}`).toBe(digest);
  await service.stop();
  return { text: v2.text + v1.text, zipped };
}

describe('the stored digests', () => {
  it.each(['folder', 'git'])('of a %s source outlast a restart, but not a change', async (kind) => {
    const [{ entry, change }, cacheDir] = [await KINDS[kind](), tempFolder()];
    const first = await run(entry, cacheDir);
    expect(first.zipped).toEqual(['one', 'two']);
    expect(await run(entry, cacheDir)).toEqual({ text: first.text, zipped: [] });
    change({ 'one/a.md': 'again' });
    expect((await run(entry, cacheDir)).zipped).toEqual(['one']);
  });

  it('may be damaged, deleted or impossible to write', async () => {
    const [{ entry }, cacheDir] = [await KINDS.folder(), tempFolder()];
    const { text } = await run(entry, cacheDir);
    const folder = join(cacheDir, 'digests/v1');
    const file = join(folder, readdirSync(folder)[0]);
    const whole = readFileSync(file, 'utf8');
    const both = ['one', 'two'];
    for (const [damaged, zipped] of [
      [whole.replace(/"digest":"./, '"digest":"x'), ['one']],
      [whole.slice(0, -20), ['two']],
      ['\0'.repeat(whole.length), both],
    ]) {
      writeFileSync(file, damaged);
      expect(await run(entry, cacheDir)).toEqual({ text, zipped });
      expect(readFileSync(file, 'utf8').split('\n').sort()).toEqual(whole.split('\n').sort());
    }
    rmSync(folder, { recursive: true });
    writeFileSync(folder, 'in the way');
    expect(await run(entry, cacheDir)).toEqual({ text, zipped: both });
  });

  it('are of archives whose bytes have not changed: if this fails, give the folder "digests/v1" a new version', async () => {
    const { get } = await serveFiles({
      'one/SKILL.md': '---\nname: one\ndescription: One.\n---\n',
      'one/é.sh': '#!/bin/sh\n',
    });
    expect((await get(V2)).json.skills[0].digest).toBe(
      'sha256:58fa5ab37f2d7ecb4c926e38959bc1f913c7fbf23b74374f2780a9c633a13087',
    );
  });
});

it('streams a large index, plain or gzipped, and revalidates it after a change that leaves it alone', async () => {
  const description = '雨'.repeat(1000);
  const names = Array.from({ length: 720 }, (_, at) => `skill-${at}`);
  const { url, get, post, folder } = await serveFiles(
    Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name, { description })])),
  );
  const plain = await get(V2);
  expect(plain.bytes.length).toBeGreaterThan(2 * 2 ** 20);
  expect(plain.json.skills.map(({ name }) => name)).toEqual(names.sort());
  expect(plain.headers).toMatchObject({ etag: `"${sha256(plain.bytes)}"`, 'content-length': `${plain.bytes.length}` });
  expect(await send(url, V2, { method: 'HEAD' })).toMatchObject({ text: '', headers: { etag: plain.headers.etag } });
  const gzip = { 'accept-encoding': 'gzip' };
  const gzipped = await get(V2, gzip);
  expect(gunzipSync(gzipped.bytes).equals(plain.bytes)).toBe(true);

  const statusAfter = async (files) => {
    writeFiles(folder, files);
    await post('/sources/local/sync');
    const answers = [
      await get(V2, { 'if-none-match': plain.headers.etag }),
      await get(V2, { ...gzip, 'if-none-match': gzipped.headers.etag }),
    ];
    return answers.map(({ status }) => status);
  };
  expect(await statusAfter({ 'broken/SKILL.md': 'No frontmatter' })).toEqual([304, 304]);
  expect(await statusAfter({ 'skill-7/a.md': 'New' })).toEqual([200, 200]);
});
