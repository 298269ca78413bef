import { cpSync, lstatSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isSameLock, LockDraft, readLock } from '../../../src/pull/lock.js';
import { treeOf } from '../../client/tree.js';
import { sha256, tempFolder, writeFiles } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { failure, LOCK, makeProject, pulled } from '../../pull/project.js';

// As the first release wrote it. Every later one must read it.
const FIRST_FORMAT = `{
  "lockVersion": 1,
  "url": "https://skills.example.com/catalog",
  "dir": "vendor/skills",
  "selection": { "collection": "support", "source": "team", "names": ["desk:refund"] },
  "skills": {
    "refund": { "source": "team", "revision": "${sha256('refund')}" }
  }
}
`;

const lockFrom = (content: string | Buffer) => readLock(join(tempFolder({ [LOCK]: content }), LOCK));

describe('the lock', () => {
  it('opens in its first format, also with a BOM and CRLF', async () => {
    for (const text of [FIRST_FORMAT, `\uFEFF${FIRST_FORMAT.replaceAll('\n', '\r\n')}`]) {
      expect(await lockFrom(text)).toEqual({
        url: 'https://skills.example.com/catalog',
        dir: 'vendor/skills',
        layout: 'flat',
        selection: { collection: 'support', source: 'team', names: ['desk:refund'] },
        skills: new Map([['refund', { source: 'team', revision: sha256('refund') }]]),
      });
    }
  });

  it.each([
    ['merge conflict', FIRST_FORMAT.replace('  "dir"', '<<<<<<< HEAD\n=======\n>>>>>>> main\n  "dir"')],
    ['needs a newer skill-catalog', '{ "lockVersion": 3, "packages": [] }'],
    ['not JSON', ''],
    ['not UTF-8', Buffer.from(`\uFEFF${FIRST_FORMAT}`, 'utf16le')],
    ['colection', FIRST_FORMAT.replace('collection', 'colection')],
    ['../refund', FIRST_FORMAT.replace('"refund"', '"../refund"')],
    ['64 lower-case hex', FIRST_FORMAT.replace(sha256('refund'), 'latest')],
    ['plain relative path', FIRST_FORMAT.replace('"revision"', '"path": "../..", "revision"')],
    ['no credential', FIRST_FORMAT.replace('//', '//me:secret@')],
  ])('names its fault: %s', async (message, content) => {
    await expect(lockFrom(content)).rejects.toThrow(message);
  });

  it('reads back what was written, in whatever order the skills came', async () => {
    const file = join(tempFolder(), LOCK);
    const name = fc.oneof(fc.stringMatching(/^[a-z0-9]{1,3}$/), fc.constant('constructor'));
    const property = fc.asyncProperty(fc.uniqueArray(name), async (names) => {
      const lockOf = (order: string[]) => ({
        url: 'http://localhost',
        dir: '.',
        layout: 'flat',
        selection: {},
        skills: new Map(order.map((each) => [each, { source: each, revision: sha256(each) }])),
      });
      const draft = await LockDraft.beside(file, '.');
      await draft.write(lockOf(names));
      await draft.commit();
      expect(await readLock(file)).toEqual(lockOf(names));
      expect(isSameLock(lockOf(names), lockOf(names.toReversed()))).toBe(true);
    });
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 10 });
  });

  it('is left as it was saved while nothing changes, and is written through a link', async () => {
    const { pull, cwd, path, read, change } = await pulled();
    const saved = `\uFEFF${read(LOCK).replaceAll('\n', '\r\n')}`;
    writeFiles(cwd, { [LOCK]: saved });
    expect([(await pull('--check')).code, (await pull()).code, read(LOCK)]).toEqual([0, 0, saved]);

    renameSync(path(LOCK), path('shared.json'));
    symlinkSync('shared.json', path(LOCK));
    await change({ two: null });
    await pull();
    expect([lstatSync(path(LOCK)).isSymbolicLink(), read('shared.json').includes('two')]).toEqual([true, false]);
  });

  it('lies where --lock says, and two of them can share a folder', async () => {
    const { url } = await pulled();
    const { pull, read, folders } = makeProject();
    await pull(url, 'one', '--to', 'skills', '--lock', 'locks/a.json');
    await pull(url, 'two', '--to', 'skills', '--lock', 'locks/b.json');
    await pull('three', '--lock', 'locks/a.json');
    expect([JSON.parse(read('locks/a.json')).dir, folders()]).toEqual(['../skills', ['three', 'two']]);
  });
});

describe('pull --frozen', () => {
  it('gives the locked revisions after the catalog has moved on, and then needs no server', async () => {
    const origin = await pulled({ kind: 'git' });
    await origin.change({ 'one/notes.md': 'New' });
    const clone = makeProject({ [LOCK]: origin.read(LOCK) });
    expect((await clone.pull('--frozen')).code).toBe(0);
    expect(clone.tree()).toEqual(origin.tree());
    expect((await clone.pull('--frozen', '--to', 'other')).code).toBe(0);
    expect([treeOf(clone.path('other')), clone.read(LOCK)]).toEqual([treeOf(origin.path('skills')), origin.read(LOCK)]);

    await origin.service.stop();
    expect(await clone.pull('--frozen')).toMatchObject(failure(0, 'Could not ask whether a locked skill is denied'));
    expect(await clone.pull('--frozen', 'one')).toMatchObject(failure(2, 'selection differs'));
  });

  it('installs the others and fails if a revision is gone, and leaves the lock alone', async () => {
    const { read, change } = await pulled();
    const clone = makeProject({ [LOCK]: read(LOCK) });
    await change({ 'one/notes.md': 'New' });
    expect(await clone.pull('--frozen')).toMatchObject(failure(1, /Cannot get one at \w{12}.*without --frozen/));
    expect([clone.folders(), clone.read(LOCK)]).toEqual([['three', 'two'], read(LOCK)]);
  });

  it('follows a lock that a teammate changed', async () => {
    const theirs = await pulled();
    const mine = makeProject({ [LOCK]: theirs.read(LOCK) });
    await mine.pull('--frozen');
    await theirs.change({ 'one/notes.md': 'New', two: null });
    await theirs.pull();
    cpSync(theirs.path(LOCK), mine.path(LOCK));
    expect((await mine.pull('--frozen')).code).toBe(0);
    expect(mine.tree()).toEqual(theirs.tree());
  });

  it('updates a folder from a build cache, if the catalog still has what it holds', async () => {
    const theirs = await pulled({ kind: 'git' });
    const build = makeProject();
    cpSync(theirs.path('skills'), build.path('skills'), { recursive: true });
    await theirs.change({ 'one/notes.md': 'New' });
    await theirs.pull();
    cpSync(theirs.path(LOCK), build.path(LOCK));
    expect((await build.pull('--frozen')).code).toBe(0);
    expect(build.tree()).toEqual(theirs.tree());
  });
});
