import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { skillText, tempFolder } from '../support/files.js';
import { makeRepository, serveRepository } from '../support/git.js';
import { serveGit } from '../support/sources.js';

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

describe('refs', () => {
  test('a tag does not take over from the branch of its name', async () => {
    const repository = makeRepository(version('protected'));
    const running = await serveGit(repository.url, { ref: 'main' });
    repository.git('switch', '-c', 'topic');
    repository.git('tag', 'main', repository.commit(version('tagged')));
    repository.git('tag', 'refs/heads/main');
    await running.sync();
    for (const service of [running, await serveGit(repository.url, { ref: 'main' })])
      expect(await service.skill('a')).toMatchObject({ instructions: 'protected' });
    const byTag = await serveGit(repository.url, { ref: 'refs/tags/main' });
    expect(await byTag.skill('a')).toMatchObject({ instructions: 'tagged' });

    repository.git('update-ref', '-d', 'refs/tags/refs/heads/main');
    repository.git('update-ref', '-d', 'refs/heads/main');
    expect(await running.sync()).toMatchObject({ state: 'stale', error: expect.stringContaining('branch is gone') });
    expect(await running.skill('a')).toMatchObject({ instructions: 'protected' });
  });

  test('a tag does not take over from the commit that it is named like', async () => {
    const repository = makeRepository(version('pinned'));
    const ref = repository.git('rev-parse', 'HEAD').slice(0, 9);
    const running = await serveGit(repository.url, { ref });
    repository.git('tag', ref, repository.commit(version('later')));
    expect(await running.sync()).toMatchObject({ state: 'ok' });
    expect(await running.skill('a')).toMatchObject({ instructions: 'pinned' });
  });

  test.each([
    ['branch', 'refs/heads', 'toUpperCase'],
    ['tag', 'refs/tags', 'toLowerCase'],
  ])(
    'a %s and a commit that starts with its name give an error with both ways to write it',
    async (kind, prefix, inCase) => {
      const repository = makeRepository(version('meant'));
      repository.git('switch', '-c', 'topic');
      const planted = repository.commit(version('planted'));
      const ref = planted.slice(0, 7)[inCase]();
      repository.git('switch', 'main');
      repository.git('branch', '-D', 'topic');
      repository.git(kind, ref);
      const running = await serveGit(repository.url, { ref });
      repository.git('branch', 'topic', planted);

      const { state, error } = await running.sync();
      expect([state, (await running.skill('a')).instructions]).toEqual(['stale', 'meant']);
      for (const way of [`${prefix}/${ref}`, planted]) expect(error).toContain(way);
      expect(await (await failing(repository.url, { ref })).sync()).toMatchObject({ state: 'failed', error });
    },
  );

  test('a tag that only looks like a commit is followed, and a ref that is nothing is named', async () => {
    const repository = makeRepository(version('release'));
    repository.git('tag', '20260101');
    repository.commit(version('later'));
    const service = await serveGit(repository.url, { ref: '20260101' });
    expect(await service.skill('a')).toMatchObject({ instructions: 'release' });
    expect((await (await failing(repository.url, { ref: 'feature' })).sync()).error).toContain('ref feature.');
  });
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
