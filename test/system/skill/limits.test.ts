import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../support/files.js';
import { runProgram, startProgram } from '../../support/program.js';
import { send } from '../../support/service.js';

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const heapOf = (megabytes) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });

/** The built program under a cap on its heap; the test's own time-out caps the time. */
const serveCapped = (folder) => startProgram([folder], { env: heapOf(160) });

const withYaml = (name, yaml) => `---\nname: ${name}\ndescription: x\n${yaml}\n---\n`;
const nested = (depth, name = 'd') => `${name}/`.repeat(depth);

// Each writes a skill of this name that is exactly at the limit, or `excess` past it.
const LIMITS = {
  'frontmatter of 64 KiB': (name, excess) => ({
    [`${name}/SKILL.md`]: `---\n${`name: ${name}\ndescription: x\npad: `.padEnd(64 * KIB - 1 + excess, 'x')}\n---\n`,
  }),
  'YAML 64 levels deep': (name, excess) => ({
    [`${name}/SKILL.md`]: withYaml(name, `deep: ${'['.repeat(63 + excess)}${']'.repeat(63 + excess)}`),
  }),
  'SKILL.md of 1 MiB': (name, excess) => ({ [`${name}/SKILL.md`]: skillText(name).padEnd(MIB + excess, 'x') }),
  'a skill 16 folders deep': (name, excess) => ({ [`${nested(15 + excess)}${name}/SKILL.md`]: skillText(name) }),
  'a file 32 levels deep': (name, excess) => ({ ...skillsNamed(name), [`${name}/${nested(31 + excess)}file`]: 'x' }),
  '10,000 files': (name, excess) => ({
    ...skillsNamed(name),
    ...Object.fromEntries(Array.from({ length: 9999 + excess }, (_, index) => [`${name}/${index}`, ''])),
  }),
  '1 GiB in a skill': (name, excess, folder) => {
    writeFiles(folder, { [`${name}/sparse.bin`]: '' });
    truncateSync(join(folder, name, 'sparse.bin'), 1024 * MIB - skillText(name).length + excess);
    return skillsNamed(name);
  },
};

test.each(Object.keys(LIMITS))('%s is served, and one more is refused', async (limit) => {
  const folder = tempFolder();
  writeFiles(folder, { ...LIMITS[limit]('under', 0, folder), ...LIMITS[limit]('over', 1, folder) });
  const { url } = await serveCapped(folder);
  expect((await send(url, '/skills/under')).status).toBe(200);
  expect((await send(url, '/skills/over')).json).toMatchObject({
    status: 422,
    diagnostics: [{ code: 'limit-exceeded' }],
  });
  expect((await send(url, '/diagnostics?level=error')).json.total).toBe(1);
});

test('a pipe, a YAML bomb and a 50 MB frontmatter each get a diagnostic, and their neighbours are served', async () => {
  const bomb = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
  );
  const folder = tempFolder({
    ...skillsNamed('neighbour'),
    'bomb/SKILL.md': withYaml('bomb', ['l0: &l0 [x]', ...bomb].join('\n')),
    'cycle/SKILL.md': withYaml('cycle', 'loop: &loop [*loop]'),
    'huge/SKILL.md': withYaml('huge', `pad: ${'x'.repeat(50_000_000)}`),
    'nest/SKILL.md': withYaml('nest', `deep: ${'['.repeat(60_000)}`),
  });
  mkdirSync(join(folder, 'pipe'));
  execFileSync('mkfifo', [join(folder, 'pipe/SKILL.md')]);
  const { url } = await serveCapped(folder);
  expect((await send(url, '/skills')).json.skills).toMatchObject([{ name: 'neighbour' }]);
  expect((await send(url, '/diagnostics')).json.diagnostics).toMatchObject([
    ...['bomb', 'cycle', 'huge', 'nest'].map((path) => ({ path, code: 'limit-exceeded' })),
    { path: 'pipe', code: 'unreadable' },
  ]);
});

test.runIf(existsSync('/proc/self/io'))(
  'starting on 200 skills of 500 KB reads under 5 MB of them, and a repeated list reads nothing',
  async () => {
    const bytesRead = ({ child }) => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${child.pid}/io`, 'utf8'))[1]);
    const body = 'word '.repeat(100_000);
    const files = Array.from({ length: 200 }, (_, index) => [`s${index}/SKILL.md`, skillText(`s${index}`, { body })]);
    const [empty, full] = [await serveCapped(tempFolder()), await serveCapped(tempFolder(Object.fromEntries(files)))];
    await send(empty.url, '/skills');
    expect((await send(full.url, '/skills')).json.total).toBe(200);
    expect(bytesRead(full) - bytesRead(empty)).toBeLessThan(5_000_000);

    const before = bytesRead(full);
    await send(full.url, '/skills');
    // The request itself counts as read; one frontmatter would be 2 KiB more.
    expect(bytesRead(full) - before).toBeLessThan(2 * KIB);
  },
);

test('validate copes with a megabyte of wide tables, and still finds the link after them', async () => {
  const table = `${'|a'.repeat(250)}|\n${'|-'.repeat(250)}|\n${'x\n'.repeat(250)}\n`;
  const folder = tempFolder({ 'a/SKILL.md': skillText('a', { body: `${table.repeat(690)}[guide](missing.md)` }) });
  const { stdout } = await runProgram(['validate', folder, '--format', 'json'], { env: heapOf(400) });
  expect(JSON.parse(stdout).diagnostics).toContainEqual(expect.objectContaining({ code: 'reference-missing' }));
});
