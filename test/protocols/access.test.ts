import { expect, it } from 'vitest';
import { OPERATOR, PUBLIC_RULE, serveCompany, TEAM_RULES } from '../access/company.js';
import { skillsNamed } from '../support/files.js';
import { serveFiles } from '../support/service.js';
import { mcpOf } from './mcp-calls.js';

const INDEXES = ['/.well-known/agent-skills/index.json', '/.well-known/skills/index.json'];
const HIDDEN = /rotate-keys|refunds/;

/** Every request that lists or suggests skills without naming a hidden one. */
function listings(service, headers) {
  const prefixes = ['', '/sources/platform'];
  return Promise.all([
    ...prefixes.flatMap((prefix) => INDEXES.map((index) => service.get(prefix + index, headers))),
    service.get(`/skills/rotate-key${INDEXES[0]}`, headers),
    ...prefixes.flatMap((prefix) => {
      const { call, tool } = mcpOf(service, { path: `${prefix}/mcp`, headers });
      return [
        call('skills/list'),
        call('resources/list'),
        tool('search_skills', { query: 'rotate keys' }),
        tool('activate_skill', { name: 'rotate-key' }),
      ];
    }),
  ]);
}

/** Every request for one skill by name, as its status and what it says. */
async function lookUps(service, headers, name: string) {
  const { call, tool } = mcpOf(service, { headers });
  const paths = [...INDEXES.map((index) => `/skills/${name}${index}`), `/.well-known/skills/${name}/SKILL.md`];
  const answers = await Promise.all([
    ...paths.map((path) => service.get(path, headers)),
    call('skills/get', { uri: `skill://platform/${name}/SKILL.md` }),
    call('resources/read', { uri: `skill://platform/${name}/SKILL.md` }),
    call('resources/directory/read', { uri: `skill://platform/${name}` }),
    tool('activate_skill', { name }),
    tool('read_skill_resource', { name: 'release-check', path: `../${name}/SKILL.md` }),
  ]);
  return answers.map(({ status, json, text }) => `${status} ${json?.detail ?? text}`.replaceAll(name, 'NAME'));
}

it('shows a hidden skill in no listing, even just after an operator has filled the caches', async () => {
  const service = await serveCompany({ rules: [PUBLIC_RULE, ...TEAM_RULES] });
  for (const { text } of await listings(service, OPERATOR)) expect(text).toMatch(HIDDEN);
  for (const { text } of await listings(service, {})) expect(text).not.toMatch(HIDDEN);
  expect(await mcpOf(service).names()).toEqual(['release-check', 'release-notes']);
  expect((await service.get(`/sources/support${INDEXES[0]}`)).json.code).toBe('source_not_found');
  expect((await mcpOf(service, { path: '/sources/support/mcp' }).call('skills/list')).status).toBe(404);
});

it('answers for a hidden skill exactly as for one that does not exist', async () => {
  const service = await serveCompany({ rules: [PUBLIC_RULE, ...TEAM_RULES] });
  for (const answer of await lookUps(service, OPERATOR, 'rotate-keys')) expect(answer).toMatch(/(work|Steps) of NAME/);
  expect(await lookUps(service, {}, 'rotate-keys')).toEqual(await lookUps(service, {}, 'absent-name'));
});

it('asks for a credential where anonymous callers have no rule', async () => {
  for (const { status, headers } of await listings(await serveCompany(), {}))
    expect([status, headers['www-authenticate']]).toEqual([401, 'Bearer realm="skill-catalog"']);
});

it('lets caches share a result only when every caller sees the same catalog', async () => {
  const scopesOf = async (service, headers, source: string) => {
    const { call } = mcpOf(service, { headers });
    const folder = `skill://${source}/release-check`;
    const answers = await Promise.all([
      ...['server/discover', 'skills/list', 'resources/list', 'tools/list'].map((method) => call(method)),
      ...['skills/get', 'resources/read'].map((method) => call(method, { uri: `${folder}/SKILL.md` })),
      call('resources/directory/read', { uri: folder }),
    ]);
    return [...new Set(answers.map(({ result }) => result.cacheScope))];
  };
  const company = await serveCompany();
  expect(await scopesOf(company, OPERATOR, 'platform')).toEqual(['private']);
  expect(await scopesOf(await serveFiles(skillsNamed('release-check')), {}, 'local')).toEqual(['public']);
  for (const index of INDEXES) {
    const { headers } = await company.get(index, OPERATOR);
    expect(headers).toMatchObject({ 'cache-control': 'private, no-cache', vary: 'Accept-Encoding, Authorization' });
  }
});
