import { expect, test } from 'vitest';
import { bearer, keyFor, OPERATOR, serveCompany, SUPPORT, TEAM_RULES } from '../../access/company.js';

test('/explain says what a caller in some groups gets, and that is what the caller does get', async () => {
  const { get } = await serveCompany(
    {},
    { deny: ['release-notes'], collections: [{ id: 'desk', skills: ['platform/*'] }] },
  );
  for (const [query, headers] of [
    ['groups=support', SUPPORT],
    ['groups=other,platform-team', OPERATOR],
    ['groups=anonymous', {}],
    ['', OPERATOR],
  ] as const) {
    for (const name of ['refunds', 'rotate-keys', 'release-notes', 'unknown']) {
      for (const scope of ['', 'collection=desk']) {
        const { json } = await get(`/explain/${name}?${scope}&${query}`, OPERATOR);
        const { status } = await get(`/skills/${name}?${scope}`, headers);
        expect(json, `${name} ${scope} ${query}`).toMatchObject({ status, candidates: expect.any(Array) });
      }
    }
  }
  expect((await get('/explain/refunds?groups=support', OPERATOR)).json.reason).toContain('support/*');
});

test('/explain is for operators, and tells them only of skills that they may see', async () => {
  const { get } = await serveCompany({
    keys: [keyFor('support-agent', 'support'), keyFor('lead', 'leads')],
    rules: [...TEAM_RULES, { groups: ['leads'], allow: ['support/*'], operator: true }],
  });
  expect((await get('/explain/refunds', SUPPORT)).status).toBe(403);
  const { json, text } = await get('/explain/rotate-keys?groups=platform-team', bearer('lead-key'));
  expect(json).toMatchObject({ status: 404, candidates: [] });
  expect(text).not.toContain('platform');
  expect((await get('/explain/refunds?group=support', bearer('lead-key'))).json.suggestions).toEqual(['groups']);
});
