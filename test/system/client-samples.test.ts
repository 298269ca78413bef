import { execFile } from 'node:child_process';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { createClient } from '../../src/client/index.js';
import { treeOf } from '../client/tree.js';
import { skillText, tempFolder, writeFiles } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { PROJECT } from '../support/program.js';
import { serveFiles, startService } from '../support/service.js';
import { serveGit } from '../support/sources.js';

const MANUAL = readFileSync(`${PROJECT}docs/backends.md`, 'utf8');
const CHECKLIST = readFileSync(`${PROJECT}skills/release-check/references/checklist.md`, 'utf8');

/** The code blocks under one heading of the manual. */
function samples(heading: string) {
  const fromHeading = MANUAL.slice(MANUAL.indexOf(`# ${heading}\n`));
  return [...fromHeading.split('\n##')[0].matchAll(/^```\w+\n(.*?)^```$/gms)].map(([, code]) => code);
}

/** The shipped skills, and an empty project to run commands in. */
async function setUp() {
  const { url } = await startService({ sources: [{ id: 'skills', dir: `${PROJECT}skills` }] });
  const cwd = tempFolder();
  const env = { ...process.env, XDG_CACHE_HOME: tempFolder() };
  const local = (sample: string) => sample.replaceAll('http://127.0.0.1:8080', url);
  const run = async (command: string, ...args: string[]) =>
    (await promisify(execFile)(command, args, { cwd, env })).stdout;
  const shell = (script: string) => run('bash', '-ec', script);
  return { url, cwd, local, run, shell };
}

describe('in the manual for backends', () => {
  it('the small package installs strictly in under 12 MB, has types, and runs the first sample', async () => {
    const { cwd, local, run, shell } = await setUp();
    const program = local(samples('Start')[1]);
    writeFiles(cwd, { 'first.mts': `${program}await client.download('release-check', 'skill');` });
    await run(`${PROJECT}node_modules/.bin/tsx`, `${PROJECT}scripts/pack-client.ts`, cwd);
    await shell('npm init -y && npm install --engine-strict --no-audit ./skill-catalog-client-*.tgz');
    expect(parseInt(await run('du', '-sk', 'node_modules')) * 1024).toBeLessThan(12e6);

    const types = ['--types', 'node', '--typeRoots', `${PROJECT}node_modules/@types`];
    await run(`${PROJECT}node_modules/.bin/tsc`, '--strict', '--module', 'nodenext', ...types, 'first.mts');
    expect(await run('node', 'first.mjs')).toContain(CHECKLIST);
    expect(statSync(join(cwd, 'skill/SKILL.md')).isFile()).toBe(true);
  });

  it('the Python works, whatever files a skill has, and leaves alone one that is kept from models', async () => {
    const [sample] = samples('From Python');
    const run = async ({ url }) =>
      (await promisify(execFile)('python3', ['-c', sample], { env: { ...process.env, SKILL_CATALOG_URL: url } }))
        .stdout;
    const serve = (extra) =>
      serveFiles({ 'release/SKILL.md': skillText('release', { description: 'Check my release.', extra }) });
    expect(await run(await setUp())).toContain(CHECKLIST);
    expect(await run(await serve(''))).toContain('Steps of release');
    expect(await run(await serve('disable-model-invocation: true'))).toBe('');
  });

  it('the catalog opens without a server', async () => {
    const command = ['--input-type=module', '--eval', samples('Without a server')[0]];
    expect((await promisify(execFile)(process.execPath, command, { cwd: PROJECT })).stdout).toMatch(
      /^release-check: /m,
    );
  });

  it('the search on each turn adds to the user’s turn', async () => {
    const client = createClient({ baseUrl: (await setUp()).url });
    const messages = [];
    const recipe = new Function(
      'client',
      'text',
      'earlierTurns',
      'messages',
      `return (async () => {${samples('Two recipes')[0]}})()`,
    );
    await recipe(client, 'ok, again', ['check that my release is ready'], messages);
    expect(messages).toEqual([
      { role: 'user', content: expect.stringMatching(/^ok, again\n<available_skills>[^]*release-check/) },
    ]);
  });
});

describe('the chat example', () => {
  const PROGRAM = `
    import { execSync } from 'node:child_process';
    import { reply } from '${PROJECT}examples/chat.mjs';
    import { scriptedModel } from '${PROJECT}examples/scripted-model.mjs';
    const { text, state, runs } = JSON.parse(process.argv[1]);
    const sandbox = runs && ((command, cwd) => String(execSync(command, { cwd })));
    console.log(JSON.stringify(await reply(scriptedModel, text, state, sandbox)));`;

  /** Each turn is a process of its own. */
  function chatWith({ url }) {
    const options = { cwd: tempFolder(), env: { PATH: process.env.PATH, SKILL_CATALOG_URL: url } };
    return async (turn) => {
      const command = ['--input-type=module', '--eval', PROGRAM, JSON.stringify(turn)];
      return JSON.parse((await promisify(execFile)(process.execPath, command, options)).stdout);
    };
  }

  it('chooses from the menu, and keeps to one revision from process to process', async () => {
    const repository = makeRepository({});
    cpSync(`${PROJECT}skills`, repository.folder, { recursive: true });
    repository.commit();
    const service = await serveGit(repository.url);
    const turn = chatWith(service);
    const text = 'check that my release is ready';

    const { state } = await turn({ text });
    expect(JSON.stringify(state.messages)).not.toContain('"toolName":"search_skills"');
    expect(treeOf(/files are in ([^"]+)/.exec(JSON.stringify(state.messages))[1])).toEqual(
      treeOf(`${PROJECT}skills/release-check`),
    );

    repository.commit({ 'release-check/references/checklist.md': 'A new checklist' });
    await service.sync();
    expect((await turn({ text: 'ok, do the same again', state })).text).toContain(CHECKLIST);
    expect((await turn({ text })).text).toContain('A new checklist');
  });

  it('runs a script that needs a sibling and a shared file', async () => {
    const dir = tempFolder({
      'kitchen/.claude-plugin/plugin.json': '{"name":"kitchen"}',
      'kitchen/lib/salt.mjs': 'export default "salt";',
      'kitchen/skills/stock/SKILL.md': skillText('stock'),
      'kitchen/skills/stock/bones.mjs': 'export default "bones";',
      'kitchen/skills/soup/SKILL.md': skillText('soup', {
        body: 'Read [stock](../stock/SKILL.md), then run the script.',
      }),
      'kitchen/skills/soup/scripts/cook.mjs': `#!/usr/bin/env node
        import salt from '../../../lib/salt.mjs';
        import bones from '../../stock/bones.mjs';
        console.log(salt, bones);`,
    });
    const turn = chatWith(await startService({ sources: [{ id: 'team', dir, share: ['kitchen/lib'] }] }));
    expect((await turn({ text: 'make soup', runs: true })).text).toBe('salt bones\n');
  });
});
