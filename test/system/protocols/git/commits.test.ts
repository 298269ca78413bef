import { describe, expect, test } from 'vitest';
import { bearer, keyFor } from '../../../access/company.js';
import { skillsNamed, skillText, tempFolder, writeFiles } from '../../../support/files.js';
import { startService } from '../../../support/service.js';
import { CATALOG, clone, fetchBody, gitClient, postToGit } from '../../../protocols/git-client.js';

const AGENT_RULE = { groups: ['support'], allow: ['team/re*'] };
const BOSS_RULE = { groups: ['board'], allow: ['*/*'] };
const COLLECTION = '/git/collections/all.git';
const REPOSITORIES = [CATALOG, '/git/sources/team.git', COLLECTION];

async function serveTeam(rules = [AGENT_RULE, BOSS_RULE]) {
  const folder = tempFolder({
    ...skillsNamed('refunds', 'returns'),
    'merger/SKILL.md': skillText('merger', { body: 'Takeover steps.' }),
  });
  const keys = [keyFor('agent', 'support'), keyFor('boss', 'board'), keyFor('guest')];
  const settings = {
    sources: [{ id: 'team', dir: folder }],
    collections: [
      { id: 'all', skills: ['team/*'] },
      { id: 'board', skills: ['team/merger'] },
    ],
    access: { keys, rules },
  };
  const service = await startService(settings);
  return { ...service, folder, settings, change: (changes) => service.apply({ ...settings, ...changes }) };
}

/** The ids of a skill's file and folder, and of all that holds them. */
async function idsAround(skill: string, { git }) {
  const paths = [`HEAD:skills/${skill}/SKILL.md`, `HEAD:skills/${skill}`, 'HEAD:skills', 'HEAD:revisions.json'];
  return (await git('rev-parse', ...paths, 'HEAD^{tree}', 'HEAD')).split('\n');
}

/** The answer must be the same as for an id that nothing has, however the commit is named beside it. */
async function expectUnknown(url: string, repository: string, version: number, key: string, ids: string[]) {
  const unknown = 'f'.repeat(40);
  const ask = async (id: string, wants: string[], haves: string[]) => {
    const { status, text } = await postToGit(url, repository, version, fetchBody(version, wants, haves), bearer(key));
    return { status, text: text.replaceAll(id, 'ID') };
  };
  const expected = await ask(unknown, [unknown], []);
  expect(expected.text).toContain('not our ref ID');
  for (const id of ids) {
    expect(await ask(id, [id], [])).toEqual(expected);
    expect(await ask(id, [id], [ids.at(-1)])).toEqual(expected);
  }
}

test('in protocol 2 git does hand out a blob by its id, to a caller who may see it', async () => {
  const { url } = await serveTeam();
  const [blob] = await idsAround('merger', await clone(url + CATALOG, { key: 'boss-key' }));
  const answer = await postToGit(url, CATALOG, 2, fetchBody(2, [blob]), bearer('boss-key'));
  expect(answer.text).toContain('PACK\0\0\0\x02\0\0\0\x01');
});

