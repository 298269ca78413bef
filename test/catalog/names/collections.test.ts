import { estimateTokenCount } from 'tokenx';
import { expect, onTestFinished, test } from 'vitest';
import { openCatalog } from '../../../src/index.js';
import { keyFor, bearer, lineOf } from '../../access/company.js';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { startService } from '../../support/service.js';

const [EARLY, DESK, OUTSIDER] = ['early', 'desk', 'outsider'].map((id) => bearer(`${id}-key`));
const refund = (body: string) => ({ 'refund/SKILL.md': skillText('refund', { body }), 'refund/terms.md': body });

const catalogKeys = () => ({
  sources: [
    { id: 'support', dir: tempFolder({ ...refund('Stable.'), ...skillsNamed('apologise') }) },
    { id: 'platform', dir: tempFolder(skillsNamed('release-check', 'rotate-keys')) },
    { id: 'beta', dir: tempFolder({ ...refund('Preview.'), ...skillsNamed('draft') }), unlisted: true },
  ],
  collections: [
    { id: 'support', description: 'For the support desk', skills: ['beta/refund', 'support/*', 'platform/release-*'] },
    { id: 'everything', skills: ['*/*'] },
  ],
});

const serve = (settings = {}) =>
  startService({
    ...catalogKeys(),
    access: {
      keys: ['early', 'desk', 'outsider'].map((id) => keyFor(id, id)),
      rules: [
        { groups: ['early'], allow: ['*/*'] },
        { groups: ['desk'], allow: ['support/*'] },
        { groups: ['outsider'], allow: ['platform/rotate-keys'] },
      ],
    },
    ...settings,
  });

test('the first pattern that a caller may see wins, so a collection is a release channel', async () => {
  const { get, names } = await serve();
  expect(await names('?collection=support', EARLY)).toEqual(['apologise', 'refund', 'release-check']);
  expect(await names('?collection=support', DESK)).toEqual(['apologise', 'refund']);
  expect((await get('/skills/refund?collection=support', EARLY)).json.instructions).toBe('Preview.');
  expect((await get('/skills/refund/resources/terms.md?collection=support', EARLY)).text).toBe('Preview.');
  expect((await get('/skills/refund?collection=support', DESK)).json.instructions).toBe('Stable.');
  expect((await get('/skills/refund', EARLY)).json.instructions).toBe('Stable.');
});

test('a bare * for the source does not reach an unlisted one', async () => {
  const { names } = await serve();
  expect(await names('?collection=everything', EARLY)).toEqual(await names('', EARLY));
});

test('the URLs in a list, a search and the next page keep to what the collection chose', async () => {
  const { get, post } = await serve();
  const first = (await get('/skills?collection=support&limit=1', EARLY)).json;
  const [listed] = (await get(first.next, EARLY)).json.skills;
  const [found] = (await post('/search', { q: 'refund', collection: 'support' }, EARLY)).json.skills;
  for (const { url } of [listed, found]) expect((await get(url, EARLY)).json.instructions).toBe('Preview.');
  const outside = await post('/search', { q: 'rotate-keys', collection: 'support' }, EARLY);
  expect(outside.text).not.toContain('rotate-keys');
});

test('nothing outside a collection is reached through it, by name, source or pin', async () => {
  const { get } = await serve();
  const { revision } = (await get('/skills/refund', EARLY)).json;
  for (const query of ['rotate-keys?', 'draft?source=beta&', 'refund?source=support&', `refund?revision=${revision}&`])
    expect((await get(`/skills/${query}collection=support`, EARLY)).status, query).toBe(404);
});

test('a collection that holds nothing for the caller answers as one that does not exist', async () => {
  const [{ get }, without] = [await serve(), await serve({ collections: [] })];
  const headers = { ...OUTSIDER, 'x-request-id': 'same' };
  for (const path of [
    '/skills?collection=support',
    '/skills?collection=support&source=platform',
    '/skills/rotate-keys?collection=support',
    '/diagnostics?collection=support',
    '/collections/support/.well-known/skills/index.json',
  ]) {
    const { json } = await get(path, headers);
    expect(json, path).toMatchObject({ status: 404, code: 'collection_not_found' });
    expect(json).toEqual((await without.get(path, headers)).json);
  }
});

test('a denied skill never falls back to the next pattern', async () => {
  const { get, names } = await serve({ deny: [{ name: 'refund', source: 'beta' }] });
  expect((await get('/skills/refund?collection=support', EARLY)).status).toBe(410);
  expect(await names('?collection=support', EARLY)).not.toContain('refund');
});

test('/collections counts skills and tokens for the caller', async () => {
  const { get } = await serve();
  const tokens = estimateTokenCount((await get('/skills?collection=support&format=prompt', DESK)).text);
  expect((await get('/collections', DESK)).json.collections[0]).toEqual({
    id: 'support',
    description: 'For the support desk',
    skills: 2,
    tokens,
    url: '/skills?collection=support',
  });
  expect((await get('/collections', OUTSIDER)).json.collections).toMatchObject([{ id: 'everything', skills: 1 }]);
});

test('the audit line names the collection, and the log a pattern that matches nothing', async () => {
  const { get, logs } = await serve({ collections: [{ id: 'support', skills: ['support/*', 'suport/refund'] }] });
  const line = await lineOf(logs, await get('/skills/refund?collection=support', DESK));
  expect(line).toMatchObject({ collection: 'support', source: 'support', skill: 'refund' });
  expect(logs.filter(({ level }) => level === 40).map(({ msg }) => msg)).toEqual([
    expect.stringContaining('"suport/refund" of "support" matches nothing'),
  ]);
});

test('the library takes collections', async () => {
  const catalog = await openCatalog(catalogKeys());
  onTestFinished(() => catalog.close());
  expect(await catalog.discover({ collection: 'support' })).toHaveLength(3);
  expect((await catalog.activate('refund', { collection: 'support' })).instructions).toBe('Preview.');
  expect((await catalog.collections()).map(({ id }) => id)).toEqual(['support', 'everything']);
});
