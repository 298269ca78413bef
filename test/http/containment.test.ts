import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, renameSync, rmSync, symlinkSync, writeSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Digests } from '../../src/skill/files/digest.js';
import { loadSkill, type LoadedSkill } from '../../src/skill/files/load.js';
import { rulesWith, scanFolder } from '../skill/support.js';
import { skillText, tempFolder, writeFiles } from '../support/files.js';
import { RUNS } from '../support/properties.js';
import { beginDownload, serveFiles } from '../support/service.js';

const FILES = {
  'a/SKILL.md': skillText('a'),
  'a/docs/page.md': 'public',
  'a/%2e%2e.md': 'public',
  'a/.env': 'SECRET',
  'a/to-env': { symlink: '.env' },
  'a/to-outside': { symlink: '../outside' },
  'b/SKILL.md': skillText('b', { body: 'SECRET' }),
  'outside/page.md': 'SECRET',
};

test.each([
  ['a/resources/docs//page.md', 'invalid_path'],
  ['a/resources/./docs/page.md', 'invalid_path'],
  ['a/resources/docs%5Cpage.md', 'invalid_path'],
  ['a/resources/docs/page.md%00', 'invalid_path'],
  ['a/resources/%2Fetc/hostname', 'invalid_path'],
  ['a/resources/%c0%ae%c0%ae/b/SKILL.md', 'invalid_path'],
  ['a/resources/', 'invalid_path'],
  ['a/resources/%252e%252e/b/SKILL.md', 'resource_not_found'],
  ['a/resources/docs', 'resource_not_found'],
  ['a/resources/to-env', 'resource_not_found'],
  ['a/resources/to-outside/page.md', 'resource_not_found'],
  ['a/resources/__proto__', 'resource_not_found'],
  ['..%2Foutside/resources/page.md', 'invalid_request'],
  ['a%2F..%2Fb', 'invalid_request'],
  ['constructor', 'skill_not_found'],
])('/skills/%s is %s', async (path, code) => {
  const { get, folder } = await serveFiles(FILES);
  const { json, text } = await get(`/skills/${path}`);
  expect(json.code).toBe(code);
  expect(text).not.toContain(folder);
});

test('a path is decoded exactly once', async () => {
  const { get } = await serveFiles(FILES);
  expect((await get('/skills/a/resources/%252e%252e.md')).text).toBe('public');
});

test('no path gives anything but the skill’s own files', async () => {
  const { get } = await serveFiles(FILES);
  const piece = fc.constantFrom(
    ...['/', '/', '/', '..', '.', '%2e', '%2E%2e', '%2f', '%5c', '\\', '%00', '%25', '%', '%ff', ';', '?', '#'],
    ...['docs', 'page.md', 'outside', 'to-outside', 'to-env', '.env', 'b', 'SKILL.md'],
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), async (pieces) => {
      const { status, text } = await get(`/skills/a/resources/${pieces.join('')}`);
      expect(status === 200 ? ['public', FILES['a/SKILL.md']] : [400, 404]).toContain(status === 200 ? text : status);
    }),
    RUNS,
  );
});

