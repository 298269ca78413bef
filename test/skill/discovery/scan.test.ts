import { expect, test } from 'vitest';
import { deprecationOf, isInternal, isInvocable } from '../../../src/skill/format/frontmatter-flags.js';
import { priorityOf } from '../../../src/skill/discovery/priority.js';
import { skillText, tempFolder } from '../../support/files.js';
import { manifest, marketplace, rulesWith, scanFolder } from '../support.js';

const skillsAt = (...folders: string[]) =>
  Object.fromEntries(folders.map((folder) => [`${folder}/SKILL.md`, skillText(folder.split('/').at(-1)!)]));

async function discover(files, keys = {}) {
  const { skills, diagnostics } = await scanFolder(tempFolder(files), rulesWith(keys));
  return {
    skills: skills as never[],
    plugins: Object.fromEntries(skills.map(({ path, plugin }) => [path, plugin])),
    paths: skills.map(({ path }) => path).sort(),
    diagnostics: [...diagnostics, ...skills.flatMap((skill) => skill.diagnostics)],
  };
}

test('a skill belongs to the nearest plugin, of any host, under a valid name', async () => {
  const { plugins, diagnostics } = await discover({
    ...skillsAt('a/skills/x', 'a/inner/skills/y', 'b/skills/x', 'c/skills/x', 'd/skills/x', 'loose'),
    ...manifest('a', { name: 'My Plugin_1', skills: ['../loose', '../../elsewhere', '/etc'] }),
    ...manifest('a/inner', { name: 'inner' }, '.cursor-plugin/plugin.json'),
    'b/.codex-plugin/plugin.json': '\uFEFF{\r\n"name": "codex"\r\n}\r\n',
    ...manifest(
      '.',
      { plugins: [{ name: 'local', source: { source: 'local', path: './c' } }] },
      '.agents/plugins/marketplace.json',
    ),
    ...marketplace(
      { name: 'entry', source: './a/' },
      { name: 'far', source: { source: 'git-subdir', path: 'd' } },
      { name: 'out', source: '..' },
    ),
  });
  expect(diagnostics).toEqual([]);
  expect(plugins).toStrictEqual({
    'a/skills/x': 'my-plugin-1',
    'a/inner/skills/y': 'inner',
    'b/skills/x': 'codex',
    'c/skills/x': 'local',
    'd/skills/x': undefined,
    loose: undefined,
  });
});

test('a plugin’s link to a skill outside it gives it that skill, below the original and never past exclude', async () => {
  const files = {
    ...skillsAt('z/skills/sweep', 'a/skills/mop'),
    ...manifest('a', { name: 'house' }),
    'a/skills/sweep': { symlink: '../../z/skills/sweep' },
    'a/alias': { symlink: 'skills/mop' },
  };
  const { plugins, skills } = await discover(files);
  expect(plugins).toStrictEqual({ 'a/skills/mop': 'house', 'a/skills/sweep': 'house', 'z/skills/sweep': undefined });
  expect(skills.filter(priorityOf)).toMatchObject([{ path: 'a/skills/sweep' }]);
  expect((await discover(files, { exclude: ['z'] })).paths).toEqual(['a/skills/mop']);
});

test('a skill at the top of a nested source says that it keeps files from being shared', async () => {
  const files = { 'SKILL.md': skillText('repo'), 'SALT.md': '', ...skillsAt('a') };
  expect((await discover(files, { nested: true, share: ['SALT.md'] })).diagnostics).toMatchObject([
    { code: 'file-withheld' },
  ]);
});

test('entries at the root divide the skills by their lists, and those left over are reported once, unnamed', async () => {
  const { plugins, diagnostics } = await discover({
    ...skillsAt('skills/pdf', 'art/paint', 'skills/secret', 'skills/other'),
    ...marketplace(
      { name: 'docs', source: './', skills: './skills/pdf' },
      { name: 'art', source: './', skills: ['./art/'] },
    ),
  });
  expect(plugins).toStrictEqual({
    'skills/pdf': 'docs',
    'art/paint': 'art',
    'skills/secret': undefined,
    'skills/other': undefined,
  });
  expect(diagnostics).toMatchObject([
    { code: 'outside-manifest', path: '.claude-plugin', message: expect.stringMatching(/^2 skills/) },
  ]);
  expect(JSON.stringify(diagnostics)).not.toContain('secret');
});

