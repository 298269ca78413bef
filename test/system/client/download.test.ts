import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createClient } from '../../../src/client/index.js';
import { openCatalog } from '../../../src/index.js';
import { skillText, tempFolder, writeFiles } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { serveFiles, startService } from '../../support/service.js';
import { GARDEN, PLAN, runPlan, SEASON, SHARE } from '../../client/garden.js';
import { proxyTo, rewriting } from '../../client/proxy.js';
import { isExecutable, treeOf } from '../../client/tree.js';

const FILES = {
  'one/SKILL.md': `\uFEFF${skillText('one', { body: 'First steps' })}`,
  'one/notes.md': 'Original notes',
  'one/scripts/run': '#!/bin/sh\necho ran\n',
  'one/empty': '',
  'one/__proto__': 'A plain file',
  'one/c:d/100% é 😀 #1.md': 'Awkward',
  'one/assets/form.docx': Buffer.from(zipSync({ 'inner.xml': Buffer.from('A zip in a zip') })),
};
const MANIFEST = /^\/skills\/one\?/;

async function setUp(meddle?, files = FILES) {
  const service = await serveFiles(files);
  const proxy = await proxyTo(service.url, meddle);
  const outer = tempFolder();
  const change = (changes) => (writeFiles(service.folder, changes), service.post('/sources/local/sync'));
  const served = () => treeOf(join(service.folder, 'one'));
  return { proxy, outer, change, served, dir: join(outer, 'one'), client: createClient({ baseUrl: proxy.url }) };
}

const inArchive =
  (change) =>
  (_response, _count, answer, { url }) => {
    if (url.includes('archive.zip')) answer.bytes = Buffer.from(change(answer.bytes));
  };
const replacing = (from, to) => inArchive((bytes) => Buffer.from(bytes.toString('latin1').replace(from, to), 'latin1'));
const rezipping = (change) =>
  inArchive((bytes) => zipSync(change(unzipSync(bytes, { filter: ({ name }) => name !== '__proto__' }))));

describe('download', () => {
  it('writes exactly the skill’s files in two requests, with programs executable', async () => {
    const large = { 'one/large.bin': Buffer.alloc(5 * 2 ** 20, 'PK\x07\x08') };
    const { client, proxy, outer, dir, served } = await setUp(undefined, { ...FILES, ...large });
    expect(await client.download('one', dir)).toMatchObject({ name: 'one', source: 'local', dir });
    expect(treeOf(dir)).toEqual(served());
    expect(Object.keys(served()).filter((path) => isExecutable(join(dir, path)))).toEqual(['scripts/run']);
    expect(readdirSync(outer)).toEqual(['one']);
    expect(proxy.seen).toHaveLength(2);
  });

  it('fetches one archive for any number of calls at once, into a folder that exists', async () => {
    const { client, proxy, served } = await setUp();
    const dir = tempFolder();
    await Promise.all(Array.from({ length: 8 }, () => client.download('one', dir)));
    expect(treeOf(dir)).toEqual(served());
    expect(proxy.seen.filter(({ url }) => url.includes('archive.zip'))).toHaveLength(1);
  });

  it('replaces the version that it wrote, and anything else only by force', async () => {
    const { client, dir, change, served } = await setUp();
    await client.download('one', dir);
    await change({ 'one/notes.md': null });
    await client.download('one', dir);
    expect(treeOf(dir)).toEqual(served());

    writeFiles(dir, { 'mine.txt': 'My work' });
    await expect(client.download('one', dir)).rejects.toMatchObject({ code: 'invalid_request' });
    expect(readFileSync(join(dir, 'mine.txt'), 'utf8')).toBe('My work');
    await client.download('one', dir, { force: true });
    expect(treeOf(dir)).toEqual(served());
  });

  it('starts again if the skill changes between its requests, unless it is pinned', async () => {
    const { client, proxy, dir, change, served } = await setUp();
    proxy.meddle = async (_response, count) => void (count === 1 && (await change({ 'one/notes.md': 'Second' })));
    const { revision } = await client.download('one', dir);
    expect(treeOf(dir)).toEqual(served());

    proxy.meddle = async () => void (await change({ 'one/notes.md': 'Third' }));
    await expect(client.download('one', tempFolder(), { revision })).rejects.toMatchObject({
      code: 'revision_not_found',
    });
  });

  it('fetches an archive again that was cut off', async () => {
    const cutting = (response, count, { headers, bytes }) =>
      count === 2 && (response.writeHead(200, headers).write(bytes.subarray(0, 300), () => response.destroy()), true);
    const { client, dir, served } = await setUp(cutting);
    await client.download('one', dir);
    expect(treeOf(dir)).toEqual(served());
  });

  const firstResource = (change) => rewriting(MANIFEST, ({ resources }) => change(resources[0], resources));
  it.each([
    ['a changed file', replacing('Original', 'Tampered'), '"notes.md" does not match its digest'],
    ['a changed SKILL.md', replacing('First steps', 'Other steps'), 'digest of its revision'],
    ['a missing file', rezipping((files) => files), '"__proto__" is missing'],
    ['an entry that climbs out', rezipping((files) => ({ '../out': Buffer.from('x'), ...files })), 'not on its list'],
    ['an entry that swells', rezipping(() => ({ 'notes.md': Buffer.alloc(2 ** 24) })), 'does not match'],
    ['an archive that is too long', inArchive(() => Buffer.alloc(2 ** 21)), 'larger than'],
    ['an archive that is no zip', inArchive(() => Buffer.from('<html>')), 'cannot be read'],
    ['a path that is listed twice', firstResource((first, all) => all.push(first)), 'collides'],
    ...['../out', '/out', 'a/../../out', 'a\\..\\out', '', 'a\0', '.GIT/config'].map((path) => [
      `the path ${JSON.stringify(path)}`,
      firstResource((first) => (first.path = path)),
      'not safe to write',
    ]),
  ])('leaves nothing behind from %s', async (_, meddle, message) => {
    const { client, outer, dir } = await setUp(meddle);
    await expect(client.download('one', dir)).rejects.toMatchObject({
      name: 'CatalogError',
      message: expect.stringContaining(message),
    });
    expect(readdirSync(outer)).toEqual([]);
  });

  it('lets the disk say that a file and a folder collide', async () => {
    const { client, proxy, outer, dir } = await setUp(undefined, { 'one/SKILL.md': skillText('one'), 'one/a': 'x' });
    proxy.meddle = (...args) => {
      firstResource((first, all) => all.push({ ...first, path: 'a/b' }))(...args);
      rezipping((files) => ({ ...files, 'a/b': files.a }))(...args);
    };
    await expect(client.download('one', dir)).rejects.toThrow('"a/b" collides');
    expect(readdirSync(outer)).toEqual([]);
  });

  it('writes nothing outside its folder, whatever path the list and the archive agree on', async () => {
    const { client, proxy } = await setUp(undefined, { 'one/SKILL.md': skillText('one'), 'one/a': 'x' });
    const outer = tempFolder();
    const dir = join(outer, 'a/b/c/d/e/one');
    const segments = fc.array(fc.constantFrom('..', '..', '.', '', 'x', '..\\', 'c:', '%2e%2e'), {
      minLength: 1,
      maxLength: 5,
    });
    const property = fc.asyncProperty(segments, async (parts) => {
      const path = `x/${parts.join('/')}/file`;
      proxy.meddle = (...args) => {
        firstResource((first) => (first.path = path))(...args);
        rezipping(({ a, ...files }) => ({ ...files, [path]: a }))(...args);
      };
      await expect(createClient(client).download('one', dir)).rejects.toThrow(/not safe|digest of its revision/);
      expect([treeOf(outer), existsSync(dir)]).toEqual([{}, false]);
    });
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 6 });
  });
});

