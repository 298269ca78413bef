import { describe, expect, it } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { startService } from '../support/service.js';
import { CALLERS } from './callers.js';

const manifest = (name: string) => JSON.stringify({ name });
const skill = (name: string, body: string) => skillText(name, { body });

const KITCHEN = {
  'kitchen/.claude-plugin/plugin.json': manifest('kitchen'),
  'kitchen/SALT.md': 'Shared salt. See [pepper](spices/pepper.md) and skills/stock/bones.md.',
  'kitchen/README.md': 'Unshared readme',
  'kitchen/spices/pepper.md': 'Pepper. See [salt](../SALT.md), mace.md and ../skills/stock/bones.md.',
  'kitchen/spices/mace.md': 'Mace',
  'kitchen/skills/guided/SKILL.md': skill('guided', 'See [salt](../../SALT.md) and `./../../README.md#top`.'),
  'kitchen/skills/guided/SALT.md': 'Own salt',
  'kitchen/skills/guided/README.md': 'Own readme',
  'kitchen/skills/guided/scripts/stir.sh': 'Stir',
  'kitchen/skills/guided/references/deep/a.md': 'See ../near/b.md and ../../scripts/stir.sh.',
  'kitchen/skills/guided/references/near/b.md': 'Near',
  'kitchen/skills/stock/SKILL.md': skill('stock', 'Kitchen stock'),
  'kitchen/skills/stock/bones.md': 'Bones',
  'barn/.claude-plugin/plugin.json': manifest('barn'),
  'barn/skills/stock/SKILL.md': skill('stock', 'Barn stock'),
  'barn/skills/hay/SKILL.md': skill('hay', 'Hay'),
};

