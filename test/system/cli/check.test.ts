import { expect, test } from 'vitest';
import { configFile } from '../../config/support.js';
import { sha256, skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository, serveRepository } from '../../support/git.js';
import { runProgram } from '../../support/program.js';

async function check(config: object | string, env = {}, ...flags: string[]) {
  const file = configFile(typeof config === 'string' ? config : JSON.stringify(config));
  const { code, stdout, stderr } = await runProgram(['check', '--config', file, ...flags], { env });
  return { code, output: stdout + stderr, errors: stdout.match(/^error .*/gm) ?? [] };
}

test('a sound config exits 0, and a warning does not change that', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('refunds', 'returns')), 'reader:git-token');
  const { code, output } = await check(
    {
      sources: [{ id: 'support', git: remote.url, tokenEnv: 'GIT_TOKEN', webhookSecretEnv: 'HOOK' }],
      deny: [{ name: 'returns' }],
      access: {
        keys: [{ id: 'old', sha256: sha256('old'), expires: '2020-01-01' }],
        rules: [{ groups: ['support'], allow: ['support/ref*'] }],
      },
    },
    { GIT_TOKEN: 'reader:git-token', HOOK: 'secret' },
  );
  expect(output).toMatch(
    /^ok +The source "support" serves 1 skill\.\nwarning .*"old".*expired.*\n0 errors, 1 warning\./,
  );
  expect(code).toBe(0);
});

test('every failure is named, of optional sources too, and no secret is', async () => {
  const repository = makeRepository(skillsNamed('refunds'));
  const { code, errors, output } = await check({
    host: '0.0.0.0',
    sources: [
      { id: 'no-folder', dir: 'missing' },
      { id: 'no-ref', git: repository.url, ref: 'release', optional: true },
      { id: 'no-token', git: repository.url, tokenEnv: 'ghp_s3cr3tT0ken' },
      { id: 'good', git: repository.url, webhookSecretEnv: 'hook_s3cr3t' },
      { id: 'no-match', dir: tempFolder(skillsNamed('invoices')), include: ['invoices', 'billing'] },
    ],
    deny: [{ name: 'refund', source: 'good' }],
    hold: [{ name: 'refunds', source: 'good', revision: sha256('never') }],
    collections: [{ id: 'desk', skills: ['good/retrns'] }],
  });
  const causes = [
    /"no-folder" has no folder/,
    /"no-ref" cannot be read.*release/,
    /"no-token" cannot be read.*tokenEnv/,
    /0\.0\.0\.0 is not a loopback/,
    /"good" refuses every webhook/,
    /include.*"billing" of "no-match"/,
    /deny.*"refund"/,
    /hold.*"refunds"/,
    /"good\/retrns"/,
  ];
  expect(errors).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect(output).not.toContain('s3cr3t');
  expect(code).toBe(1);
});

test('a remote that is down fails, although its clone is in the cache', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('refunds')));
  const config = { cacheDir: tempFolder(), sources: [{ id: 'support', git: remote.url }] };
  expect((await check(config)).code).toBe(0);
  remote.mode = 'down';
  expect(await check(config)).toMatchObject({ code: 1, errors: [expect.stringContaining('"support" cannot be read')] });
});

test('a collection that lacks a linked skill gets a warning', async () => {
  const refunds = skillText('refunds', { body: 'First read [the basics](../base/SKILL.md).' });
  const { code, output } = await check({
    sources: [{ id: 'team', dir: tempFolder({ ...skillsNamed('base'), 'refunds/SKILL.md': refunds }) }],
    collections: [
      { id: 'desk', skills: ['team/refunds'] },
      { id: 'whole', skills: ['team/*'] },
    ],
  });
  expect(output).toContain(
    'warning collections: "desk" lacks team/base, which "refunds" links to.\n0 errors, 1 warning.',
  );
  expect(code).toBe(0);
});

test('--offline fetches nothing, judges by the cache, and only warns of a source that is not in it', async () => {
  const remote = await serveRepository(makeRepository(skillsNamed('refunds')));
  const config = { cacheDir: tempFolder(), sources: [{ id: 'support', git: remote.url }], deny: ['refunds'] };
  expect(await check(config, {}, '--offline')).toMatchObject({
    code: 0,
    output: expect.stringContaining('not checked'),
  });
  expect(remote.fetches).toEqual([]);
  await check(config);
  remote.fetches.length = 0;
  const { errors } = await check({ ...config, deny: ['refund'] }, {}, '--offline');
  expect([errors, remote.fetches]).toEqual([[expect.stringContaining('Is "refunds" meant?')], []]);
});

test.each([
  ['', /is empty/],
  ['sorces: []', /Is "sources" meant/],
])('the file %j exits 1 with its cause', async (content, cause) => {
  expect(await check(content)).toMatchObject({ code: 1, errors: [expect.stringMatching(cause)] });
});
