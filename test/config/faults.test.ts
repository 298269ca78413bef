import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/resolve.js';
import { catalogOptionsSchema } from '../../src/config/schema.js';
import { UsageError } from '../../src/contract/errors.js';
import { unsetVariables } from '../../src/config/warnings.js';
import { tempFolder } from '../support/files.js';
import { runProgram } from '../support/program.js';
import { configFile, read, withSource } from './support.js';

const PLAIN = withSource('dir: skills');
const GIT = 'git: https://git.example.com/a.git';

describe('a path', () => {
  test('starts at the home folder with ~, in the file, in a flag and in the library', () => {
    const config = configFile('sources: [{id: a, dir: ~/a}, {id: b, git: ~/b.git#stable}]');
    expect(resolveConfig([], { config, cacheDir: '~/cache' }, {})).toMatchObject({
      cacheDir: join(homedir(), 'cache'),
      sources: [{ dir: join(homedir(), 'a') }, { git: join(homedir(), 'b.git'), ref: 'stable' }],
    });
    expect(catalogOptionsSchema.parse({ sources: [{ id: 'a', dir: '~/a' }] }).sources[0].dir).toBe(
      join(homedir(), 'a'),
    );
  });

  test.each([
    ['dir', '~/a'],
    ['dir', '${TEAM}/a'],
    ['dir', 'me@work:a'],
    ['git', 'c#'],
    ['git', 'c#/skills'],
  ])('under %s means %s itself if there is such a folder', (key, path) => {
    const config = configFile(withSource(`${key}: ${path}`), { [`${path}/file`]: '' });
    expect(resolveConfig([], { config }, { TEAM: 'other' }).sources[0][key]).toBe(join(dirname(config), path));
  });
});

describe('a variable', () => {
  test('is filled in as text, so that its value is never read as YAML', () => {
    const content = `${withSource('dir: ${ROOT}/skills', 'exclude: ${DRAFTS:-drafts}')}port: \${PORT}`;
    expect(read(content, { ROOT: '/srv/a: [b] #c', PORT: '81' })).toMatchObject({
      port: 81,
      sources: [{ dir: '/srv/a: [b] #c/skills', exclude: ['drafts'] }],
    });
  });

  test.each(['${GIT_TOKEN}', '$GIT_TOKEN'])('under tokenEnv, as %s, is taken for its name', (written) => {
    const config = read(withSource(GIT, `tokenEnv: ${written}`), { GIT_TOKEN: 'secret' });
    expect(config.sources[0].tokenEnv).toBe('GIT_TOKEN');
  });

  test('that is not set is a warning where the service can run without it', () => {
    const config = read(withSource('dir: ${EXTRA}', 'optional: true', 'webhookSecretEnv: HOOK_SECRET'));
    expect(unsetVariables(config, {})).toEqual([
      'sources[0].dir: needs the variable EXTRA, which is not set.',
      expect.stringContaining('HOOK_SECRET, named by webhookSecretEnv, is not set'),
    ]);
  });
});

test('a list may be its only entry, or left empty', () => {
  const content = [
    withSource('dir: skills', 'exclude: tests', 'include:', 'share: ~'),
    'deny: old-refunds',
    'hold:',
    'collections: { id: desk, skills: a/* }',
    "corsOrigins: '*'",
    'access: { keys: null, rules: { groups: support, allow: a/* } }',
  ];
  expect(read(content.join('\n'))).toMatchObject({
    sources: [{ exclude: ['tests'], include: [], share: [] }],
    deny: [{ name: 'old-refunds' }],
    hold: [],
    collections: [{ skills: ['a/*'] }],
    corsOrigins: ['*'],
    access: { keys: [], rules: [{ groups: ['support'], allow: ['a/*'] }] },
  });
});

const OIDC = `${PLAIN}access:\n  oidc:\n    issuer: https://login.example.com\n`;