describe.each(CALLERS)('the read tool over %s', (_, toolsOf) => {
  const toolsFor = async (files, keys = {}) =>
    toolsOf(await startService({ sources: [{ id: 'local', dir: tempFolder(files), ...keys }] }));
  const inKitchen = (files = {}) => toolsFor({ ...KITCHEN, ...files }, { share: ['**/SALT.md', 'kitchen/spices'] });

  it('gives the outside file that SKILL.md writes, and never the skill’s own of that name', async () => {
    const { read } = await inKitchen();
    expect(await read('../../SALT.md')).toMatch(/^Shared salt/);
    expect(await read('SALT.md')).toBe('Own salt');
    for (const path of ['../../README.md', '..\\..\\README.md#top', '${CLAUDE_SKILL_DIR}/../../README.md'])
      expect(await read(path)).toMatch(/^Error \(resource_not_found\).*"share"(?!.*Did you mean)/s);
  });

  it('takes every placeholder', async () => {
    const { read } = await inKitchen();
    for (const start of ['${CLAUDE_SKILL_DIR}', '$CLAUDE_SKILL_DIR', '${SKILL_DIR}', '"$SKILL_DIR"', '{baseDir}'])
      expect(await read(`${start}/scripts/stir.sh`)).toBe('Stir');
    for (const root of ['${CLAUDE_PLUGIN_ROOT}', '$CLAUDE_PLUGIN_ROOT']) {
      expect(await read(`${root}/SALT.md`)).toMatch(/^Shared salt/);
      expect(await read(`${root}/skills/guided/SALT.md`)).toBe('Own salt');
      expect(await read(`${root}/skills/stock/bones.md`)).toBe('Bones');
      expect(await read(`${root}/spices/`)).toContain('_shared/kitchen/spices/mace.md (4 bytes)');
      expect(await read(`${root}/README.md`)).toMatch(/^Error.*"share"/);
    }
  });

  it('follows links in reference files and shared files', async () => {
    const { read } = await inKitchen();
    for (const path of ['../scripts/stir.sh', '../../scripts/stir.sh']) expect(await read(path)).toBe('Stir');
    expect(await read('../near/b.md')).toBe('Near');
    expect(await read('../../../spices/mace.md')).toBe('Mace');
    expect(await read('spices/pepper.md')).toMatch(/^Pepper/);
    expect(await read('mace.md')).toBe('Mace');
    expect(await read('../SALT.md')).toMatch(/^Shared salt/);
    for (const start of ['.', '..', '_shared/kitchen/spices/..'])
      expect(await read(`${start}/skills/stock/bones.md`)).toBe('Bones');
  });

  it('asks the files which of two was meant', async () => {
    const files = { ...skillsNamed('guided'), 'guided/scripts/x': 'Own', 'scripts/x': 'Shared' };
    const readWith = async (text: string) =>
      (await toolsFor({ ...files, 'guided/references/a.md': text }, { share: ['scripts'] })).read('../scripts/x');
    expect(await readWith('Run ../scripts/x.')).toBe('Own');
    expect(await readWith('Run ../../scripts/x or ../scripts/x.sh')).toBe('Shared');
  });

  it('does not give an own file for an outside one that a reference file writes', async () => {
    const { read } = await toolsFor({
      'guided/SKILL.md': skill('guided', 'Run $SKILL_DIR/../run.sh'),
      'guided/run.sh': 'Own',
      'guided/README.md': 'Own',
      'guided/references/a.md': 'See [the project](../../README.md) and [ours](../README.md).',
      'guided/assets/icons/a.svg': '',
    });
    for (const path of ['../../README.md', '../run.sh']) expect(await read(path)).toMatch(/^Error.*"share"/);
    expect(await read('../README.md')).toBe('Own');
  });

  it('does not give an own file for an outside one, however SKILL.md words it', async () => {
    const bodies = ['See ../../docs/', '../../docs/<topic>.md', '_../../docs/x.md_', '请先阅读../../docs/x.md文件'];
    const files = bodies.flatMap((body, at) => [
      [`s${at}/SKILL.md`, skill(`s${at}`, body)],
      [`s${at}/docs/x.md`, 'Own'],
      [`s${at}/docs/deep/y.md`, at < 2 ? '' : 'Up to ../../docs/x.md'],
    ]);
    const { read } = await toolsFor(Object.fromEntries(files));
    for (const at of bodies.keys())
      expect(await read('../../docs/x.md', { name: `s${at}` })).toMatch(/^Error.*"share"/);
  });

  it('does not let a skill that is named like a folder hide that folder', async () => {
    const { read } = await toolsFor({
      ...skillsNamed('guided', 'scripts'),
      'guided/references/a.md': 'Run ../scripts/run.sh',
      'guided/scripts/run.sh': 'Own',
      'guided/templates/x.md': 'Own',
      'scripts/run.sh': 'Theirs',
      'templates/SKILL.md': 'Broken',
    });
    for (const path of ['../scripts/run.sh', '../templates/x.md']) expect(await read(path)).toBe('Own');
  });

  it('hands out a name that keeps an identical copy, or a renamed skill, with its own siblings', async () => {
    const plugins = ['alpha', 'beta'].flatMap((name) => [
      [`${name}/.claude-plugin/plugin.json`, manifest(name)],
      [`${name}/skills/start/SKILL.md`, skillText('start')],
      [`${name}/skills/finish/SKILL.md`, skill('finish', `End of ${name}`)],
    ]);
    const { activate, read } = await toolsFor(Object.fromEntries(plugins));
    for (const activated of ['beta:start', 'beta:finish']) {
      const [, name, revision] = /giving name "(.+?)".*revision "(\w+)"/.exec(await activate({ name: activated }));
      expect(await read('../finish/SKILL.md', { name, revision })).toContain('End of beta');
    }
  });

  it('keeps a sibling link in its plugin', async () => {
    const { read, activate } = await inKitchen(skillsNamed('loose'));
    expect(await read('../stock/SKILL.md')).toContain('Kitchen stock');
    expect(await read('../stock/SKILL.md', { name: 'barn:hay' })).toContain('Barn stock');
    for (const path of ['../hay/SKILL.md', '../loose/SKILL.md']) expect(await read(path)).toMatch(/^Error \(skill_not/);
    expect(await activate({ name: '/Kitchen:Stock' })).toMatch(/^<skill_content name="kitchen-stock".*\nKitchen stock/);
    expect(await activate({ name: 'barn:guided' })).toMatch(/^Error \(skill_not_found\)/);
  });

  it('reaches a skill by its folder, where that is not beside it or not its name', async () => {
    const { read } = await toolsFor(
      {
        'food/guided/SKILL.md': skill('guided', 'See ../park/a.md'),
        'food/park/SKILL.md': skillText('acme-park'),
        'food/park/a.md': 'Kerb',
        'drink/tea/SKILL.md': skill('tea', 'Leaves'),
      },
      { lenientNames: true },
    );
    expect(await read('../park/a.md')).toBe('Kerb');
    expect(await read('../../drink/tea/SKILL.md')).toContain('Leaves');
  });

  it('finds composed and decomposed names by each other, folders too', async () => {
    const [composed, decomposed] = ['caf\u00e9', 'cafe\u0301'];
    for (const [saved, asked] of [
      [composed, decomposed],
      [decomposed, composed],
    ]) {
      const files = { [`guided/${saved}/${saved}.md`]: 'Own', [`other/${saved}/a.md`]: 'Theirs' };
      const { read } = await toolsFor(
        { ...skillsNamed('guided', 'other'), ...files, [`${saved}.md`]: 'Shared' },
        { share: ['*.md'] },
      );
      expect(await read(`${asked}/${asked}.md`)).toBe('Own');
      expect(await read(`../${asked}.md`)).toBe('Shared');
      expect(await read(asked)).toBe(`${saved}/${saved}.md (3 bytes)`);
      expect(await read(`../other/${asked}`)).toBe(`${saved}/a.md (6 bytes)`);
    }
  });
});
