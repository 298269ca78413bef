import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sha256, skillsNamed, tempFolder } from '../../support/files.js';
import { makeRepository, serveRepository } from '../../support/git.js';
import { beginDownload, startService } from '../../support/service.js';
import { serveGit } from '../../support/sources.js';

/** The command lines of the git processes that work in a cache folder. */
const processesIn = (cacheDir) =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const line = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return line.includes(`--git-dir=${cacheDir}`) ? line : [];
    } catch {
      return [];
    }
  });

const countIn = (cacheDir, word) => processesIn(cacheDir).filter((line) => line.split('\0').includes(word)).length;

describe.runIf(existsSync('/proc/self/cmdline'))('processes', () => {
  test('stalled downloads hold up no other file, are refused past the bound, and end whole when read on', async () => {
    const [large, other] = [Buffer.alloc(16_000_000, randomBytes(9973)), randomBytes(2_000_000)];
    const repository = makeRepository({ ...skillsNamed('a', 'b'), 'a/large.bin': large, 'b/other.bin': other });
    const cacheDir = tempFolder();
    const service = await serveGit(repository.url, {}, { cacheDir });
    const begin = () => beginDownload(service.url, '/skills/a/resources/large.bin');
    const stalled = [];
    while (stalled.length < 128) stalled.push(...(await Promise.all(Array.from({ length: 16 }, begin))));
    expect(new Set(stalled.map(({ statusCode }) => statusCode))).toEqual(new Set([200]));
    expect((await begin()).statusCode).toBe(503);
    await expect.poll(() => countIn(cacheDir, 'blob')).toBe(48);

    expect((await service.get('/skills/b/resources/other.bin')).bytes.equals(other)).toBe(true);
    expect(sha256(Buffer.concat(await stalled.at(-64).toArray()))).toBe(sha256(large));
    for (const download of stalled) download.destroy();
    await expect.poll(() => processesIn(cacheDir)).toEqual([]);
    expect((await begin()).statusCode).toBe(200);
  });

  test('hanging remotes are bounded, starve no other source, and leave nothing behind when removed', async () => {
    const hanging = await serveRepository(makeRepository(skillsNamed('a')));
    hanging.mode = 'hanging';
    const healthy = { id: 'healthy', git: (await serveRepository(makeRepository(skillsNamed('b')))).url };
    const crowd = Array.from({ length: 40 }, (_, n) => ({
      id: `s${n}`,
      git: hanging.url,
      ref: `r${n}`,
      optional: true,
    }));
    const cacheDir = tempFolder();
    const service = await startService({ sources: [...crowd, healthy], cacheDir, gitTimeout: 3600 });
    expect(await service.names()).toEqual(['b']);
    await expect.poll(() => hanging.fetches.length).toBeGreaterThan(40);
    const fetches = countIn(cacheDir, 'fetch');
    expect(fetches).toBeGreaterThan(0);
    expect(fetches).toBeLessThanOrEqual(24);
    expect((await service.post('/sources/healthy/sync')).json).toMatchObject({ state: 'ok' });

    await service.apply({ sources: [healthy] });
    await expect.poll(() => [hanging.hanging, processesIn(cacheDir)]).toEqual([0, []]);
  });

  test('none is left once a catalog has closed', async () => {
    const cacheDir = tempFolder();
    const remote = await serveRepository(makeRepository(skillsNamed('a')));
    const service = await serveGit(remote.url, {}, { cacheDir });
    await service.skill('a');
    remote.mode = 'hanging';
    service.sync().catch(() => undefined);
    await expect.poll(() => countIn(cacheDir, 'fetch')).toBe(1);
    await service.stop();
    expect(processesIn(cacheDir)).toEqual([]);
  });
});
