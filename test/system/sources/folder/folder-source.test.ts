import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../../support/files.js';
import { startService } from '../../../support/service.js';

const version = (body, folder = 'a') => ({ [`${folder}/SKILL.md`]: skillText('a', { description: body, body }) });

// Nothing is polled, so only the watcher can bring a change.
async function watch(dir, settings = {}) {
  const service = await startService({ sources: [{ id: 'local', dir }], poll: 0, ...settings });
  return {
    ...service,
    untilListed: (...descriptions) =>
      expect
        .poll(async () => (await service.get('/skills')).json.skills.map((skill) => skill.description))
        .toEqual(descriptions),
    untilNamed: (...names) => expect.poll(() => service.names()).toEqual(names),
    untilState: (state) => expect.poll(async () => (await service.get('/sources')).json.sources[0].state).toBe(state),
  };
}

/** Only Linux watches folder by folder, and tells which. */
async function untilWatched(folder) {
  if (process.platform !== 'linux') return;
  const infoOn = (descriptor) => {
    try {
      return readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8');
    } catch {
      return '';
    }
  };
  const watch = new RegExp(`^inotify .* ino:${statSync(folder).ino.toString(16)} `, 'm');
  await expect.poll(() => readdirSync('/proc/self/fdinfo').map(infoOn).join('')).toMatch(watch);
}

function swapLink(target, link) {
  symlinkSync(target, `${link}_tmp`);
  renameSync(`${link}_tmp`, link);
}

test('edits, additions, renames and deletions are served', async () => {
  const dir = tempFolder(version('one'));
  const { untilListed, untilNamed, get } = await watch(dir);
  writeFiles(dir, version('two'));
  await untilListed('two');
  writeFiles(dir, { 'deep/er/b/SKILL.md': skillText('b') });
  await untilNamed('a', 'b');
  renameSync(join(dir, 'deep'), join(dir, 'moved'));
  await expect.poll(async () => (await get('/skills')).json.skills[1]?.path).toBe('moved/er/b');
  rmSync(join(dir, 'a'), { recursive: true });
  await untilNamed('b');
});

test('a change to a file alone gives a new revision', async () => {
  const dir = tempFolder({ ...version('one'), 'a/references/notes.md': 'old' });
  const { get } = await watch(dir);
  const before = (await get('/skills/a')).json.revision;
  await get('/skills/a/resources/references/notes.md');
  writeFiles(dir, { 'a/references/notes.md': 'new' });
  await expect.poll(async () => (await get('/skills/a/resources/references/notes.md')).text).toBe('new');
  expect((await get('/skills/a')).json.revision).not.toBe(before);
});

test('a change to a manifest, a shared file or a policy alone is served', async () => {
  const dir = tempFolder({ ...version('one', 'p/skills/a'), 'p/SALT.md': 'old' });
  const { get } = await startService({ sources: [{ id: 'local', dir, share: ['**/SALT.md'] }], poll: 0 });
  const entry = async () => (await get('/skills')).json.skills[0];
  const salt = async () => (await get('/skills/a/resources/_shared/p/SALT.md')).text;
  expect(await salt()).toBe('old');
  writeFiles(dir, { 'p/SALT.md': 'new' });
  await expect.poll(salt).toBe('new');
  writeFiles(dir, { 'p/.claude-plugin/plugin.json': '{"name": "garden"}' });
  await expect.poll(entry).toMatchObject({ plugin: 'garden' });
  writeFiles(dir, { 'p/skills/a/agents/openai.yaml': 'policy: {allow_implicit_invocation: false}' });
  await expect.poll(entry).toMatchObject({ modelInvocable: false });
});

test('a save by rename is served', async () => {
  const dir = tempFolder(version('one'));
  const { untilListed } = await watch(dir);
  for (const body of ['two', 'three']) {
    writeFiles(dir, { 'a/.SKILL.md.swp': version(body)['a/SKILL.md'] });
    renameSync(join(dir, 'a/.SKILL.md.swp'), join(dir, 'a/SKILL.md'));
    await untilListed(body);
  }
});

test('a folder that is moved in is watched to its depth', async () => {
  const top = tempFolder({ ...version('one', 'outside/ops/a'), 'root/.keep': '' });
  const { untilListed } = await watch(join(top, 'root'));
  renameSync(join(top, 'outside'), join(top, 'root/inside'));
  await untilListed('one');
  for (const body of ['two', 'three']) {
    writeFiles(top, version(body, 'root/inside/ops/a'));
    await untilListed(body);
  }
});

