import { expect, test } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { makeRepository } from '../support/git.js';
import { startService } from '../support/service.js';
import { keyFor, lineOf, OPERATOR, SUPPORT } from './company.js';

const SECRET = /takeover/i;
const secretSkill = (name: string, body = 'Takeover steps.') => ({
  [`${name}/SKILL.md`]: skillText(name, { description: 'Plans the takeover, with refunds.', body }),
  [`${name}/takeover.md`]: 'Takeover terms.',
});

const access = {
  keys: [keyFor('support-agent', 'support'), keyFor('operator', 'platform-team')],
  rules: [
    { groups: ['support'], allow: ['shared/re*'] },
    { groups: ['platform-team'], allow: ['*/*'], operator: true },
  ],
};

/**
 * Two services that show the support agent the same skills. One also holds what that agent may not see: skills
 * in the same source that are served, refused and denied, and an earlier source that owns the name "refunds".
 */
async function twoCatalogs() {
  const repository = makeRepository(skillsNamed('refunds', 'returns'));
  const bare = repository.git('rev-parse', 'HEAD');
  repository.commit({
    ...secretSkill('merger'),
    ...secretSkill('merger-old'),
    'merger-bad/SKILL.md': skillText('takeover'),
  });
  repository.commit(secretSkill('merger', 'New takeover steps.'), 'Revise the takeover');
  const board = tempFolder({ ...secretSkill('refunds'), ...secretSkill('returns-audit') });
  const shared = { id: 'shared', git: repository.url };
  return {
    full: await startService({
      sources: [{ id: 'board', dir: board }, shared],
      deny: [{ name: 'merger-old' }],
      access,
    }),
    bare: await startService({ sources: [{ ...shared, ref: bare }], access }),
  };
}

const NAMES = ['merger', 'mergor', 'merger-old', 'merger-bad', 'refunds', 'returns-audit', 'returns-audits'];

function requestsFor(revisions: string[]) {
  const queries = ['', '?source=shared', '?source=board', ...revisions.map((revision) => `?revision=${revision}`)];
  const paths = [
    ...['', 'limit=1', 'include=frontmatter', 'format=prompt', 'source=shared', 'source=board'].flatMap((query) => [
      `/skills?${query}`,
      `/skills?${query}&q=plans`,
      `/skills?${query}&q=merger`,
      `/skills?${query}&q=refunds&budget=500`,
    ]),
    ...['', '?source=shared', '?source=board', '?level=warning'].map((query) => `/diagnostics${query}`),
    ...NAMES.flatMap((name) => [
      `/skills/${name}?format=prompt`,
      `/skills/${name}?format=markdown`,
      `/skills/${name}/versions`,
      ...queries.flatMap((query) =>
        ['', '/archive.zip', '/resources/SKILL.md'].map((part) => `/skills/${name}${part}${query}`),
      ),
    ]),
  ];
  return [
    ...paths.map((path) => ({ label: path, ask: ({ get }, headers) => get(path, headers) })),
    { label: 'POST /search', ask: ({ post }, headers) => post('/search', { q: 'plans for refunds' }, headers) },
  ];
}

test('a hidden skill is on no surface, even straight after a privileged caller has filled the caches', async () => {
  const { full, bare } = await twoCatalogs();
  const { versions } = (await full.get('/skills/merger/versions', OPERATOR)).json;
  const revisions = [versions[1].revision, (await full.get('/skills/refunds', OPERATOR)).json.revision];
  const agent = { ...SUPPORT, 'x-request-id': 'same' };
  const shown = ({ status, text, headers }) => ({ status, text, etag: headers.etag, link: headers.link });
  const routesWithSecrets = new Set();

  await Promise.all(
    requestsFor(revisions).map(async ({ label, ask }) => {
      const privileged = await ask(full, OPERATOR);
      const [answer, expected] = await Promise.all([ask(full, agent), ask(bare, agent)]);
      expect(shown(answer), label).toEqual(shown(expected));
      expect(answer.text, label).not.toMatch(SECRET);
      if (SECRET.test(privileged.text)) routesWithSecrets.add((await lineOf(full.logs, privileged)).route);
    }),
  );

  // A route that is added later fails here until it is asked above.
  const guarded = full.routes.filter(({ url, config }) => !config?.access && url !== '/');
  expect([...routesWithSecrets].sort()).toEqual([...new Set(guarded.map(({ url }) => url))].sort());
});
