import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { GARDEN, PLAN, runPlan, SEASON, SHARE } from '../client/garden.js';
import { answering } from '../client/proxy.js';
import { treeOf } from '../client/tree.js';
import { sha256, skillText, tempFolder, writeFiles } from '../support/files.js';
import { RUNS } from '../support/properties.js';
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

it('any run of commits, selections and layouts ends as a first pull would, with the user’s files in place', async () => {
  const folders = ['a', 'a/b', 'c', 'team', 'x/d'];
  const edit = fc.oneof(
    fc.tuple(fc.constantFrom(...folders), fc.nat(2)).map(([folder, text]) => ({
      [`${folder}/SKILL.md`]: text === 0 ? null : skillText(folder.split('/').at(-1), { body: `Steps ${text}` }),
    })),
    // A path may turn from a file into a folder, and back.
    fc
      .tuple(fc.constantFrom(...folders, 'lib'), fc.constantFrom('f', 'f/g'), fc.nat(2))
      .map(([folder, file, text]) => [{ [`${folder}/f`]: null }, { [`${folder}/${file}`]: `Text ${text}` }]),
  );
  const round = fc.record({
    edits: fc.array(edit, { maxLength: 4 }),
    layout: fc.constantFrom('flat', 'source'),
    picks: fc.array(fc.nat(), { maxLength: 3 }),
    litter: fc.nat(),
  });
  const start = Object.fromEntries(
    [...folders, 'keep'].map((folder) => [`${folder}/SKILL.md`, skillText(folder.split('/').at(-1))]),
  );
  const { url, change, service } = await setUp({ files: start, source: { share: ['lib'] } });

  const property = fc.asyncProperty(fc.array(round, { minLength: 3, maxLength: 3 }), async (rounds) => {
    const [user, own] = [makeProject(), {}];
    await change(start);
    for (const { edits, layout, picks, litter } of rounds) {
      for (const changes of edits.flat()) await change(changes);
      const listed = await service.names();
      const args = [url, ...picks.map((pick) => listed[pick % listed.length]), '--layout', layout, '--to', 'skills'];
      const first = makeProject();
      expect([(await first.pull(...args)).code, await user.pull(...args)]).toMatchObject([0, { code: 0 }]);
      const expected = treeOf(first.path('skills'));
      expect([treeOf(user.path('skills')), user.lock()]).toEqual([{ ...expected, ...own }, first.lock()]);

      const skillFiles = Object.keys(expected).filter((path) => path.endsWith('SKILL.md'));
      const env = skillFiles[litter % skillFiles.length].replace('SKILL.md', '.env');
      writeFiles(user.path('skills'), { [env]: 'Mine' });
      own[env] = sha256('Mine');
    }
  });
  await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 30 });
});
