import fc from 'fast-check';
import { expect, it } from 'vitest';
import { treeOf } from '../../client/tree.js';
import { makeProject, setUp } from '../../pull/project.js';
import { sha256, skillText, writeFiles } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';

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