test('no pattern of share, and no link, gives a skill what belongs to another or lies outside', async () => {
  const secrets = {
    'p/skills/b/SKILL.md': skillText('b', { body: 'SECRET' }),
    'p/skills/b/docs/page.md': 'SECRET',
    'p/skills/excluded/SKILL.md': 'SECRET',
    'p/skills/excluded/page.md': 'SECRET',
    'docs/refused/skill.md': 'SECRET',
    'docs/refused/docs/page.md': 'SECRET',
    'q/.claude-plugin/plugin.json': '{"name": "SECRET"}',
    'q/page.md': 'SECRET',
    '.git/page.md': 'SECRET',
    'p/skills/a/.git/page.md': 'SECRET',
    '../outside/page.md': 'SECRET',
  };
  const open = {
    'p/skills/a/SKILL.md': skillText('a'),
    'p/.claude-plugin/plugin.json': '{"name": "p"}',
    'p/page.md': '',
    'docs/page.md': '',
  };
  const places = [...Object.keys({ ...secrets, ...open }), 'docs/link', 'p/link'];
  const segment = fc.constantFrom('**', '**', '*', '.*', '.git', '..', 'p', 'q', 'skills', 'docs', 'page.md', 'link');
  const pattern = fc.array(segment, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const target = fc.constantFrom(...places, ...places.map(dirname), '..');
  let sharedFiles = 0;

  await fc.assert(
    fc.asyncProperty(
      fc.array(pattern, { minLength: 1, maxLength: 4 }),
      fc.tuple(target, target, target),
      async (share, targets) => {
        const folder = join(tempFolder(), 'source');
        const links = ['p/skills/a/link', 'docs/link', 'p/link'].map((path, index) => [
          path,
          { symlink: relative(join(folder, dirname(path)), join(folder, targets[index])) || '.' },
        ]);
        writeFiles(folder, { ...secrets, ...open, ...Object.fromEntries(links) });
        const { skills } = await scanFolder(folder, rulesWith({ share, exclude: ['**/excluded'] }));
        const loaded = await loadSkill(skills.find(({ name }) => name === 'a') as never, new Digests());
        const files = [...(loaded as LoadedSkill).files.values()];
        for (const { path, content } of files) expect(String(await content.read()), path).not.toContain('SECRET');
        sharedFiles += files.length - 1;
      },
    ),
    { ...RUNS, numRuns: RUNS.numRuns / 3 },
  );
  expect(sharedFiles).toBeGreaterThan(RUNS.numRuns / 6);
});

test('a folder that becomes a link between the listing and the read is not followed', async () => {
  const { catalog, folder } = await serveFiles(FILES);
  const reading = catalog.reader().withSkill('a', {}, (skill) => {
    const file = skill.file('docs/page.md');
    rmSync(join(folder, 'a/docs'), { recursive: true });
    symlinkSync('../outside', join(folder, 'a/docs'));
    return skill.read(file);
  });
  await expect(reading).rejects.toMatchObject({ code: 'resource_not_found' });
});

test('nothing leaks while another process keeps swapping a folder for a link', async () => {
  const outside = tempFolder({ 'page.md': 'SECRET', 'large.md': 'SECRET'.repeat(50_000) });
  const { get, folder } = await serveFiles({
    ...FILES,
    'a/docs/large.md': 'public'.repeat(50_000),
    link: { symlink: outside },
  });
  const swap = `const { renameSync: move } = require('node:fs');
    const rest = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 4);
    for (;;) { move('a/docs', 'real'); move('link', 'a/docs'); rest(); move('a/docs', 'link'); move('real', 'a/docs'); rest(); }`;
  const swapper = spawn(process.execPath, ['-e', swap], { cwd: folder });
  onTestFinished(async () => void (swapper.kill() && (await once(swapper, 'exit'))));

  const statuses = new Set();
  for (let round = 0; round < 300 || !statuses.has(404) || !statuses.has(200); round++) {
    const answer = await get(`/skills/a/resources/docs/${round % 2 ? 'page' : 'large'}.md`).catch(() => undefined);
    expect(answer?.text.includes('SECRET')).toBeFalsy();
    statuses.add(answer?.status);
  }
  expect(statuses).not.toContain(500);
});

test('a download is aborted when its file changes, and the next one gets the new file', async () => {
  const size = 48_000_000;
  const { url, folder, logs, get } = await serveFiles({ ...FILES, 'a/large.bin': Buffer.alloc(size, 'x') });
  const download = await beginDownload(url, '/skills/a/resources/large.bin');
  const descriptor = openSync(join(folder, 'a/large.bin'), 'r+');
  writeSync(descriptor, 'changed', size - 7);
  closeSync(descriptor);
  await expect(download.toArray()).rejects.toThrow('aborted');
  await expect.poll(() => logs.findLast(({ route }) => route)).toMatchObject({ resource: 'large.bin', aborted: true });

  renameSync(join(folder, 'a/docs/page.md'), join(folder, 'a/large.bin'));
  expect((await get('/skills/a/resources/large.bin')).text).toBe('public');
});