test('folders that are replaced again and again stay watched, and so does another source', async () => {
  const top = tempFolder(version('first', 'root/team/ops/a'));
  const neighbour = tempFolder(version('before'));
  const [swapped, other] = [await watch(join(top, 'root')), await watch(neighbour)];
  for (const round of [1, 2, 3]) {
    writeFiles(top, version(`swapped ${round}`, 'next/ops/a'));
    renameSync(join(top, 'root/team'), join(top, 'old'));
    renameSync(join(top, 'next'), join(top, 'root/team'));
    rmSync(join(top, 'old'), { recursive: true });
    await swapped.untilListed(`swapped ${round}`);
    await untilWatched(join(top, 'root/team/ops/a'));
    writeFiles(top, version(`edited ${round}`, 'root/team/ops/a'));
    await swapped.untilListed(`edited ${round}`);
  }
  writeFiles(neighbour, version('after'));
  await other.untilListed('after');
});

test('two sources on one folder both stay live, and one outlives the other', async () => {
  const dir = tempFolder(version('one', 'ops/a'));
  const [first, second] = [await watch(dir), await watch(dir)];
  await untilWatched(join(dir, 'ops/a'));
  renameSync(join(dir, 'ops'), join(dir, 'moved'));
  for (const { get } of [first, second])
    await expect.poll(async () => (await get('/skills')).json.skills[0]?.path).toBe('moved/a');
  writeFiles(dir, version('two', 'moved/a'));
  for (const service of [first, second]) await service.untilListed('two');
  await first.stop();
  writeFiles(dir, version('three', 'moved/a'));
  await second.untilListed('three');
});

test('a root link that is swapped, as git-sync does, is followed and watched', async () => {
  const top = tempFolder({ ...version('one', 'first/skills/a'), ...version('two', 'second/skills/a') });
  symlinkSync('first', join(top, 'current'));
  const { untilListed } = await watch(join(top, 'current/skills'));
  swapLink('second', join(top, 'current'));
  rmSync(join(top, 'first'), { recursive: true });
  await untilListed('two');
  writeFiles(top, version('three', 'second/skills/a'));
  await untilListed('three');
});

test.each([
  ['at the source', '', 'a', 'a'],
  ['at one skill', 'a', '.', 'SKILL.md'],
])('an update of a ConfigMap mounted %s is served', async (_where, mount, inside, linked) => {
  const dir = tempFolder();
  const volume = join(dir, mount);
  const publish = (stamp, body) => {
    writeFiles(volume, version(body, `..${stamp}/${inside}`));
    swapLink(`..${stamp}`, join(volume, '..data'));
  };
  publish('2026_01', 'one');
  symlinkSync(`..data/${linked}`, join(volume, linked));
  const { untilListed, get } = await watch(dir);
  expect((await get('/skills/a')).json).toMatchObject({ instructions: 'one', resources: [], diagnostics: [] });

  publish('2026_02', 'two');
  rmSync(join(volume, '..2026_01'), { recursive: true });
  await untilListed('two');
  expect((await get('/skills/a')).json.instructions).toBe('two');
});

test('a folder that goes away leaves its skills listed, and is read again when it comes back', async () => {
  const top = tempFolder(version('one', 'root/a'));
  const dir = join(top, 'root');
  const { untilListed, untilState, names, get } = await watch(dir);
  renameSync(dir, join(top, 'away'));
  await untilState('stale');
  expect(await names()).toEqual(['a']);
  expect((await get('/sources')).text).not.toContain(top);

  mkdirSync(dir);
  writeFiles(dir, version('two'));
  await untilListed('two');
  await untilState('ok');
  writeFiles(dir, version('three'));
  await untilListed('three');
});

test('an optional folder that appears later is served', async () => {
  const top = tempFolder(skillsNamed('b'));
  const later = join(tempFolder(), 'later');
  const { get, names } = await startService({
    sources: [
      { id: 'later', dir: later, optional: true },
      { id: 'now', dir: top },
    ],
  });
  expect((await get('/readyz')).status).toBe(200);
  expect((await get('/sources')).json.sources).toMatchObject([{ state: 'failed' }, { state: 'ok' }]);
  writeFiles(later, skillsNamed('a'));
  await expect.poll(() => names()).toEqual(['a', 'b']);
});

test('an unlisted source is reachable only by name, and clashes with nothing', async () => {
  const { get, names } = await startService({
    sources: [
      { id: 'preview', dir: tempFolder({ ...version('draft'), ...skillsNamed('b') }), unlisted: true },
      { id: 'main', dir: tempFolder(version('released')) },
    ],
  });
  expect(await names()).toEqual(['a']);
  expect((await get('/skills/a')).json.instructions).toBe('released');
  expect((await get('/skills/a?source=preview')).json.instructions).toBe('draft');
  expect((await get('/diagnostics')).json.total).toBe(0);
});