describe.each([0, 2])('in protocol %i', (version) => {
  test.each(REPOSITORIES)('%s holds nothing that only another caller may see', async (repository) => {
    const { url } = await serveTeam();
    const boss = await clone(url + repository, { version, key: 'boss-key' });
    const agent = await clone(url + repository, { version, key: 'agent-key' });
    expect(boss.skills()).toEqual(['merger', 'refunds', 'returns']);
    expect(agent.skills()).toEqual(['refunds', 'returns']);
    expect(await agent.git('cat-file', '--batch-all-objects', '--batch')).not.toMatch(/merger|takeover/i);

    const ids = await idsAround('merger', boss);
    await expectUnknown(url, repository, version, 'agent-key', ids);
    await expect(agent.git('fetch', 'origin', ids[0])).rejects.toThrow(/not our ref|unadvertised/);
  });

  test.each([
    ['a denial', () => ({ deny: [{ name: 'merger' }] })],
    ['a denied revision', (_settings, revision) => ({ deny: [{ name: 'merger', revision }] })],
    ['a narrower rule', ({ access }) => ({ access: { ...access, rules: [{ ...AGENT_RULE, groups: ['board'] }] } })],
    ['a narrower collection', () => ({ collections: [{ id: 'all', skills: ['team/re*'] }] })],
    ['an exclusion', ({ sources }) => ({ sources: [{ ...sources[0], exclude: ['merger'] }] })],
  ])('%s takes the skill out of the store at once', async (_name, changesTo) => {
    const { url, get, change, settings } = await serveTeam();
    const before = await clone(url + COLLECTION, { version, key: 'boss-key' });
    const ids = await idsAround('merger', before);
    expect(
      (await postToGit(url, COLLECTION, version, fetchBody(version, [before.commit]), bearer('boss-key'))).text,
    ).toContain('PACK');

    await change(changesTo(settings, (await get('/skills/merger', bearer('boss-key'))).json.revision));
    await expectUnknown(url, COLLECTION, version, 'boss-key', ids);
    expect((await clone(url + COLLECTION, { version, key: 'boss-key' })).skills()).toEqual(['refunds', 'returns']);
  });

  test('an earlier revision cannot be had through its commit once it is denied', async () => {
    const { url, get, change, folder } = await serveTeam();
    const before = await clone(url + CATALOG, { version, key: 'boss-key' });
    const { revision } = (await get('/skills/merger', bearer('boss-key'))).json;
    writeFiles(folder, skillsNamed('merger'));
    await expect.poll(() => gitClient({ key: 'boss-key' }).head(url + CATALOG)).not.toBe(before.commit);
    await change({ deny: [{ name: 'merger', revision }] });
    await expectUnknown(url, CATALOG, version, 'boss-key', await idsAround('merger', before));
  });

  test('git signs in when it is asked to, and the log names the caller, scope and commit', async () => {
    const { url, logs } = await serveTeam();
    await expect(clone(url + COLLECTION, { version })).rejects.toThrow(/could not read Username/);
    const withKey = (key: string) => url.replace('//', `//any:${key}@`) + COLLECTION;
    await expect(clone(withKey('wrong'), { version })).rejects.toThrow(/Authentication failed/);
    const { commit } = await clone(withKey('agent-key'), { version });
    await expect
      .poll(() => logs.findLast(({ route }) => route?.endsWith('upload-pack')))
      .toMatchObject({ caller: 'agent', collection: 'all', commit, status: 200 });
  });
});

test('a change to a hidden skill leaves a caller’s commit as it is', async () => {
  const { url, folder } = await serveTeam();
  const headOf = (key: string) => gitClient({ key }).head(url + CATALOG);
  const [ofAgent, ofBoss] = [await headOf('agent-key'), await headOf('boss-key')];
  writeFiles(folder, skillsNamed('merger'));
  await expect.poll(() => headOf('boss-key')).not.toBe(ofBoss);
  expect(await headOf('agent-key')).toBe(ofAgent);
});

test('a caller left with no skills gets an empty plugin, and a hidden collection does not exist', async () => {
  const { url, change } = await serveTeam();
  const guest = await clone(url + CATALOG, { key: 'guest-key' });
  expect(guest.skills()).toEqual([]);
  expect(JSON.parse(guest.read('.claude-plugin/marketplace.json')).plugins).toHaveLength(1);
  expect(JSON.parse(guest.read('revisions.json'))).toEqual({ skills: [] });

  await expect(clone(`${url}/git/collections/board.git`, { key: 'agent-key' })).rejects.toThrow(/no collection/);
  await change({ deny: [{ name: 'merger' }] });
  expect((await clone(`${url}/git/collections/board.git`, { key: 'boss-key' })).skills()).toEqual([]);
});

test('with a rule for anonymous, git is still asked to sign in for the rest', async () => {
  const { url, get } = await serveTeam([{ groups: ['anonymous'], allow: ['team/refunds'] }, BOSS_RULE]);
  const base = url.replace('//', '//any:boss-key@');
  expect((await clone(base + CATALOG)).skills()).toEqual(['refunds']);
  expect((await clone(`${base}/signed-in${CATALOG}`)).skills()).toContain('merger');
  expect((await clone(`${base}/git/collections/board.git`)).skills()).toEqual(['merger']);
  expect((await get('/git/collections/none.git/info/refs?service=git-upload-pack')).status).toBe(401);
});
