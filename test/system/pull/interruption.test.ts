import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, utimesSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { pull } from '../../../src/pull/pull.js';
import { answering } from '../../client/proxy.js';
import { treeOf } from '../../client/tree.js';
import { skillsNamed, tempFolder, writeFiles } from '../../support/files.js';
import { MAIN, runProgram } from '../../support/program.js';
import { FILES, LOCK, makeProject, pulled } from '../../pull/project.js';

const KILLER = new URL('kill-at-step.mjs', import.meta.url).href;
const QUIET = { signal: new AbortController().signal, fetch, onProgress() {}, onWaitForOther() {} };

function startPull({ cwd, env }, ...args: string[]) {
  const child = spawn(process.execPath, [MAIN, 'pull', ...args], { cwd, env });
  const run = { child, stderr: '', exited: once(child, 'close').then(([code]) => code) };
  child.stderr.on('data', (text) => (run.stderr += text));
  onTestFinished(() => void child.kill('SIGKILL'));
  return run;
}

/** Holds every archive back until `release` is called. */
function holdArchives(proxy) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  proxy.meddle = (_response, _count, _answer, { url }) => url.includes('archive') && released;
  return { release, asked: () => expect.poll(() => proxy.seen.some(({ url }) => url.includes('archive'))).toBe(true) };
}

describe('an interrupted pull', () => {
  it('leaves no skill in part at any step, and can be finished or taken back', { timeout: 600_000 }, async () => {
    const origin = await pulled({ kind: 'git' });
    const changes = { 'one/notes.md': 'New', 'one/more.md': 'More', ...skillsNamed('four') };
    await origin.change(changes);
    const [before, after] = [tempFolder(FILES), tempFolder(FILES)];
    writeFiles(after, { ...changes, two: null });
    const names = ['four', 'one', 'three'];
    const versionsOf = (name) =>
      [before, after].flatMap((at) => (existsSync(`${at}/${name}`) ? treeOf(`${at}/${name}`) : []));

    const stepsWithoutOne = [];
    for (let step = 1; ; step++) {
      const killed = makeProject();
      cpSync(origin.cwd, killed.cwd, { recursive: true });
      const env = { NODE_OPTIONS: `--import=${KILLER}`, KILL_AT_STEP: String(step) };
      if ((await runProgram(['pull', ...names], { cwd: killed.cwd, env })).code === 0) break;

      for (const name of killed.folders().filter((name) => !name.startsWith('.')))
        expect(versionsOf(name), `${name} at step ${step}`).toContainEqual(treeOf(killed.path('skills', name)));
      if (!killed.folders().includes('one')) stepsWithoutOne.push(step);

      // Odd steps go on to today's skills, and even ones to whichever lock the kill left.
      const frozen = step % 2 === 0;
      const request = {
        lockFile: killed.path(LOCK),
        cacheDir: tempFolder(),
        ...(frozen ? { frozen } : { selection: { names } }),
      };
      const outcome = await pull(request, QUIET);
      const expected = killed.read(LOCK) === origin.read(LOCK) ? before : after;
      expect([outcome.conflicts, frozen || expected === after]).toEqual([[], true]);
      expect([killed.folders(), treeOf(killed.path('skills'))]).toEqual([readdirSync(expected), treeOf(expected)]);
      expect(readdirSync(killed.cwd)).toEqual([LOCK, 'skills']);
    }
    // Only between the two renames that exchange a folder.
    expect(stepsWithoutOne).toHaveLength(1);
  });

  it('never moves what a user keeps in a skill, and leaves no SKILL.md beside files of another version', async () => {
    const origin = await pulled();
    writeFiles(origin.path('skills/one'), { '.env': 'KEY=mine' });
    const before = treeOf(origin.path('skills/one'));
    await origin.change({ 'one/notes.md': 'New', 'one/run.sh': null, 'one/more.md': 'More' });
    const after = { ...treeOf(`${origin.team.entry.dir}/one`), '.env': before['.env'] };
    const saved = tempFolder();
    for (const [name, folder] of Object.entries({ cwd: origin.cwd, cache: origin.env.SKILL_CATALOG_CACHE_DIR }))
      cpSync(folder, `${saved}/${name}`, { recursive: true });

    let step = 1;
    for (; ; step++) {
      writeFiles(origin.cwd, { skills: null });
      cpSync(`${saved}/cwd`, origin.cwd, { recursive: true });
      cpSync(`${saved}/cache`, origin.env.SKILL_CATALOG_CACHE_DIR, { recursive: true });
      const env = { ...origin.env, NODE_OPTIONS: `--import=${KILLER}`, KILL_AT_STEP: String(step) };
      if ((await runProgram(['pull'], { cwd: origin.cwd, env })).code === 0) break;
      const left = treeOf(origin.path('skills/one'));
      expect(left['.env']).toBe(before['.env']);
      if (left['SKILL.md']) expect([before, after]).toContainEqual(left);
      expect([(await origin.pull()).code, treeOf(origin.path('skills/one'))], `step ${step}`).toEqual([0, after]);
    }
    expect(step).toBeGreaterThan(5);
  });

  it('has its old folder put back with no server, once its heartbeat on another machine has stopped', async () => {
    const { pull, path, tree, proxy } = await pulled();
    const before = tree();
    const run = path('skills/.skill-catalog-pull/run-00000000-1-0');
    cpSync(path('skills/one'), `${run}/old.one`, { recursive: true });
    writeFiles(path('skills'), { one: null });
    utimesSync(run, 0, 0);
    proxy.meddle = answering(500);
    expect((await pull('--frozen')).code).toBe(0);
    expect(tree()).toEqual(before);
  });

  it('clears up after itself when asked to stop', async () => {
    const project = await pulled();
    const before = project.tree();
    await project.change({ 'one/notes.md': 'New' });
    const { asked } = holdArchives(project.proxy);
    const run = startPull(project);
    await asked();
    run.child.kill('SIGINT');
    expect([await run.exited, project.tree(), project.folders()]).toEqual([130, before, ['one', 'three', 'two']]);
  });

  it('is waited for by a second one, which then goes by its lock', async () => {
    const project = await pulled();
    await project.change({ 'one/notes.md': 'New' });
    const { asked, release } = holdArchives(project.proxy);
    const first = startPull(project, 'one');
    await asked();
    const second = startPull(project);
    await expect.poll(() => second.stderr).toContain('Waiting for another pull');
    release();
    expect([await first.exited, await second.exited]).toEqual([0, 0]);
    expect([project.folders(), project.lock().selection]).toEqual([['one'], { names: ['one'] }]);
  });
});
