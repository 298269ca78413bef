import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { GARDEN, PLAN, runPlan, SEASON, SHARE } from '../client/garden.js';
import { answering } from '../client/proxy.js';
import { treeOf } from '../client/tree.js';
import { skillText, tempFolder, writeFiles } from '../support/files.js';
import { failure, LOCK, makeProject, pulled, setUp } from './project.js';

const IN_SOURCE_LAYOUT = { files: GARDEN, source: SHARE, args: ['plan', '--layout', 'source'] };

describe('in the source layout', () => {
  it('a script runs that imports a shared file and a sibling’s, and follows their changes', async () => {
    const { pull, path, lock, change, read } = await pulled(IN_SOURCE_LAYOUT);
    expect([runPlan(path('skills/team', PLAN)), read(`skills/team/${PLAN}/_shared/own.md`)]).toEqual([
      'spring loam',
      'The skill’s own',
    ]);
    expect(lock()).toMatchObject({
      lockVersion: 2,
      layout: 'source',
      skills: { plan: { path: PLAN, shared: [SEASON] } },
    });

    await change({ [SEASON]: "export default 'autumn';" });
    expect((await pull()).stdout).toContain('2 updated');
    expect(runPlan(path('skills/team', PLAN))).toBe('autumn loam');
  });

  it('the lock alone gives the same files, and vouches for them with no server', async () => {
    const origin = await pulled(IN_SOURCE_LAYOUT);
    const [fresh, copied] = [makeProject({ [LOCK]: origin.read(LOCK) }), makeProject()];
    expect([(await fresh.pull('--frozen')).code, fresh.tree()]).toEqual([0, origin.tree()]);
    cpSync(origin.cwd, copied.cwd, { recursive: true });
    origin.proxy.meddle = answering(500);
    expect((await copied.pull('--frozen')).code).toBe(0);
    expect(await copied.pull('--frozen', '--layout', 'flat')).toMatchObject(failure(2, 'layout differs'));
  });

  it('a shared file is guarded as any other, and goes with the last skill that gets it', async () => {
    const { pull, path, read } = await pulled(IN_SOURCE_LAYOUT);
    await pull('garden:soil');
    expect([existsSync(path('skills/team', PLAN)), existsSync(path('skills/team', SEASON))]).toEqual([false, true]);
    writeFiles(path('skills/team'), { [SEASON]: 'Mine', 'README.md': 'Mine' });
    expect(await pull()).toMatchObject(failure(1, `skills/team/${SEASON} was changed`));
    await pull('--force');
    await pull('farm:soil');
    expect([readdirSync(path('skills/team/plugins')), read('skills/team/README.md')]).toEqual([['farm'], 'Mine']);
  });

  it('no skill gets another version of a shared file than its own', async () => {
    const { pull, path, lock, change, configure } = await pulled({ ...IN_SOURCE_LAYOUT, kind: 'git' });
    await change({ [SEASON]: "export default 'autumn';" });
    await configure({ hold: [{ name: 'plan', source: 'team', revision: lock().skills.plan.revision }] });
    expect(await pull()).toMatchObject(failure(1, /Cannot install garden-soil, since plan needs .*--layout flat/));
    expect([runPlan(path('skills/team', PLAN)), (await pull('--frozen', '--check')).code]).toEqual(['spring loam', 0]);
  });

  it('a plugin’s copy of a skill that another plugin has too lies in its own plugin', async () => {
    const files = {
      ...GARDEN,
      'plugins/farm/skills/soil/SKILL.md': GARDEN['plugins/garden/skills/soil/SKILL.md'],
      'plugins/farm/skills/soil/kind.mjs': "export default 'loam';",
    };
    const { pull, lock } = await pulled({ files, args: ['plan', '--layout', 'source'] });
    await pull();
    expect(lock().skills.soil.path).toBe('plugins/garden/skills/soil');
  });

  it('nothing is written through a link', async () => {
    const { pull, url, path } = await setUp({ files: GARDEN });
    const outside = tempFolder();
    writeFiles(path('skills'), { 'team/mine.md': 'Mine' });
    symlinkSync(outside, path('skills/team/plugins'));
    expect(await pull(url, '--layout', 'source', '--to', 'skills')).toMatchObject(failure(1, 'in the way'));
    expect([(await pull(url, '--layout', 'source', '--to', 'skills', '--force')).code, readdirSync(outside)]).toEqual([
      0,
      [],
    ]);
  });
});

it('the flat layout names the skills whose paths lead nowhere, and gives way to the other', async () => {
  const files = {
    ...GARDEN,
    'base/SKILL.md': skillText('base'),
    'top/SKILL.md': skillText('top', { body: 'See ../base/SKILL.md' }),
  };
  const { pull, url, path, folders, lock } = await setUp({ files, source: SHARE });
  const { code, stderr } = await pull(url, '--to', 'skills');
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/^plan points at \.\.\/soil\/SKILL\.md.*--layout source\.\n$/),
  ]);
  const flat = treeOf(path('skills'));
  await pull('--layout', 'source');
  expect([folders(), runPlan(path('skills/team', PLAN))]).toEqual([['team'], 'spring loam']);
  await pull('--layout', 'flat');
  expect([treeOf(path('skills')), lock().lockVersion]).toEqual([flat, 1]);
});