describe.each(['client', 'catalog'])('the %s', (kind) => {
  async function open() {
    const sources = [{ id: 'team', dir: tempFolder(GARDEN), ...SHARE }];
    const service = await startService({ sources });
    const client = createClient({ baseUrl: service.url });
    const reader = kind === 'client' ? client : await openCatalog({ sources });
    onTestFinished(() => reader.close?.());
    return { reader, client, sources };
  }

  it('downloads a skill with all that its script needs, in the source layout', async () => {
    const { reader, sources } = await open();
    const root = tempFolder();
    const download = (options = {}) => reader.download('garden:plan', root, { layout: 'source', ...options });
    const [{ dir }] = await Promise.all([download(), download()]);
    expect([dir, runPlan(dir), readdirSync(root)]).toEqual([join(root, 'team', PLAN), 'spring loam', ['team']]);

    writeFiles(dir, { '.env': 'KEY=mine' });
    writeFiles(sources[0].dir, { [SEASON]: "export default 'autumn';" });
    await expect.poll(async () => runPlan((await download()).dir)).toBe('autumn loam');
    writeFiles(join(root, 'team'), { [SEASON]: 'Mine' });
    await expect(download()).rejects.toMatchObject({ code: 'invalid_request' });
    await download({ force: true });
    expect([runPlan(dir), readFileSync(join(dir, '.env'), 'utf8')]).toEqual(['autumn loam', 'KEY=mine']);
  });

  it('gives the folders and the menus that the service gives', async () => {
    const { reader, client } = await open();
    const [ours, theirs] = [tempFolder(), tempFolder()];
    await Promise.all([reader.download('plan', ours), client.download('plan', theirs)]);
    expect(Object.keys(treeOf(ours))).toContain(`_shared/${SEASON}`);
    expect(treeOf(ours)).toEqual(treeOf(theirs));
    for (const options of [undefined, { budget: 16_000 }, { query: 'work of plan', limit: 1 }])
      expect([await reader.menu(options)]).toEqual(
        [await client.menu(options)].filter((menu) => menu.includes('plan')),
      );
    await expect(reader.menu({ budget: Number.NaN })).rejects.toMatchObject({ code: 'invalid_request' });
  });
});
