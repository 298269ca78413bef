import PQueue from 'p-queue';
import { expect, test } from 'vitest';
import { postToGit } from '../../protocols/git-client.js';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { makeRepository } from '../../support/git.js';
import { startService } from '../../support/service.js';
import { keyFor, lineOf, OPERATOR, SUPPORT } from '../../access/company.js';
import { callMcp } from '../../access/mcp.js';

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
  const everything = { id: 'shared', skills: ['board/*', '*/*'] };
  return {
    full: await startService({
      sources: [{ id: 'board', dir: board }, shared],
      deny: [{ name: 'merger-old' }],
      collections: [everything, { id: 'board', description: 'For the takeover', skills: ['board/*', 'shared/merger'] }],
      access,
    }),
    bare: await startService({ sources: [{ ...shared, ref: bare }], collections: [everything], access }),
  };
}

const NAMES = ['merger', 'mergor', 'merger-old', 'merger-bad', 'refunds', 'returns-audit'];
const SOURCES = ['shared', 'board'];
const SCOPES = ['', ...SOURCES.flatMap((id) => [`/sources/${id}`, `/collections/${id}`])];
const IN_SOURCES = ['', ...SOURCES.flatMap((id) => [`source=${id}`, `collection=${id}`])];
const REPOSITORIES = SCOPES.map((scope) => `/git${scope || '/catalog'}.git`);
const under = (prefixes: string[], suffixes: string[]) =>
  prefixes.flatMap((start) => suffixes.map((end) => start + end));

function pathsFor(revisions: string[]) {
  const pins = [...IN_SOURCES, ...revisions.map((revision) => `revision=${revision}`)];
  const skills = under(['/skills/'], NAMES);
  const lists = under(['/skills?'], [...IN_SOURCES, 'limit=1', 'include=frontmatter', 'format=prompt']);
  return [
    '/collections',
    '/ui/collections',
    ...under(['/ui/connect?'], IN_SOURCES),
    ...under(under(['/ui/skills/'], NAMES), ['/files/SKILL.md']),
    ...under(lists, ['', '&q=plans', '&q=merger', '&q=refunds&budget=500']),
    ...under(['/diagnostics?', '/ui/problems?', '/ui?', '/ui?q=plans&'], IN_SOURCES),
    ...under(skills, ['?format=prompt', '?format=markdown', '/versions']),
    ...under(skills, under(['?', '/archive.zip?', '/resources/SKILL.md?'], pins)),
    ...under([...SCOPES, ...skills], ['/.well-known/agent-skills/index.json', '/.well-known/skills/index.json']),
    ...under(
      [...SCOPES, '/skills/merger'],
      under(['/.well-known/skills/merger', '/.well-known/skills/refunds'], ['/SKILL.md']),
    ),
    ...under(under(['/ui/skills/'], NAMES), under(['?'], [...pins, `from=${revisions[0]}`])),
  ];
}

function mcpCallsFor([revision]: string[]) {
  const tool = (name: string, input: object) => ['tools/call', { name, arguments: input }];
  return [
    ...['server/discover', 'tools/list', 'skills/list', 'resources/list'].map((method) => [method, {}]),
    tool('search_skills', { query: 'plans for refunds' }),
    tool('search_skills', { query: 'plans', source: 'board' }),
    tool('activate_skill', { name: 'merger', revision }),
    ...NAMES.flatMap((name) => [
      tool('activate_skill', { name }),
      tool('read_skill_resource', { name, path: '.' }),
      tool('read_skill_resource', { name: 'returns', path: `../${name}/SKILL.md` }),
    ]),
    ...['skill://shared/merger', 'skill://board/refunds'].flatMap((folder) => [
      ['skills/get', { uri: `${folder}/SKILL.md` }],
      ['resources/read', { uri: `${folder}/SKILL.md` }],
      ['resources/directory/read', { uri: folder }],
    ]),
  ];
}

/** Each is a label, and a function that sends the request to a service with some headers. */
const requestsFor = (revisions: string[]) => [
  ...pathsFor(revisions).map((path) => [path, ({ get }, headers) => get(path, headers)]),
  ...REPOSITORIES.flatMap((repository) => [
    [`${repository} refs`, ({ get }, headers) => get(`${repository}/info/refs?service=git-upload-pack`, headers)],
    [
      `${repository} ls-refs`,
      ({ url }, headers) => postToGit(url, repository, 2, '0014command=ls-refs\n0000', headers),
    ],
  ]),
  ['POST /search', ({ post }, headers) => post('/search', { q: 'plans for refunds' }, headers)],
  ...SCOPES.flatMap((scope) =>
    mcpCallsFor(revisions).map(([method, params]) => [
      `${scope}/mcp ${method} ${JSON.stringify(params)}`,
      (service, headers) => callMcp(service, `${scope}/mcp`, method, params, headers),
    ]),
  ),
];

// These only redirect, refuse, answer a preflight, or name the service or the caller.
const WITHOUT_SKILLS = /^\*$|^\/(whoami|ui\/(skills|sign-out|\*)?)?$|\/git-receive-pack$/;

test('a hidden skill is on no surface, even straight after a privileged caller has filled the caches', async () => {
  const { full, bare } = await twoCatalogs();
  const { versions } = (await full.get('/skills/merger/versions', OPERATOR)).json;
  const revisions = [versions[1].revision, (await full.get('/skills/refunds', OPERATOR)).json.revision];
  const agent = { ...SUPPORT, host: 'skills.example.com', 'x-request-id': 'same' };
  const shown = ({ status, text, headers }) => ({ status, text, etag: headers.etag, link: headers.link });
  const routesWithSecrets = new Set();

  async function compare([label, ask]) {
    const privileged = await ask(full, OPERATOR);
    const [answer, expected] = await Promise.all([ask(full, agent), ask(bare, agent)]);
    expect(shown(answer), label).toEqual(shown(expected));
    expect(answer.text, label).not.toMatch(SECRET);
    // A commit's id stands for all that is in it, so there the secret shows as another id.
    const showsSecret = label.startsWith('/git/')
      ? privileged.status === 200 && privileged.text !== answer.text
      : SECRET.test(privileged.text);
    if (showsSecret) routesWithSecrets.add((await lineOf(full.logs, privileged)).route);
  }
  // Side by side, because an unknown pin waits for a fetch, and those are a second apart.
  const queue = new PQueue({ concurrency: 64 });
  await Promise.all(requestsFor(revisions).map((request) => queue.add(() => compare(request))));

  // A route that is added later fails here until it is asked above, in a way that shows an operator the secret.
  const guarded = full.routes.filter(({ url, config }) => !config?.access && !WITHOUT_SKILLS.test(url));
  expect([...routesWithSecrets].sort()).toEqual([...new Set(guarded.map(({ url }) => url))].sort());
});
