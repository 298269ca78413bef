import { execFile } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { CatalogError, openCatalog } from '../src/index.js';
import { skillsNamed, tempFolder } from './support/files.js';
import { makeRepository } from './support/git.js';
import { PROJECT } from './support/program.js';

async function open() {
  const dir = tempFolder({ ...skillsNamed('invoices', 'refunds'), 'refunds/policy.md': 'Thirty days.' });
  const catalog = await openCatalog({ sources: [{ id: 'local', dir }] });
  onTestFinished(() => catalog.close());
  return catalog;
}

test('the library discovers, searches, activates and reads', async () => {
  const catalog = await open();
  expect(await catalog.discover()).toMatchObject([{ name: 'invoices' }, { name: 'refunds' }]);
  expect(await catalog.search('work on refunds', { limit: 1 })).toMatchObject([{ name: 'refunds' }]);
  const { revision, instructions } = await catalog.activate('refunds');
  expect(instructions).toBe('# Steps of refunds');
  const file = await catalog.readResource('refunds', 'policy.md', { revision });
  expect([await text(file.stream), file.size, file.mediaType]).toEqual(['Thirty days.', 12, 'text/markdown']);
});

test('a caller that changes an answer changes no later one', async () => {
  const catalog = await open();
  (await catalog.activate('refunds')).frontmatter.name = 'changed';
  for await (const chunk of (await catalog.readResource('refunds', 'policy.md')).stream) chunk.fill(0);
  expect((await catalog.activate('refunds')).frontmatter.name).toBe('refunds');
  expect(await text((await catalog.readResource('refunds', 'policy.md')).stream)).toBe('Thirty days.');
});

test('every failure is one error class, with a code', async () => {
  const catalog = await open();
  const failures = await Promise.all(
    [
      catalog.activate('refund'),
      catalog.readResource('refunds', '../invoices/SKILL.md'),
      catalog.activate('refunds', { revision: '0'.repeat(64) }),
      catalog.search('x', { limit: 0 }),
      openCatalog({ sources: [] }),
    ].map((attempt) => attempt.catch((error) => error instanceof CatalogError && error.code)),
  );
  expect(failures).toEqual([
    'skill_not_found',
    'invalid_path',
    'revision_not_found',
    'invalid_request',
    'invalid_request',
  ]);
});

test('a program ends once it has closed its catalog', async () => {
  const sources = [
    { id: 'folder', dir: tempFolder(skillsNamed('a')) },
    { id: 'git', git: makeRepository(skillsNamed('b')).url },
  ];
  const script = `import { openCatalog } from 'skill-catalog';
    const catalog = await openCatalog(${JSON.stringify({ sources, cacheDir: tempFolder() })});
    console.log(String((await catalog.search('work')).length));
    await catalog.close();`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    cwd: PROJECT,
  });
  expect(stdout).toBe('2\n');
});
