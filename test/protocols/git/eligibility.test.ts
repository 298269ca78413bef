import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repositoryContents } from '../../../src/protocols/git/contents.js';
import { ineligibleForGit } from '../../../src/protocols/git/eligibility.js';
import { UploadRequest } from '../../../src/protocols/git/wire.js';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { RUNS } from '../../support/properties.js';
import { startService } from '../../support/service.js';
import { CATALOG, clone } from '../git-client.js';

const STRICT = { settings: ['core.protectHFS=true', 'core.protectNTFS=true'] };

const UNFIT = {
  'short-name': { 'GIT~1/config': '' },
  hfs: { '\u200C.git/config': '' },
  stream: { 'git~1::$INDEX_ALLOCATION/config': '' },
  modules: { 'gitmod~1': '[submodule "../x"]\n' },
  device: { 'Aux.md': '' },
  colon: { 'a:b.md': '' },
  period: { 'notes./a.md': '' },
  long: { [`${'folder/'.repeat(10).replaceAll('folder', 'f'.repeat(90))}a.md`]: '' },
  encoding: { '.gitattributes': '*.md working-tree-encoding\n' },
  'long-line': { '.gitattributes': `${'a'.repeat(3000)} text\n` },
  nul: {},
};

const reasonsOf = async ({ get }) =>
  Object.fromEntries(
    (await get('/diagnostics')).json.diagnostics
      .filter(({ code }) => code === 'protocol-ineligible')
      .map(({ path, message }) => [path, message]),
  );

test('a skill that would fail a checkout is left out with its reason, and so is an internal one without', async () => {
  const files = Object.entries(UNFIT).flatMap(([name, inside]) =>
    Object.entries({ ...inside, 'SKILL.md': skillText(name) }).map(([path, text]) => [`${name}/${path}`, text]),
  );
  const dir = tempFolder({
    ...Object.fromEntries(files),
    ...skillsNamed('fine'),
    'fine/.gitattributes': '*.bin filter=lfs\n',
    'fine/auxiliary/git~2/.gitkeep': '',
    'inner/SKILL.md': skillText('inner', { extra: 'metadata:\n  internal: true' }),
  });
  const service = await startService({ sources: [{ id: 'local', dir }] });
  expect((await clone(service.url + CATALOG, STRICT)).skills()).toEqual(['fine']);
  expect(Object.keys(await reasonsOf(service)).sort()).toEqual(Object.keys(UNFIT).sort());
  expect(await service.names()).toEqual(expect.arrayContaining(Object.keys(UNFIT)));

  const { skills, leftOut } = await repositoryContents(service.catalog.reader());
  expect(skills).toHaveLength(1);
  expect(leftOut.map(({ name }) => name)).toEqual([...Object.keys(UNFIT), 'inner'].sort());
  expect(leftOut).toContainEqual({ name: 'inner', source: 'local', reason: expect.stringContaining('internal') });
});

test('a name that only a git source can hold is left out too', async () => {
  const { url: remote, git } = makeRepository(skillsNamed('fine', 'long'));
  git(
    'update-index',
    '--add',
    '--cacheinfo',
    `100644,${git('rev-parse', 'HEAD:fine/SKILL.md')},long/${'潮'.repeat(86)}`,
  );
  git('commit', '-m', 'Add a long name');
  const service = await startService({ sources: [{ id: 'team', git: remote }] });
  expect((await clone(service.url + CATALOG)).skills()).toEqual(['fine']);
  expect((await reasonsOf(service)).long).toContain('255 bytes');
});

test('of skills that editors would know by one name, a repository holds one', async () => {
  const plugin = (name: string) => ({
    [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
    [`${name}/skills/access/SKILL.md`]: skillText('access', { description: `Of ${name}.` }),
  });
  const dir = tempFolder({
    ...plugin('discord'),
    ...plugin('garden'),
    'tide-table/SKILL.md': skillText('Tide Table'),
    'nameless/SKILL.md': '---\ndescription: Has no name.\n---\n',
  });
  const service = await startService({
    sources: [{ id: 'team', dir, lenientNames: true }],
    collections: [{ id: 'garden', skills: ['team/garden:*'] }],
  });
  expect(await service.names()).toEqual(['access', 'garden-access', 'nameless', 'tide-table']);
  expect((await clone(service.url + CATALOG)).skills()).toEqual(['access', 'tide-table']);
  expect((await clone(`${service.url}/git/collections/garden.git`)).skills()).toEqual(['garden-access']);
  expect(await reasonsOf(service)).toEqual({
    'garden/skills/access': expect.stringContaining('another skill is called "access"'),
    nameless: expect.stringContaining('no name'),
  });
});

test('every path that is let through is one that git takes into an index', async () => {
  const piece = fc.constantFrom(
    '.git',
    '.GiT',
    'git',
    '~1',
    '~2',
    '.',
    ' ',
    ':',
    '\u200D',
    '\uFEFF',
    '/',
    'modules',
    'a',
  );
  const paths = fc
    .sample(fc.array(piece, { minLength: 1, maxLength: 4 }), { ...RUNS, numRuns: RUNS.numRuns * 10 })
    .map((pieces) => pieces.join(''))
    .filter((path) => !path.split('/').includes(''));
  const allowed = new Set<string>();
  for (const path of paths) {
    const entry = { name: 'tide', version: { header: { frontmatter: { name: 'tide' } } } };
    // Each in a folder of its own, since one path's file may be another's folder.
    if (!(await ineligibleForGit({ entry, files: new Map([[path, { path, size: 0 }]]) })))
      allowed.add(`${allowed.size}/${path}`);
  }
  expect(allowed.size).toBeGreaterThan(100);

  const { folder, git } = makeRepository({});
  const input = [...allowed].map((path) => `100644 ${'1'.repeat(40)}\t${path}\0`).join('');
  const settings = STRICT.settings.flatMap((setting) => ['-c', setting]);
  execFileSync('git', [...settings, 'update-index', '-z', '--index-info'], { cwd: folder, input });
  expect(git('ls-files', '-z').split('\0').filter(Boolean).sort()).toEqual([...allowed].sort());
});

test('any body is either read or refused as invalid', () => {
  const piece = fc.oneof(
    fc.constantFrom('0000', '0001', '0003', '0004', '0009done\n', 'ffff', '000bwant a\n'),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.constantFrom(0, 2), fc.array(piece), (version, pieces) => {
      try {
        expect(new UploadRequest(version, Buffer.from(pieces.join(''))).refs('id').toString()).toMatch(/0000$/);
      } catch (error) {
        expect(error.code).toBe('invalid_request');
      }
    }),
    RUNS,
  );
});