test.each([
  ['{\n"name": "secret"\n"a": 1}', 'not valid JSON'],
  ['', 'not valid JSON'],
  ['null', 'no "name"'],
  ['{"name": "菜园"}', 'no "name"'],
  ['{"name": "garden", "skills": {"a": 1}}', '"skills"'],
  [Buffer.from('\uFEFF{"name": "a"}', 'utf16le'), 'UTF-8'],
  ['['.repeat(400_000) + ']'.repeat(400_000), 'no "name"'],
  [' '.repeat(2 ** 20 + 1), '1 MiB'],
  [{ symlink: '../../outside.json' }, 'link'],
])('a broken manifest (%#) leaves its skills in a plugin named for the folder', async (content, cause) => {
  const files = {
    ...skillsAt('garden/skills/x'),
    'garden/.claude-plugin/plugin.json': content,
    'outside.json': '{"name": "secret"}',
  };
  const { plugins, diagnostics, skills } = await discover(files);
  expect(plugins).toEqual({ 'garden/skills/x': 'garden' });
  expect(skills[0].isPluginUnknown).toBe(cause === '"skills"' ? undefined : true);
  expect(diagnostics).toMatchObject([
    { level: 'warning', code: 'manifest-invalid', message: expect.stringContaining(cause) },
  ]);
  expect(JSON.stringify(diagnostics)).not.toContain('secret');
  expect(await discover(files, { exclude: ['garden'] })).toMatchObject({ paths: [], diagnostics: [] });
});

test('a manifest serves the nested skills that it names, and no others', async () => {
  const { paths, diagnostics } = await discover({
    ...skillsAt('skills/bike', 'skills/bike/tube', 'skills/car', 'skills/car/assets/a/b/c/wheel'),
    ...manifest('.', { name: 'p', skills: ['./skills/bike', './skills/car/assets/a/b/c'] }),
  });
  expect(paths).toEqual(['skills/bike', 'skills/car', 'skills/car/assets/a/b/c/wheel']);
  expect(diagnostics).toMatchObject([{ code: 'nested-skill', path: 'skills/bike', file: 'tube/SKILL.md' }]);
});

test.each([
  [{ exclude: ['tests'] }, ['.hidden/d', 'a (old)/b', 'skills/tests']],
  [{ exclude: ['./tests/', '**/d', 'a (old)'] }, ['skills/tests']],
  [{ include: ['tests/*/SKILL.md'] }, ['tests/c']],
  [{ include: ['{tests,skills}'], exclude: ['*', '!tests/c'] }, ['tests/c']],
])('%j chooses %j', async (keys, paths) => {
  expect((await discover(skillsAt('a (old)/b', 'tests/c', '.hidden/d', 'skills/tests'), keys)).paths).toEqual(paths);
});

test('a lenient, nested, example or template skill stands below a proper one', async () => {
  const { skills } = await discover(
    {
      ...skillsAt('deep/.down/y', 'deep/.down/y/inner', 'templates/x', 'a/examples/x', 'testing/x'),
      'titled/SKILL.md': skillText('Titled'),
    },
    { nested: true, lenientNames: true },
  );
  const proper = skills.filter((skill) => priorityOf(skill) === 0).map(({ path }) => path);
  expect([skills.length, proper.sort()]).toEqual([6, ['deep/.down/y', 'testing/x']]);
});

test('a file that is nearly SKILL.md is reported, and a page about skills is not', async () => {
  const { diagnostics } = await discover({
    'a/SKILL.md.txt': '',
    'b/SKILLS.md': skillText('other'),
    'c/skills.md': skillText('c'),
    'docs/skills.md': '# About skills',
    'SKILLS.md': '# Index',
    ...skillsAt('d'),
    'd/SKILL.txt': '',
  });
  expect(diagnostics.map(({ code, path }) => `${code} ${path}`).sort()).toEqual(
    ['a', 'b', 'c'].map((path) => `file-name-near ${path}`),
  );
});

test.each(['true', 'yes', 'on', '1', '"True"', 'YES'])('%s turns each mark on', async (yes) => {
  const { skills } = await discover({
    'a/SKILL.md': skillText('a', { extra: `disable-model-invocation: ${yes}` }),
    'b/SKILL.md': skillText('b', { extra: `metadata:\n  internal: ${yes}\n  deprecated: ${yes}` }),
  });
  expect(skills.map((skill) => [isInvocable(skill), isInternal(skill), deprecationOf(skill)])).toEqual([
    [false, false, undefined],
    [false, true, 'This skill is deprecated.'],
  ]);
});

test.each(['false', 'no', 'off', '0', '"False"'])('%s turns each mark off, and the policy on', async (no) => {
  const extra = `disable-model-invocation: ${no}\nuser-invocable: ${no}\nmetadata:\n  internal: ${no}\n  deprecated: ${no}`;
  const { skills } = await discover({
    'a/SKILL.md': skillText('a', { extra }),
    'b/SKILL.md': skillText('b', { extra: 'metadata:\n  deprecated: Use a.' }),
    'b/agents/openai.yaml': `\uFEFF---\r\ninterface:\r\n  note: "${'long '.repeat(1000)}"\r\npolicy:\r\n  allow_implicit_invocation: ${no}\r\n`,
  });
  expect(skills.map((skill) => [isInvocable(skill), deprecationOf(skill)])).toEqual([
    [true, undefined],
    [false, 'Use a.'],
  ]);
});

test('a policy that cannot be read is reported, and keeps its skill from models', async () => {
  const { skills, diagnostics } = await discover({
    ...skillsAt('a'),
    'a/agents/openai.yaml': 'policy:\n\tallow_implicit_invocation: false\n',
  });
  expect(diagnostics).toMatchObject([{ code: 'manifest-invalid', path: 'a', file: 'agents/openai.yaml', line: 2 }]);
  expect(isInvocable(skills[0])).toBe(false);
});

