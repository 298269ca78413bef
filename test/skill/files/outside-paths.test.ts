import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Digests } from '../../../src/skill/files/digest.js';
import { outsidePathsIn, outsidePathsOf } from '../../../src/skill/files/outside-paths.js';
import { loadSkill } from '../../../src/skill/files/load.js';
import { skillText, tempFolder } from '../../support/files.js';
import { rulesWith, scanFolder } from '../support.js';

const PLACE = { path: 'kit/skills/bake', pluginPath: 'kit' };
const pathsIn = (text: string, place: object = PLACE) => outsidePathsIn(text, 'SKILL.md', place, () => false);

test.each([
  ['Read [the base](../base/SKILL.md#setup) first.', 'kit/skills/base/SKILL.md'],
  ['Read ../base/SKILL.md.', 'kit/skills/base/SKILL.md'],
  ['先读 ../base/SKILL.md，再开始。', 'kit/skills/base/SKILL.md'],
  ['Run `python ./../base/run.py --all`', 'kit/skills/base/run.py'],
  ['```\ncd ..\\base\\\n```', 'kit/skills/base'],
  ['[a](<../../my notes.md>) [b](../../my%20notes.md)', 'kit/my notes.md'],
  ['"${CLAUDE_PLUGIN_ROOT}"/lib/a.sh $CLAUDE_PLUGIN_ROOT/lib/a.sh', 'kit/lib/a.sh'],
  ['${CLAUDE_SKILL_DIR}/../base/a {baseDir}/../base/a', 'kit/skills/base/a'],
])('%j points at %s', (text, path) => {
  expect(pathsIn(text)).toEqual([path]);
});

test.each([
  'references/a.md $SKILL_DIR/a.md ../bake/a.md ${CLAUDE_PLUGIN_ROOT}/skills/bake/a.md',
  '../../../../etc/passwd ../../../',
  'https://example.com/a/../b and .../more',
])('%j points at nothing else in the source', (text) => {
  expect(pathsIn(text)).toEqual([]);
});

test('without a manifest, the plugin is the folder that holds skills/', () => {
  expect(pathsIn('${CLAUDE_PLUGIN_ROOT}/a.md', { path: 'kit/skills/bake' })).toEqual(['kit/a.md']);
});

test('no text leads out of the source or into the skill', () => {
  const piece = fc.constantFrom('..', '/', '\\', '.', ' ', 'bake', '%2e', '%2f', '%', '<', '>', '$SKILL_DIR');
  const isSound = (path: string) => !/^\/|(^|\/)\.{0,2}(\/|$)|^kit\/skills\/bake(\/|$)/.test(path);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => pathsIn(pieces.join('')).every(isSound)),
    { seed: 1, numRuns: 2000 },
  );
});

test('a skill’s own Markdown counts, each file from its folder, and shared files do not', async () => {
  const folder = tempFolder({
    'bake/SKILL.md': skillText('bake', { body: '../one/SKILL.md' }),
    'bake/references/a.md': '../SKILL.md ../../two/SKILL.md ../three/SKILL.md',
    'bake/run.py': '../four/a.py',
    'docs/a.md': '../../../five/SKILL.md',
  });
  const { skills } = await scanFolder(folder, rulesWith({ share: ['docs'] }));
  const paths = await outsidePathsOf(await loadSkill(skills[0], new Digests()));
  expect(paths).toEqual(['one/SKILL.md', 'three/SKILL.md', 'two/SKILL.md']);
});
