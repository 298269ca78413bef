import { execFileSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { Git } from '../../../src/git/process.js';
import { FastImport } from '../../../src/protocols/git/fast-import.js';
import { initRepository } from '../../../src/protocols/git/run-git.js';
import { tempFolder } from '../../support/files.js';

test('a read that fails, a file that grew and an odd path put no command into the stream', async () => {
  const git = new Git(tempFolder(), process.env, new AbortController().signal);
  await initRepository(git);
  async function* cutShort() {
    yield Buffer.from('half');
    throw new Error('It is gone');
  }
  const path = 'a "b"\nM 100644 :3 c';
  const tree = await FastImport.run(git, { isLarge: false, onWrite: () => undefined }, async (importer) => {
    await expect(importer.blob(Readable.from(cutShort()), 3_000_000)).rejects.toThrow('It is gone');
    await expect(importer.blob(Buffer.from('four\nreset refs/heads/x\n'), 4)).rejects.toThrow('longer');
    return importer.tree([{ mode: '100644', data: await importer.blob(Buffer.from('Whole.'), 6), path }]);
  });
  const ask = (...args: string[]) => execFileSync('git', [`--git-dir=${git.directory}`, ...args], { encoding: 'utf8' });
  expect(ask('ls-tree', '-z', '--name-only', tree)).toBe(`${path}\0`);
  expect(ask('cat-file', 'blob', `${tree}:${path}`)).toBe('Whole.');
  expect(ask('for-each-ref')).toBe('');
});