const STANDARD = { $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json' };

test('Agent Plugins and Copilot manifests make plugins, and another program’s plugin.json does not', async () => {
  const { plugins, diagnostics } = await discover({
    ...skillsAt('a/skills/x', 'b/skills/x', 'c/skills/x', 'd/x', 'e/skills/x', 'f/x'),
    ...manifest('a', { ...STANDARD, name: 'open' }, 'plugin.json'),
    ...manifest('b', { ...STANDARD, name: 'copilot' }, '.github/plugin/plugin.json'),
    ...manifest('c', { name: 'Charts', type: 'panel' }, 'plugin.json'),
    'd/plugin.json': '{"name": "Charts"',
    'e/plugin.json': '',
    'f/plugin.json': JSON.stringify(STANDARD).slice(0, -1),
  });
  expect(Object.values(plugins).filter(Boolean).sort()).toEqual(['copilot', 'e', 'f', 'open']);
  expect(diagnostics.map(({ code, path }) => `${code} ${path}`)).toEqual([
    'manifest-invalid e/plugin.json',
    'manifest-invalid f/plugin.json',
  ]);
});

test('a trailing comma or a comment in a manifest changes nothing but for a warning', async () => {
  const { plugins, skills, diagnostics } = await discover({
    ...skillsAt('a/skills/x', 'b/skills/x'),
    'a/.claude-plugin/plugin.json': '{\n"name": "garden",\n}',
    '.claude-plugin/marketplace.json': '{"plugins": [{"name": "shed", "source": "./b"}, /* more */]}',
  });
  expect(plugins).toEqual({ 'a/skills/x': 'garden', 'b/skills/x': 'shed' });
  expect(skills.filter((skill) => skill.isPluginUnknown)).toEqual([]);
  expect(diagnostics.map(({ message }) => message.includes('trailing comma'))).toEqual([true, true]);
});

test('below a marketplace that cannot be read, every skill’s plugin is unknown', async () => {
  const { skills } = await discover({ ...skillsAt('m/p/skills/x', 'y'), 'm/.claude-plugin/marketplace.json': '{"plu' });
  expect(skills.filter((skill) => skill.isPluginUnknown).map(({ path }) => path)).toEqual(['m/p/skills/x']);
});

test.each(['test', 'Tests', '__tests__', 'a/fixtures', 'test-fixtures', 'testdata', 'TestData', 'test_data', '.test'])(
  'a skill under %s is not served, and a note says so',
  async (folder) => {
    const { paths, diagnostics } = await discover({
      ...skillsAt(`${folder}/ops/skills/page`, 'templates/x', 'examples/y', 'skills/test', 'contest/z'),
      ...manifest(`${folder}/ops`, { name: 'ops', skills: './skills/page' }),
    });
    expect(paths).toEqual(['contest/z', 'examples/y', 'skills/test', 'templates/x']);
    expect(diagnostics).toMatchObject([{ level: 'info', code: 'test-skill', path: `${folder}/ops/skills/page` }]);
  },
);

test.each([
  [{ include: ['a/tests'] }, {}, ['page', 'x']],
  [{ include: ['**/page'] }, {}, ['page']],
  [{ include: ['a', '**', '**/skills/*'] }, {}, []],
  [{}, manifest('a', { name: 'a', skills: ['./tests/ops/skills'] }), ['page']],
  [{}, marketplace({ name: 'ops', source: './a/tests/ops' }), ['page']],
  [{}, marketplace({ name: 'a', source: './a' }), []],
  [{}, { ...manifest('p', { name: 'p' }), 'p/skills/page': { symlink: '../../a/tests/ops/skills/page' } }, []],
])('among tests, %j and %j serve %j', async (keys, files, names) => {
  const { skills } = await discover(
    { ...skillsAt('a/tests/ops/skills/page', 'a/tests/ops/fixtures/x'), ...files },
    keys,
  );
  expect(skills.map(({ name }) => name).sort()).toEqual(names);
});

test('a link under another name tells nothing of the skill behind it', async () => {
  const { paths, diagnostics } = await discover({
    ...skillsAt('hr/skills/layoffs'),
    ...manifest('pub', { name: 'pub' }),
    'pub/skills/other': { symlink: '../../hr/skills/layoffs' },
  });
  expect(paths).toEqual(['hr/skills/layoffs']);
  expect(diagnostics).toMatchObject([{ code: 'name-mismatch', path: 'pub/skills/other' }]);
  expect(JSON.stringify(diagnostics)).not.toContain('layoffs');
});

test('the skill at the top of a source goes by the source’s name made valid, whatever its tests hold', async () => {
  const folder = tempFolder({ 'SKILL.md': skillText('sheetcli'), ...skillsAt('tests/x') });
  const { skills } = await scanFolder(folder, rulesWith(), { baseName: 'SheetCLI' });
  expect(skills).toMatchObject([{ header: { name: 'sheetcli' }, innerSkills: ['tests/x'] }]);
});
