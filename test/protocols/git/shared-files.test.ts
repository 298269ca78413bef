import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placeSharedFiles, rootsOf } from '../../../src/protocols/git/shared-files.js';
import { skillText, tempFolder } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { startService } from '../../support/service.js';
import { bearer, keyFor } from '../../access/company.js';
import { CATALOG, clone } from '../git-client.js';

const OURS = [
  '.claude-plugin/marketplace.json',
  '.claude-plugin/plugin.json',
  '.gitattributes',
  'gemini-extension.json',
  'revisions.json',
];

function plugin(name: string, files: Record<string, string>, skillFolder = `skills/${name}-plan`) {
  const all = {
    '.claude-plugin/plugin.json': JSON.stringify({ name }),
    [`${skillFolder}/SKILL.md`]: skillText(`${name}-plan`),
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([path, text]) => [`plugins/${name}/${path}`, text]));
}

const serve = (files, settings = {}) =>
  startService({ sources: [{ id: 'team', dir: tempFolder(files), share: ['**', '**/.*', '**/.*/**'] }], ...settings });

/** The files that lie in no skill and are not ours. */
async function placedIn({ git }) {
  const paths = (await git('-c', 'core.quotePath=false', 'ls-files')).split('\n');
  return paths.filter((path) => !OURS.includes(path) && !/^skills\/\w+-plan\/(SKILL\.md$|_shared\/)/.test(path));
}

test('a shared file lies where ../../x and the plugin’s root lead, and still in the skill', async () => {
  const files = { 'lib/dig.sh': '#!/bin/sh\n', 'skills/outdoor/SEASONS.md': 'Spring.\n' };
  const { url } = await serve({
    ...plugin('garden', files, 'skills/outdoor/garden-plan'),
    'README.md': 'Of the repository.',
  });
  const cloned = await clone(url + CATALOG);
  expect(await placedIn(cloned)).toEqual(['lib/dig.sh', 'outdoor/SEASONS.md', 'skills/outdoor/SEASONS.md']);
  expect(cloned.read('skills/garden-plan/../../outdoor/SEASONS.md').toString()).toBe('Spring.\n');
  expect(cloned.read('skills/garden-plan/_shared/plugins/garden/lib/dig.sh').toString()).toBe('#!/bin/sh\n');
  expect(await cloned.git('ls-files', '--stage', 'lib')).toMatch(/^100755/);
});

test('nothing lies where an editor would load or run it', async () => {
  const loaded =
    `hooks/hooks.json Hooks/run.sh hooks.json commands/go.md agents/dig.md bin/dig .mcp.json mcp.json settings.json
    gemini-extension.json revisions.json CLAUDE.md GEMINI.md docs/AGENTS.md docs/.env.example .github/agents/dig.md
    output-styles/terse.md policies/allow.toml package.json com.example.editor/hooks.json skills/README.md
    skills/kitchen-plan/extra.md CLAUDE~1/hooks.json ho\u200Coks/hooks.json`.split(/\s+/);
  const files = Object.fromEntries([...loaded, 'docs/agents/how.md'].map((path) => [path, '{}']));
  const { url } = await serve({ ...plugin('garden', files), ...plugin('kitchen', {}) });
  const cloned = await clone(url + CATALOG);
  for (const path of loaded)
    expect(existsSync(join(cloned.folder, 'skills/garden-plan/_shared/plugins/garden', path)), path).toBe(true);
  expect(await placedIn(cloned)).toEqual(['docs/agents/how.md']);
  expect(JSON.parse(cloned.read('gemini-extension.json')).name).toBe('skill-catalog');
});

test('a path that two plugins want for different bytes is given to neither, until each has a collection', async () => {
  const { url, get } = await serve(
    {
      ...plugin('garden', { 'TOOLS.md': 'Spade.', LICENSE: 'Same.', notes: 'A file.', 'Guide.md': 'One.' }),
      ...plugin('kitchen', {
        'TOOLS.md': 'Spoon.',
        LICENSE: 'Same.',
        'notes/a.md': 'In a folder.',
        'guide.md': 'Two.',
      }),
    },
    {
      collections: [{ id: 'garden', skills: ['team/garden:*'] }],
      access: {
        keys: [keyFor('boss', 'all'), keyFor('gardener', 'garden')],
        rules: [
          { groups: ['all'], allow: ['*/*'] },
          { groups: ['garden'], allow: ['team/garden:*'] },
        ],
      },
    },
  );
  const conflicts = async (key: string) =>
    (await get('/diagnostics', bearer(key))).json.diagnostics.filter(({ message }) =>
      message.includes('a collection for each'),
    );
  expect(await placedIn(await clone(url + CATALOG, { key: 'boss-key' }))).toEqual(['LICENSE']);
  expect((await conflicts('boss-key')).filter(({ message }) => message.includes('TOOLS.md'))).toHaveLength(2);

  expect((await clone(`${url}/git/collections/garden.git`, { key: 'boss-key' })).read('TOOLS.md').toString()).toBe(
    'Spade.',
  );
  expect((await clone(url + CATALOG, { key: 'gardener-key' })).read('TOOLS.md').toString()).toBe('Spade.');
  expect(await conflicts('gardener-key')).toEqual([]);
});

test('what is placed can be checked out on any file system, and has the bytes that each skill expects', () => {
  const path = fc.array(fc.constantFrom('a', 'A', 'b'), { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const files = fc.uniqueArray(fc.record({ path, digest: fc.constantFrom('1', '2') }), {
    selector: (file) => file.path,
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.array(files, { maxLength: 3 }), (plugins) => {
      const skills = plugins.map((own, at) => ({
        name: `s${at}`,
        roots: rootsOf({ path: `p${at}/skills/s`, pluginPath: `p${at}` }),
        sharedFiles: own.map(({ path, digest }) => ({ path: `_shared/p${at}/${path}`, digest })),
      }));
      const { copies, conflicts } = placeSharedFiles(skills);
      const placed = [...copies.keys()].map((each) => each.toLowerCase());
      for (const each of placed) {
        expect(placed.filter((other) => other.startsWith(`${each}/`))).toEqual([]);
        expect(
          new Set(plugins.flat().flatMap(({ path, digest }) => (path.toLowerCase() === each ? digest : []))).size,
        ).toBe(1);
      }
      for (const { path } of plugins.flat())
        expect(copies.has(path)).toBe(!conflicts.some((each) => each.path === path));
    }),
    RUNS,
  );
});
