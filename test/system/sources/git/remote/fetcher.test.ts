import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { skillText, tempFolder } from '../../../../support/files.js';
import { makeRepository, serveRepository } from '../../../../support/git.js';
import { startService } from '../../../../support/service.js';
import { serveGit } from '../../../../support/sources.js';

const version = (body) => ({ 'a/SKILL.md': skillText('a', { body }) });
const failing = (url, source, environment) => serveGit(url, { ...source, optional: true }, {}, { environment });
const credentialsSentTo = ({ requests }) => [
  ...new Set(requests.flatMap(({ authorization }) => (authorization ? atob(authorization.slice(6)) : []))),
];

/** The variables of a user whose ~/.gitconfig is this. */
function userWith(config, files = {}) {
  const HOME = tempFolder({ '.gitconfig': config, ...files });
  return { HOME, XDG_CONFIG_HOME: HOME, GIT_CONFIG_GLOBAL: undefined };
}

describe('credentials', () => {
  const withSaved = (url, password, helper = 'store') =>
    userWith(`[credential]\nhelper = "${helper}"\n`, {
      '.git-credentials': `http://person:${password}@${new URL(url).host}\n`,
    });

  test.each([
    ['our token', { tokenEnv: 'TOKEN' }, 'store', 'person:wrong'],
    ['the password itself', {}, 'store', 'person:saved'],
    ['the password from a shell snippet', {}, '!f() { git credential-store $1; }; f', 'person:saved'],
  ])('a saved password outlasts the refusal of %s', async (_what, source, helper, sent) => {
    const remote = await serveRepository(makeRepository(version('one')), 'reader:right');
    const user = withSaved(remote.url, 'saved', helper);
    const service = await failing(remote.url, source, { ...user, TOKEN: 'person:wrong' });
    expect(await service.sync()).toMatchObject({ state: 'failed' });
    expect(credentialsSentTo(remote)).toEqual([sent]);
    expect(readFileSync(join(user.HOME, '.git-credentials'), 'utf8')).toContain('person:saved@');
  });

  test('a user name in the address is no token: it goes with tokenEnv, or with a saved password', async () => {
    const repository = makeRepository(version('one'));
    const [open, closed] = [await serveRepository(repository), await serveRepository(repository, 'person:secret')];
    const named = ({ url }) => url.replace('//', '//person@');
    await serveGit(named(open));
    await serveGit(named(closed), { tokenEnv: 'TOKEN' }, {}, { environment: { TOKEN: 'secret' } });
    await serveGit(named(closed), {}, {}, { environment: withSaved(closed.url, 'secret') });
    expect([credentialsSentTo(open), credentialsSentTo(closed)]).toEqual([[], ['person:secret']]);
  });

  test('a token in the place of the user name is still sent', async () => {
    const token = `ghp_${'x1'.repeat(18)}`;
    const remote = await serveRepository(makeRepository(version('one')), `x-access-token:${token}`);
    expect(await (await serveGit(remote.url.replace('//', `//${token}@`))).names()).toEqual(['a']);
  });

  test('a token typed as tokenEnv is never repeated, and a plain name is', async () => {
    const token = `ghp_${'x1'.repeat(18)}`;
    const { url } = makeRepository(version('one'));
    const refusal = await serveGit(url, { tokenEnv: token }).catch(({ message }) => message);
    const service = await failing(url, { tokenEnv: token });
    for (const text of [refusal, (await service.sync()).error, JSON.stringify(service.logs)]) {
      expect(text).toContain('tokenEnv');
      expect(text).not.toContain(token);
    }
    expect((await (await failing(url, { tokenEnv: 'TEAM_TOKEN' })).sync()).error).toContain('TEAM_TOKEN');
  });
});

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());

test('a token shows in no log, answer, argument list or cached file', async () => {
  const token = `token-${randomBytes(8).toString('hex')}`;
  const forms = [token, btoa(`reader:${token}`)];
  const remote = await serveRepository(makeRepository(version('one')), `reader:${token}`);
  // A `git` ahead of the real one on PATH, which records its arguments.
  const spy = tempFolder();
  writeFileSync(join(spy, 'git'), `#!/bin/sh\necho "$@" >> "${spy}/calls"\nPATH="\${PATH#*:}" exec git "$@"\n`, {
    mode: 0o755,
  });
  const cacheDir = tempFolder();
  const sources = [
    { id: 'variable', git: remote.url, tokenEnv: 'GOOD' },
    { id: 'inline', git: remote.url.replace('//', `//reader:${token}@`), ref: 'main' },
    { id: 'wrong', git: remote.url, ref: 'other', tokenEnv: 'WRONG', optional: true },
  ];
  const environment = {
    GOOD: `reader:${token}`,
    WRONG: `${token}x`,
    PATH: `${spy}:${process.env.PATH}`,
    GIT_TRACE: '1',
  };
  const service = await startService({ sources, cacheDir }, { environment });
  expect((await service.post('/sources/wrong/sync')).json.error).toContain('credential');
  remote.mode = 'down';
  await service.post('/sources/inline/sync');

  const calls = readFileSync(join(spy, 'calls'), 'utf8');
  expect(calls).toContain('fetch');
  const answer = (await service.get('/sources')).text;
  await service.stop();
  const cached = filesUnder(cacheDir).map((path) => path + readFileSync(path, 'latin1'));
  for (const text of [calls, answer, JSON.stringify(service.logs), ...cached])
    for (const form of forms) expect(text).not.toContain(form);
});

