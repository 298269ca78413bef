import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { skillsNamed, tempFolder, writeFiles } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { freePort } from '../support/ports.js';
import { PROJECT } from '../support/program.js';

const read = (page: string) => readFileSync(join(PROJECT, page), 'utf8');

/** A page's code blocks, without the indentation of a list around them. */
function blocksOf(page: string) {
  const blocks = read(page).matchAll(/^( *)```\w+\n(.*?)^\1```$/gms);
  return [...blocks].map(([, indent, code]) => code.replace(new RegExp(`^${indent}`, 'gm'), ''));
}

/**
 * A checkout as `npm ci` leaves it. Commands run as written, but for the port, and with the repositories of
 * git.example.com on disk.
 */
async function checkout(remotes = {}) {
  const { scripts, ...manifest } = JSON.parse(read('package.json'));
  const cwd = tempFolder({ 'package.json': JSON.stringify({ ...manifest, scripts: { start: scripts.start } }) });
  for (const folder of ['dist', 'skills']) cpSync(join(PROJECT, folder), join(cwd, folder), { recursive: true });
  symlinkSync(join(PROJECT, 'node_modules'), join(cwd, 'node_modules'));
  const port = String(await freePort());
  const env = { ...process.env, XDG_CACHE_HOME: tempFolder(), SKILL_CATALOG_LISTEN_PORT: port, GIT_CONFIG_COUNT: '0' };
  for (const [at, [path, files]] of Object.entries(remotes).entries()) {
    env[`GIT_CONFIG_KEY_${at}`] = `url.${makeRepository(files).url}.insteadOf`;
    env[`GIT_CONFIG_VALUE_${at}`] = `https://git.example.com/${path}`;
    env.GIT_CONFIG_COUNT = String(at + 1);
  }
  const run = async (script: string) =>
    (await promisify(execFile)('bash', ['-ec', script.replaceAll('8080', port)], { cwd, env })).stdout;
  const serve = async (command: string) => {
    const child = spawn('bash', ['-c', command], { cwd, env, detached: true, stdio: ['ignore', 'ignore', 'inherit'] });
    const exited = once(child, 'exit');
    const isReady = () =>
      fetch(`http://127.0.0.1:${port}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      );
    const stop = async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL');
      await exited;
      await expect.poll(isReady).toBe(false);
    };
    onTestFinished(stop);
    await expect.poll(isReady).toBe(true);
    return stop;
  };
  return { cwd, env, run, serve };
}

test.each(['README.md', 'README.zh-CN.md'])('the commands of %s work', async (page) => {
  const { cwd, run, serve } = await checkout({ 'skills.git': skillsNamed('remote') });
  // The editor's command and the image have tests of their own.
  const [start, levels, , then] = blocksOf(page);
  const stop = await serve(start.split('\n')[0].replace('npm ci && ', ''));
  const [list, activation, file] = await Promise.all(levels.trim().split('\n').map(run));
  expect(JSON.parse(list).total).toBe(3);
  expect(JSON.parse(activation).instructions).toContain('checklist.md');
  expect(file).toBe(read('skills/release-check/references/checklist.md'));
  await stop();

  cpSync(join(PROJECT, 'skills'), join(cwd, 'my-skills'), { recursive: true });
  const [own, menu, search, ...others] = then.trim().split('\n');
  await serve(own);
  expect(await run(menu)).toMatch(/^<available_skills>.*release-check.*remote/s);
  expect(JSON.parse(await run(search)).skills[0].source).toBe('my-skills');
  await run(others.join('\n'));
  expect(readdirSync(join(cwd, 'agent-skills'))).toEqual(expect.arrayContaining(['release-check', 'remote']));
});

test('an author’s first steps work', async () => {
  const { run, serve } = await checkout();
  const [write, check, start, ask] = blocksOf('docs/writing-skills.md');
  await run(write + check);
  await serve(start);
  expect(await run(ask)).toMatch(/"total":1.*Run the tests.*The changelog names the new version/s);
});

test('an operator’s first steps work, and so does an incident', async () => {
  const remotes = { 'platform/skills.git': skillsNamed('release-check'), 'support/skills.git': skillsNamed('refunds') };
  const { cwd, env, run, serve } = await checkout(remotes);
  const [makeKey, config, commands, , whoHasIt] = blocksOf('docs/operations.md');
  const printed = await run(makeKey);
  Object.assign(env, { KEY: /^skc_\S+/m.exec(printed)![0], GIT_TOKEN: 'a-token' });
  const written = config.replace('<from the command>', /[0-9a-f]{64}/.exec(printed)![0]);
  writeFiles(cwd, { 'catalog.yaml': written });
  const [check, start, ask] = commands.trim().split('\n');
  await run(check);
  await serve(`${start} > replica.log`);
  expect(JSON.parse(await run(ask)).collections).toMatchObject([{ id: 'desk', skills: 2 }]);

  const activate = async () => JSON.parse(await run(ask.replace('/collections', '/skills/release-check')));
  const { revision } = await activate();
  writeFiles(cwd, { 'catalog.yaml': `${written}deny:\n  - { name: release-check, revision: '${revision}' }\n` });
  await expect.poll(activate).toMatchObject({ status: 410 });
  Object.assign(env, { REVISION: revision });
  expect(await run(whoHasIt)).toBe('you\t/skills/:name\n');
});

test('every link between the pages leads to a file, and to a heading of it', () => {
  const pages = ['README.md', 'README.zh-CN.md', 'CHANGELOG.md', 'CONTRIBUTING.md'];
  pages.push(...readdirSync(join(PROJECT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])));
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/```.*?```/gs, '')
        .matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g),
    ].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(100);
  const isBroken = ({ target, anchor }) =>
    !existsSync(join(PROJECT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  expect(links.filter(isBroken)).toEqual([]);
});
