import { existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Catalog } from '../../../../src/catalog/catalog.js';
import { configSchema } from '../../../../src/config/schema.js';
import { SILENT } from '../../../../src/runtime/log.js';
import { SkillFinder } from '../../../../src/skill/discovery/find-at.js';
import { Changes } from '../../../../src/sources/folder/changes.js';
import {
  describeScan,
  describeSkill,
  manifest,
  marketplace,
  PLACE,
  rulesWith,
  scanFolder,
  scanTree,
} from '../../../skill/support.js';
import { skillText, tempFolder, writeFiles } from '../../../support/files.js';
import { makeRepository } from '../../../support/git.js';
import { RUNS } from '../../../support/properties.js';

const SKILLS = [
  'p/skills/a',
  'p/skills/b',
  'q/skills/a',
  'skills/c',
  'p/skills/a/d',
  'p/skills/b/assets/e',
  'docs',
  'p/tests/f',
];
const MANIFESTS = ['p/.claude-plugin', 'q/.claude-plugin', '.claude-plugin'];
const FOLDERS = [...SKILLS, ...MANIFESTS, 'p', 'q', 'p/skills', 'p/tools', 'skills/c/agents', 'skills/c/evals'];
const FILES = ['p/SALT.md', 'q/SALT.md', 'SALT.md', 'docs/x.md', 'p/tools/y.py', 'skills/c/z.md', 'p/skills/a/.rc'];

const START = {
  ...Object.fromEntries(SKILLS.slice(0, 5).map((folder) => [`${folder}/SKILL.md`, skillText(basename(folder))])),
  ...Object.fromEntries(FILES.map((path) => [path, path])),
  ...manifest('p', { name: 'p' }),
  'skills/c/link': { symlink: '../../docs' },
  'p/skills/c': { symlink: '../../skills/c' },
};

const oneOf = (...values) => fc.constantFrom(...values);
const skill = oneOf(...SKILLS);

const write = fc.oneof(
  skill.map((folder) => ({ [`${folder}/SKILL.md`]: skillText(basename(folder)) })),
  fc
    .tuple(oneOf(...SKILLS, '.'), oneOf('Broken.', skillText('repo')))
    .map(([folder, text]) => ({ [join(folder, 'SKILL.md')]: text })),
  oneOf(
    ...FILES,
    'q/SKILL.md.txt',
    'p/tools/SKILL.off.md',
    'q/plugin.json',
    '.claude-plugin/marketplace.json',
    'skills/c/evals/eval_queries.json',
  ).map((path) => ({ [path]: 'Edited.' })),
  fc.tuple(skill, fc.boolean()).map(([folder, allow]) => ({
    [`${folder}/agents/openai.yaml`]: `policy:\n  allow_implicit_invocation: ${allow}\n`,
  })),
  fc
    .tuple(
      oneOf('p', 'q', '.'),
      oneOf({ name: 'r' }, { name: 's', skills: ['./skills/a/d', 'skills/b/assets', 'tests'] }, {}),
    )
    .map(([folder, json]) => manifest(folder, json)),
  oneOf(marketplace({ name: 'm', source: './q' }), marketplace({ name: 'n', source: './', skills: ['./skills/c'] })),
  fc
    .tuple(
      oneOf('skills/c/link', 'p/skills/a/link', 'docs/link'),
      oneOf('../../docs', '../../SALT.md', '../SALT.md', 'x.md'),
    )
    .map(([path, symlink]) => ({ [path]: { symlink } })),
);
const edit = fc.oneof(
  { weight: 3, arbitrary: fc.record({ write }) },
  fc.record({ remove: oneOf(...FOLDERS, ...FILES, 'SKILL.md', ...SKILLS.map((folder) => `${folder}/SKILL.md`)) }),
  fc.record({ from: oneOf(...FOLDERS), to: oneOf(...FOLDERS) }),
);
const history = fc.array(fc.array(edit, { minLength: 1, maxLength: 3 }), { minLength: 4, maxLength: 8 });
const keys = fc.record({
  share: oneOf([], ['**'], ['**/SALT.md', 'docs', '**/.rc'], ['p/tools/**']),
  include: oneOf([], [], ['p', 'skills/*']),
  exclude: oneOf([], [], ['p/skills/a'], ['**/d']),
  nested: fc.boolean(),
  lenientNames: fc.boolean(),
});

