import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../../../support/files.js';
import { makeRepository } from '../../../support/git.js';
import { startProgram } from '../../../support/program.js';

const SMALL_HEAP = { env: { NODE_OPTIONS: '--max-old-space-size=256' } };
const numbers = (count: number) => Array.from({ length: count }, (_, number) => number);

/** Writes objects straight into a repository, so that a small commit can stand for a huge tree. */
function plumbing(cwd: string) {
  const git = (input: string, ...args: string[]) => execFileSync('git', args, { cwd, input, encoding: 'utf8' }).trim();
  const blob = (text: string) => `100644 blob ${git(text, 'hash-object', '-w', '--stdin')}`;
  const tree = (entries: Record<string, string>) => {
    const lines = Object.entries(entries).map(([name, entry]) => `${entry}\t${name}\n`);
    return `040000 tree ${git(lines.join(''), 'mktree')}`;
  };
  const copies = (count: number, entry: string) =>
    tree(Object.fromEntries(numbers(count).map((number) => [`copy-${number}`, entry])));
  const skill = (extra = '') => tree({ same: tree({ 'SKILL.md': blob(skillText('same', { extra })) }) });
  return { blob, tree, copies, skill };
}

const MARKETPLACE = JSON.stringify({ plugins: numbers(24_000).map((n) => ({ name: `p${n}`, source: `./p/${n}` })) });
const marketplaces =
  (text: string) =>
  ({ blob, tree, copies }) =>
    copies(100, tree({ '.claude-plugin': tree({ 'marketplace.json': blob(text) }) }));

const FLOODS = {
  '100 dense marketplaces of 1 MiB': [marketplaces(MARKETPLACE), 'manifests'],
  '100 padded marketplaces of 1 MiB': [marketplaces('{"plugins": []}'.padEnd(2 ** 20)), 'bytes of plugin manifests'],
  'one skill 400,000 times': [({ copies, skill }) => copies(40, copies(100, copies(100, skill()))), 'folders'],
  'one skill 90,000 times': [({ copies, skill }) => copies(300, copies(300, skill())), 'skills'],
  '2,000 frontmatters of 60 KB of text': [
    ({ copies, skill }) => copies(2000, skill(`notes: 写${'x'.repeat(60_000)}`)),
    'bytes of frontmatter',
  ],
  '2,000 frontmatters of 60 KB of maps': [
    ({ copies, skill }) => copies(2000, skill(`notes: [${'{},'.repeat(20_000)}]`)),
    'values',
  ],
  'one file 10,000,000 times': [({ blob, copies }) => copies(1000, copies(10_000, blob(''))), 'files'],
};

test.each(Object.keys(FLOODS))('a commit with %s leaves the source stale, with what it had', async (name) => {
  const [flood, cause] = FLOODS[name];
  const { folder, url, git } = makeRepository(skillsNamed('good'));
  const config = { cacheDir: tempFolder(), poll: 0, sources: [{ id: 'team', git: url }] };
  const args = ['--config', join(tempFolder({ 'config.yaml': JSON.stringify(config) }), 'config.yaml')];
  const expectStale = async (service) => {
    await fetch(`${service.url}/sources/team/sync`, { method: 'POST' });
    const source = async () => (await (await fetch(`${service.url}/sources`)).json()).sources[0];
    await expect
      .poll(source, { timeout: 120_000 })
      .toMatchObject({ state: 'stale', error: expect.stringContaining(cause) });
    expect((await fetch(`${service.url}/skills/good`)).status).toBe(200);
  };
  const first = await startProgram(args, SMALL_HEAP);

  const objects = plumbing(folder);
  const root = objects.tree({ good: `040000 tree ${git('rev-parse', 'HEAD:good')}`, flood: flood(objects) });
  git('update-ref', 'HEAD', git('commit-tree', root.split(' ')[2], '-p', 'HEAD', '-m', 'Flood'));
  await expectStale(first);

  first.child.kill();
  await first.exited;
  await expectStale(await startProgram(args, SMALL_HEAP));
});

test('28,000 skills of the largest common size still load', async () => {
  const extra = `metadata:\n${numbers(10)
    .map((number) => `  key-${number}: some value`)
    .join('\n')}`;
  const files = numbers(28_000).map((number) => [
    `team-${number % 40}/skill-${number}/SKILL.md`,
    skillText(`skill-${number}`, { description: 'Use it well. '.repeat(50), extra }),
  ]);
  const { url } = await startProgram([tempFolder(Object.fromEntries(files))], SMALL_HEAP);
  expect((await (await fetch(`${url}/skills?limit=1`)).json()).total).toBe(28_000);
});
