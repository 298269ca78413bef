import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { describe, expect, it, onTestFinished } from 'vitest';
import { AWKWARD, CARRIED, filesOf, NAMED_OTHERWISE } from '../protocols/awkward-skills.js';
import { mcpOf } from '../protocols/mcp-calls.js';
import { sha256, skillsNamed, tempFolder } from '../support/files.js';
import { startProgram } from '../support/program.js';
import { serveFiles } from '../support/service.js';

describe.each([
  ['2025-11-25', {}],
  ['2026-07-28', { versionNegotiation: { mode: 'auto' } }],
])('the official MCP client at %s', (version, options) => {
  async function connect(files, ...flags: string[]) {
    const { url } = await startProgram([tempFolder(files), ...flags]);
    const client = new Client({ name: 'test', version: '1.0.0' }, options);
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
    onTestFinished(() => client.close());
    expect(client.getNegotiatedProtocolVersion()).toBe(version);
    return { client, skills: new SkillsClient(client) };
  }

  it('lists every eligible skill and verifies each of its files', async () => {
    const { skills } = await connect(AWKWARD);
    const listed = (await skills.list()).skills;
    expect(listed.map(({ frontmatter }) => frontmatter.name)).toEqual(CARRIED.mcp);
    for (const entry of listed) {
      expect((await skills.get(entry.uri)).skill).toEqual(entry);
      const root = entry.uri.replace(/SKILL\.md$/, '');
      const source = filesOf(entry.frontmatter.name);
      expect(entry.resources).toHaveLength(Object.keys(source).length);
      for (const { uri } of entry.resources) {
        const { verified, bytes } = await skills.read(entry, uri);
        expect([verified, sha256(bytes)]).toEqual([true, sha256(source[decodeURIComponent(uri.slice(root.length))])]);
      }
      expect((await skills.readDirectory(root.slice(0, -1))).resources.map(({ uri }) => uri)).toContain(entry.uri);
    }
  });

  it('takes a list from which the skills that are named otherwise are left out', async () => {
    const { skills } = await connect(NAMED_OTHERWISE, '--lenient-names');
    const listed = (await skills.list()).skills;
    expect(listed.map(({ frontmatter }) => frontmatter.name)).toEqual(['acme-park', 'plan']);
    for (const entry of listed) expect((await skills.read(entry, entry.uri)).verified).toBe(true);
  });

  it('follows the pages of a longer list', async () => {
    const { client, skills } = await connect(skillsNamed(...Array.from({ length: 250 }, (_, at) => `skill-${at}`)));
    expect((await skills.list()).skills).toHaveLength(250);
    expect((await client.listResources()).resources).toHaveLength(250);
  });

  it('searches, activates and reads with the three tools', async () => {
    const { client } = await connect(AWKWARD);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(['search_skills', 'activate_skill', 'read_skill_resource']);
    const textOf = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;

    expect(await textOf('search_skills', { query: 'bundle' })).toContain('<name>\nbundle\n</name>');
    const [, revision] = /revision="(\w+)">\n# Steps of bundle/.exec(
      await textOf('activate_skill', { name: 'bundle' }),
    );
    expect(await textOf('read_skill_resource', { name: 'bundle', path: './references/a guide.md', revision })).toBe(
      '# Guide\n',
    );
    expect((await client.callTool({ name: 'activate_skill', arguments: { name: 'absent' } })).isError).toBe(true);
  });
});

it('fits a catalog of 6,500 skills into 64 pages', async () => {
  const all = Array.from({ length: 6500 }, (_, index) => `skill-${index}`).sort();
  const { call } = mcpOf(await serveFiles(skillsNamed(...all)));
  const pages = [];
  do pages.push((await call('skills/list', { cursor: pages.at(-1)?.nextCursor })).result);
  while (pages.at(-1).nextCursor);
  expect(pages.length).toBeLessThanOrEqual(64);
  expect(pages.flatMap(({ skills }) => skills.map(({ frontmatter }) => frontmatter.name))).toEqual(all);
});