let edition = 0;

/** Gives the paths that a watcher would report. */
function apply(root: string, { write, remove, from, to }): string[] {
  const at = (path: string) => join(root, path);
  if (remove) {
    rmSync(at(remove), { recursive: true, force: true });
    return [remove];
  }
  if (from) {
    if (!existsSync(at(from)) || existsSync(at(to)) || to.startsWith(`${from}/`)) return [];
    mkdirSync(dirname(at(to)), { recursive: true });
    renameSync(at(from), at(to));
    return [from, to];
  }
  const [[path, content]] = Object.entries(write);
  if (lstatSync(at(path), { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(at(path));
  // Two writes in one tick of the clock differ in their stamps only by size.
  writeFiles(root, {
    [path]: typeof content === 'string' ? content + '\n'.repeat(++edition % 50) : (content as never),
  });
  return [path];
}

test.each(['told of each change', 'left to find the changes'])(
  'a folder’s scan, %s, equals a fresh one',
  async (how) => {
    await fc.assert(
      fc.asyncProperty(keys, history, async (chosen, steps) => {
        const [root, rules] = [tempFolder(START), rulesWith(chosen)];
        let previous = await scanFolder(root, rules);
        await describeScan(previous);
        for (const edits of steps) {
          const changes = new Changes();
          const paths = edits.flatMap((each) => apply(root, each as never));
          if (how === 'told of each change') paths.forEach((path) => changes.add(path));
          else changes.doubtAll();
          previous = await scanFolder(root, rules, { previous, compare: ({ real }) => changes.verdictOn(real) });
          expect(await describeScan(previous)).toEqual(await describeScan(await scanFolder(root, rules)));
        }
      }),
      { ...RUNS, numRuns: RUNS.numRuns / 10 },
    );
  },
);

async function openGit(git: string, chosen: object) {
  const settings = configSchema.parse({ cacheDir: tempFolder(), sources: [{ id: 'local', git, ...chosen }] });
  return Catalog.open(settings, { log: SILENT, environment: process.env, isLive: false });
}

test('a git source equals a fresh load after each commit, and so does one folder found alone', async () => {
  const served = async (catalog) => {
    const reader = catalog.reader();
    return [await reader.discover({ include: 'revision' }), reader.diagnostics({ limit: Infinity }).items];
  };
  await fc.assert(
    fc.asyncProperty(keys, history, async (chosen, steps) => {
      const [repository, rules] = [makeRepository(START), rulesWith(chosen)];
      const catalog = await openGit(repository.url, chosen);
      const finder = new SkillFinder({ ...PLACE, rules });
      for (const edits of steps) {
        for (const each of edits) apply(repository.folder, each as never);
        repository.commit();
        await catalog.sync('local');
        const { skills, diagnostics, openTree } = catalog.reader().view().sources[0].content!;
        const fresh = await describeScan(await scanTree(openTree!(), rules));
        expect(await describeScan({ skills, diagnostics })).toEqual(fresh);
        for (const path of new Set([...SKILLS, '.', ...Object.keys(fresh.skills)])) {
          const found = await finder.skillAt(openTree!(), '', path);
          expect(found && (await describeSkill(found))).toEqual(fresh.skills[path]);
        }
      }
      const replica = await openGit(repository.url, chosen);
      expect(await served(catalog)).toEqual(await served(replica));
      await Promise.all([catalog.close(), replica.close()]);
    }),
    { ...RUNS, numRuns: RUNS.numRuns / 50 },
  );
});
