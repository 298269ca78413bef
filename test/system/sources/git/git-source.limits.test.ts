import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../../support/files.js';
import { makeRepository, serveRepository } from '../../../support/git.js';
import { startProgram } from '../../../support/program.js';
import { send } from '../../../support/service.js';
import { serveGit } from '../../../support/sources.js';

const times = (count, make) => Array.from({ length: count }, (_, number) => make(number));

/** Each makes a tree that is small in git and vast when it is walked. */
const VAST = {
  'one skill 400,000 times': ({ blob, tree, repeat }) =>
    repeat(40, repeat(100, repeat(100, tree([['x', tree([['SKILL.md', blob(skillText('x'))]])]])))),
  '100 manifests of 1 MiB': ({ blob, tree, repeat }) => {
    const plugins = times(25_000, (number) => ({ name: `p${number}`, source: `./p${number}` }));
    const manifest = tree([['marketplace.json', blob(JSON.stringify({ name: 'm', plugins }))]]);
    return repeat(100, tree([['.claude-plugin', manifest]]));
  },
  'a folder of 400,000 entries': ({ blob, repeat }) => repeat(400_000, blob('')),
};

/** Commits a vast tree beside what is there, without ever checking it out. */
function commitVast(repository, make) {
  const git = (args, input) => execFileSync('git', args, { cwd: repository.folder, input, encoding: 'utf8' }).trim();
  const blob = (text) => `100644 blob ${git(['hash-object', '-w', '--stdin'], text)}`;
  const tree = (entries, before = '') =>
    `040000 tree ${git(['mktree'], before + entries.map(([name, entry]) => `${entry}\t${name}\n`).join(''))}`;
  const repeat = (count, entry) => tree(times(count, (number) => [`n${number}`, entry]));
  const root = tree([['vast', make({ blob, tree, repeat })]], `${git(['ls-tree', 'HEAD'])}\n`).split(' ')[2];
  repository.git('update-ref', 'HEAD', repository.git('commit-tree', '-p', 'HEAD', '-m', 'Add too much', root));
}

test.each(Object.keys(VAST))('a commit with %s leaves the last good one served, in a small heap', async (name) => {
  const repository = makeRepository(skillsNamed('a'));
  const commit = repository.git('rev-parse', 'HEAD');
  const remote = await serveRepository(repository);
  const start = async (cacheDir) => {
    const env = { NODE_OPTIONS: '--max-old-space-size=256' };
    const program = await startProgram([remote.url, '--cache-dir', cacheDir], { env });
    return { ...program, sync: async () => (await send(program.url, '/sources/repo/sync', { method: 'POST' })).json };
  };
  const stale = { state: 'stale', commit, skills: 1, error: expect.stringContaining('is not served') };
  const cacheDir = tempFolder();
  const running = await start(cacheDir);
  commitVast(repository, VAST[name]);
  expect(await running.sync()).toMatchObject(stale);
  running.child.kill();
  await running.exited;

  remote.mode = 'down';
  const restarted = await start(cacheDir);
  expect((await send(restarted.url, '/skills/a')).status).toBe(200);
  remote.mode = 'up';
  expect(await restarted.sync()).toMatchObject(stale);
  expect(await (await start(tempFolder())).sync()).toMatchObject(stale);

  repository.commit({ 'a/notes.md': 'Mended' });
  expect(await restarted.sync()).toMatchObject({ state: 'ok', skills: 1 });
  expect((await send(restarted.url, '/skills/a/versions')).json.versions).toHaveLength(2);
});

test('the packs of a partial clone are collected, and its history stays whole', async () => {
  const version = (number) => ({ 'skills/a/SKILL.md': skillText('a', { body: `${number}` }), other: `${number}` });
  const repository = makeRepository(version(0));
  repository.git('config', 'uploadpack.allowFilter', 'true');
  const remote = await serveRepository(repository);
  const cacheDir = tempFolder();
  const service = await serveGit(remote.url, { path: 'skills' }, { cacheDir });
  for (let number = 1; number <= 12; number++) {
    repository.commit(version(number));
    await service.sync();
  }
  const packsAfterSync = async () => {
    await service.sync();
    return readdirSync(cacheDir, { recursive: true }).filter((path) => path.endsWith('.pack')).length;
  };
  await expect.poll(packsAfterSync, { interval: 1000 }).toBeLessThan(10);
  remote.mode = 'down';
  expect((await service.get('/skills/a/versions')).json.versions).toHaveLength(13);
});
