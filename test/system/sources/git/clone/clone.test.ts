import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, tempFolder } from '../../../../support/files.js';
import { makeRepository, serveRepository } from '../../../../support/git.js';
import { serveGit } from '../../../../support/sources.js';

// Noise does not compress, so it fills the middle of the pack.
const NOISE = randomBytes(200_000);
const FILES = { ...skillsNamed('a', 'b'), 'b/noise.bin': NOISE };

const zeroed = (bytes) => Buffer.alloc(bytes.length);
const zeroedInside = (bytes) => bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 64);
const rewrite = (pattern, change) => (clone) => {
  const paths = readdirSync(clone, { recursive: true }).filter((path) => pattern.test(path));
  expect(paths).not.toEqual([]);
  for (const path of paths.map((each) => join(clone, each))) {
    chmodSync(path, 0o644);
    writeFileSync(path, change(readFileSync(path)));
  }
};
const asFile = (path) => (clone) => {
  rmSync(join(clone, path), { recursive: true });
  writeFileSync(join(clone, path), 'In the way');
};

const MENDED_IN_PLACE = {
  'empty refs': rewrite(/^refs\/fetched\/./, () => ''),
  'a zeroed config': rewrite(/^config$/, zeroed),
  'rubbish in its config': rewrite(/^config$/, (bytes) => `${bytes}[[[`),
  'an empty HEAD': rewrite(/^HEAD$/, () => ''),
};
const CLONED_AGAIN = {
  'a cut pack': rewrite(/\.pack$/, (bytes) => bytes.subarray(0, bytes.length >> 1)),
  'zeros inside a pack': rewrite(/\.pack$/, zeroedInside),
  'a zeroed pack index': rewrite(/\.idx$/, zeroed),
  'rubbish for packed refs': (clone) => writeFileSync(join(clone, 'packed-refs'), 'rubbish'),
  'a file in the place of its objects': asFile('objects'),
};

async function withCache(files = FILES) {
  const repository = makeRepository(files);
  const remote = await serveRepository(repository);
  const cacheDir = tempFolder();
  await (await serveGit(remote.url, {}, { cacheDir })).stop();
  const clone = join(cacheDir, 'git/v1', readdirSync(join(cacheDir, 'git/v1'))[0]);
  const restart = () => serveGit(remote.url, {}, { cacheDir });
  return { repository, remote, clone, restart };
}

const hasNoise = async ({ get }) => (await get('/skills/b/resources/noise.bin')).bytes.equals(NOISE);

test.each(Object.keys(MENDED_IN_PLACE))('a cache with %s is served whole, with the remote down', async (damage) => {
  const { repository, remote, clone, restart } = await withCache();
  MENDED_IN_PLACE[damage](clone);
  remote.mode = 'down';
  const service = await restart();
  expect(await hasNoise(service)).toBe(true);
  remote.mode = 'up';
  repository.commit(skillsNamed('c'));
  expect(await service.sync()).toMatchObject({ state: 'ok', skills: 3 });
});

test.each(Object.keys(CLONED_AGAIN))('a cache with %s is cloned again, and once', async (damage) => {
  const { remote, clone, restart } = await withCache();
  CLONED_AGAIN[damage](clone);
  const service = await restart();
  await service.catalog.idle();
  expect(await hasNoise(service)).toBe(true);
  expect(await service.sync()).toMatchObject({ state: 'ok', skills: 2 });
  expect(remote.packsSent).toBe(2);
});

test('damage under a running service is mended for the request that meets it', async () => {
  const { clone, restart } = await withCache();
  const service = await restart();
  await service.catalog.idle();
  CLONED_AGAIN['zeros inside a pack'](clone);
  expect(await hasNoise(service)).toBe(true);
});

test('an outage, a missing ref and an odd commit never condemn a healthy cache', async () => {
  const { repository, remote, clone, restart } = await withCache();
  const { ino } = statSync(clone);
  const tree = repository.git('rev-parse', 'HEAD^{tree}');
  const odd = join(tempFolder({ commit: `tree ${tree}\nauthor nobody\ncommitter nobody\n\nOdd\n` }), 'commit');
  const commit = repository.git('hash-object', '-w', '--literally', '-t', 'commit', odd);
  repository.git('update-ref', 'refs/heads/main', commit);
  const service = await restart();
  expect(await service.sync()).toMatchObject({ state: 'ok', commit });
  expect((await service.get('/skills/a/versions')).json.versions).toMatchObject([{ commit }]);

  remote.mode = 'down';
  expect(await service.sync()).toMatchObject({ state: 'stale', skills: 2 });
  remote.mode = 'up';
  repository.git('update-ref', '-d', 'refs/heads/main');
  expect(await service.sync()).toMatchObject({ state: 'stale', skills: 2 });
  expect(statSync(clone).ino).toBe(ino);
  expect(JSON.stringify(service.logs)).not.toContain('damaged');
});

test('the head is what was served last, whatever the clock said before', async () => {
  const { repository, remote, clone, restart } = await withCache();
  const refs = join(clone, 'refs/fetched');
  const [name] = readdirSync(refs);
  renameSync(join(refs, name), join(refs, name.replace(/^\d+/, `00${Date.now() + 1e11}`)));
  const commit = repository.commit(skillsNamed('c'));
  const service = await restart();
  await service.sync();
  await service.stop();
  remote.mode = 'down';
  expect(await (await restart()).sync()).toMatchObject({ state: 'stale', commit });
});

test('a cache whose refs somebody has packed is served, with the remote down', async () => {
  const { remote, clone, restart } = await withCache();
  execFileSync('git', ['--git-dir', clone, 'pack-refs', '--all']);
  remote.mode = 'down';
  expect(await (await restart()).names()).toEqual(['a', 'b']);
});