test('a token file is read at each fetch, and its path is never repeated', async () => {
  const remote = await serveRepository(makeRepository(version('one')), 'x-access-token:first');
  const tokenFile = join(tempFolder({ token: 'first\n' }), 'token');
  const service = await serveGit(remote.url, { tokenFile });
  remote.authorization = `Basic ${btoa('x-access-token:second')}`;
  expect(await service.sync()).toMatchObject({ state: 'stale', error: expect.stringContaining('credential') });
  writeFileSync(tokenFile, '\ufeffsecond\r\n');
  expect(await service.sync()).toMatchObject({ state: 'ok' });
  writeFileSync(tokenFile, 'second\nX-Other: line\n');
  expect((await service.sync()).error).toContain('one line');

  rmSync(tokenFile);
  for (const text of [(await service.sync()).error, await serveGit(remote.url, { tokenFile }).catch(String)]) {
    expect(text).toContain('tokenFile');
    expect(text).not.toContain(tokenFile);
  }
});

test.each(['secret', 'Bearer secret'])('the token "%s" reaches a host that takes only Bearer', async (TOKEN) => {
  const remote = await serveRepository(makeRepository(version('one')));
  remote.authorization = 'Bearer secret';
  const service = await serveGit(remote.url, { tokenEnv: 'TOKEN' }, {}, { environment: { TOKEN } });
  remote.requests.length = 0;
  expect(await service.sync()).toMatchObject({ state: 'ok', skills: 1 });
  expect(new Set(remote.requests.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer secret']));
});

test('a redirect says where the repository went, and the token does not go there', async () => {
  const repository = makeRepository(version('one'));
  const [old, moved] = [await serveRepository(repository), await serveRepository(repository)];
  old.intercept = ({ url }, response) => response.writeHead(301, { location: new URL(url, moved.url).href }).end();
  const service = await failing(old.url, { tokenEnv: 'TOKEN' }, { TOKEN: 'secret' });
  expect((await service.sync()).error).toContain(`redirects to ${moved.url}.`);
  expect(moved.requests).toEqual([]);
  expect(await (await serveGit(old.url)).names()).toEqual(['a']);
});

test('the cause of an ssh failure shows after a long banner', async () => {
  const banner = Array.from({ length: 30 }, (_, line) => `echo 'Authorised use only, line ${line}.' >&2\n`).join('');
  const ssh = join(
    tempFolder({ ssh: `#!/bin/sh\n${banner}echo 'Permission denied (publickey).' >&2\nexit 255\n` }),
    'ssh',
  );
  chmodSync(ssh, 0o755);
  const service = await failing('git@127.0.0.1:skills.git', {}, { GIT_SSH_COMMAND: ssh });
  expect((await service.sync()).error).toContain('Permission denied (publickey).');
});

describe('the user’s git config', () => {
  test('still reaches the remote: a rewritten address, a proxy and a header, beside our token', async () => {
    const proxy = await serveRepository(makeRepository(version('one')), 'x-access-token:secret');
    const { origin } = new URL(proxy.url);
    const user = userWith('[include]\npath = more\n', {
      more: `[url "${origin}/"]\ninsteadOf = https://127.0.0.1/\n[http "${origin}"]\nproxy = ${origin}\nextraHeader = X-Team: docs\n`,
    });
    const environment = { ...user, TOKEN: 'secret', no_proxy: '', NO_PROXY: '' };
    const service = await serveGit('https://127.0.0.1/repo', { tokenEnv: 'TOKEN' }, {}, { environment });
    expect(await service.names()).toEqual(['a']);
    expect(proxy.requests[0]).toMatchObject({ 'x-team': 'docs', 'proxy-connection': expect.any(String) });
  });

  test.runIf(process.getuid?.() === 0)('can still trust a repository of another user', async () => {
    const { url, folder } = makeRepository(version('one'), "it's");
    execFileSync('chown', ['-R', '12345', folder]);
    const service = await failing(url, {}, userWith("[safe]\ndirectory = /it's\ndirectory = *\n"));
    expect(await service.sync()).toMatchObject({ state: 'ok' });
  });

  test('changes nothing that is served', async () => {
    const repository = makeRepository(version('one'));
    repository.git('switch', '-c', 'topic');
    repository.commit(version('two'));
    repository.git('switch', 'main');
    repository.git('merge', '--no-ff', '-m', 'Merge the café', 'topic');
    const config = [
      '[log]\ndiffMerges = combined\nshowRoot = false\n[diff]\norderFile = /no/such/file\n[color]\nui = always',
      '[i18n]\nlogOutputEncoding = UTF-16\n[transfer]\nhideRefs = refs/heads/main\n[core]\nabbrev = 4\n',
    ].join('\n');
    const environment = {
      ...userWith(config),
      GIT_DEFAULT_HASH: 'sha256',
      GIT_CONFIG_PARAMETERS: "'diff.orderfile'='/no/such/file'",
    };
    const service = await failing(repository.url, { ref: 'main' }, environment);
    expect(await service.sync()).toMatchObject({ state: 'ok' });
    const { versions } = (await service.get('/skills/a/versions')).json;
    expect(versions.map(({ subject }) => subject)).toEqual(['Merge the café', 'Add skills']);
  });
});