test.each([
  [withSource('dir: ${ROOT}/a'), 'sources[0].dir: needs the variable ROOT, which is not set'],
  [`${PLAIN}port: \${PORT}`, 'port: needs the variable PORT'],
  ['sources: [{id: a, dir: ${ROOT}}]', 'put a value with ${NAME} in quotes'],
  [withSource('dir: $HOME/a'), 'with braces'],
  [withSource('dir: ~someone/a'), 'Only "~/"'],
  [withSource('dir: https://git.example.com/a'), 'Write "git:"'],
  [withSource('git: github.com/org/skills'), 'Start a URL with https://'],
  [withSource(`${GIT}#main`, 'ref: stable'), 'ref: differs from the ref in the address'],
  [withSource('dir: a', 'share: [../common]'), 'share[0]: leaves the source'],
  [withSource('dir: a', 'share: /etc/*'), 'share: is an absolute path'],
  [withSource('dir: a', "share: '!secrets'"), 'share: has only exceptions'],
  [withSource('dir: a', 'share: **/*.md'), 'starts with * in quotes'],
  [withSource('dir: a', 'exclude: tests, drafts'), 'Put a list in brackets'],
  [withSource('dir: a', 'exlude: [tests]'), '"exlude" is not a key here. Is "exclude" meant?'],
  [withSource(GIT, 'branch: main'), 'The keys are id, dir, git, ref'],
  [`${PLAIN}rate_limit: { perMinute: 1 }`, 'Is "rateLimit" meant?'],
  ['sources: [{dir: a}]', 'sources[0].id: is missing'],
  [OIDC, 'access.oidc: needs an audience, or a client_id'],
  [`${OIDC}    audience: a\n    requiredClaims:`, 'requiredClaims: must be "claim: value" lines'],
  [`${OIDC}    audience: a\n    requiredClaims:\n      groups:`, 'requiredClaims.groups: needs a value'],
])('%j is refused with: %s', (content, cause) => {
  expect(() => read(content)).toThrow(UsageError);
  expect(() => read(content)).toThrow(cause);
});

test.each(['', '# Nothing yet\n'])('the file %j is said to be empty', async (content) => {
  const { code, stderr } = await runProgram(['serve', '--config', configFile(content)], { cwd: tempFolder() });
  expect([code, stderr]).toEqual([2, expect.stringContaining('the config file is empty')]);
});

test.each([
  withSource(GIT, 'tokenEnv: glpat-s3cr3t'),
  withSource(GIT, 'token: s3cr3t'),
  withSource(GIT, 'tokenEnv:s3cr3t'),
  withSource(GIT, 'webhookSecretEnv: *s3cr3t'),
  withSource(GIT, 'webhookSecretEnv: |s3cr3t'),
  withSource(GIT, 'webhookSecretEnv: ${s3cr3t}!'),
  withSource('git: https://user:pass#s3cr3t@git.example.com/a.git'),
  'sources: [{id: a, dir: a, webhookSecretEnv:s3cr3t}]',
])('the error for %j does not quote the secret', (content) => {
  expect(() => read(content)).toThrow(/^(?!.*s3cr3t).*catalog\.yaml/s);
});

test('issuers that are open to strangers, or that share groups by accident, are refused', () => {
  const reading =
    (...oidc: object[]) =>
    () =>
      read(`${PLAIN}access: ${JSON.stringify({ oidc: oidc.map((each) => ({ audience: 'a', ...each })) })}`);
  const people = { issuer: 'https://login.example.com' };
  const open = { issuer: 'https://token.actions.githubusercontent.com' };
  const ci = { ...open, requiredClaims: { repository_owner_id: '42' } };
  expect(reading(open)).toThrow('any stranger');
  expect(reading(people, ci)).toThrow('share the names of groups');
  expect(reading(people, { ...ci, groupPrefix: '' })).toThrow('share the names of groups');
  expect(reading(people, { ...ci, groupPrefix: 'ci:' })).not.toThrow();
  expect(reading({ ...people, groupPrefix: 'x:' }, { ...ci, groupPrefix: 'x:' })).toThrow('share the names of groups');
  expect(reading({ ...people, groupPrefix: '' }, { ...ci, groupPrefix: '' })).not.toThrow();
});
