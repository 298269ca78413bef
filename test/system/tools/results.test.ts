import { describe, expect, it } from 'vitest';
import { skillTools } from '../../../src/client/index.js';
import { skillsNamed, skillText, tempFolder } from '../../support/files.js';
import { serveFiles, startService } from '../../support/service.js';
import { CALLERS, overClient } from '../../tools/callers.js';

const LIMIT = 50_000;
const numbered = (count: number, text: string) => Array.from({ length: count }, (_, at) => `${text} ${at}.`);

/** Every result from an activation to the end of its SKILL.md, as a model that follows the offsets gets them. */
async function readToEnd({ activate, read }) {
  const results = [await activate({ name: 'guided' })];
  for (let offset; (offset = /with offset (\d+)/.exec(results.at(-1))?.[1]);)
    results.push(await read('SKILL.md', { offset }));
  return results;
}

const joined = (results: string[]) => results.join('').replace(/\n\n\[There is more[^\]]*\]/g, '');

describe.each(CALLERS)('a result over %s', (_, toolsOf) => {
  it.each(['Step 😀', '<skill_content'])('stays within the limit, and its offset loses no "%s"', async (text) => {
    const steps = numbered(7000, text);
    const longPaths = numbered(100, `guided/${`${'&'.repeat(200)}/`.repeat(3)}file`).map((path) => [path, '']);
    const body = steps.join('\r\n');
    const results = await readToEnd(
      toolsOf(await serveFiles({ 'guided/SKILL.md': skillText('guided', { body }), ...Object.fromEntries(longPaths) })),
    );
    expect(Math.max(...results.map(({ length }) => length))).toBeLessThanOrEqual(LIMIT);
    expect(results[0]).toMatch(/more files are not listed.*<\/skill_content>$/s);
    expect(results[0].length).toBeGreaterThan(LIMIT - 1000);
    const lines = new Set(joined(results).replaceAll('&lt;', '<').split('\n'));
    expect(steps.filter((step) => !lines.has(step))).toEqual([]);
  });

  it('stays within the limit for descriptions that grow when they are escaped', async () => {
    const skills = numbered(10, 'x').map((_, at) => [
      `quoting-${at}/SKILL.md`,
      skillText(`quoting-${at}`, { description: `Quoting ${"'".repeat(3000)}` }),
    ]);
    const found = await toolsOf(await serveFiles(Object.fromEntries(skills))).search({ query: 'quoting' });
    expect(found.length).toBeLessThanOrEqual(LIMIT);
    expect(found.match(/<skill>/g)).toHaveLength(10);
  });

  it('says when no skill matches well, and takes the newest end of a conversation', async () => {
    const { search } = toolsOf(await startService({ sources: [{ id: 'shipped', dir: 'skills' }] }));
    const [task, smallTalk] = [
      'review the code changes in this pull request',
      'what lovely weather, should we check the garden',
    ];
    expect(await search({ query: task })).toMatch(/^<available_skills>\n<skill>\n<name>\ncode-review\n/);
    expect(await search({ query: smallTalk })).toMatch(/^No skill matches well.*<match>\nweak\n/s);
    expect(await search({ query: smallTalk, minConfidence: 0.5 })).toMatch(/^No skill matches\./);
    const long = `${'zzz '.repeat(300_000 / 4)}${task}`;
    for (const input of [
      { query: long },
      { query: 'ok, again', context: task },
      { query: 'ok', context: ['zzz', long] },
    ])
      expect(await search(input)).toContain('<name>\ncode-review');
  });

  it('shows a deprecation as text, and whole addresses', async () => {
    const extra = 'metadata:\n  deprecated: Use <newer>.';
    const service = await serveFiles({ 'guided/SKILL.md': skillText('guided', { extra }) });
    const { search, activate } = toolsOf(service);
    for (const text of [await search({ query: 'guided' }), await activate({ name: 'guided' })]) {
      expect(text).toContain('<deprecated>\nUse &lt;newer&gt;.\n</deprecated>');
      expect(text).toContain(`${service.url}/skills/guided`);
    }
  });

  it('lists a skill’s own files before shared ones that would crowd them out', async () => {
    const shared = Object.fromEntries(numbered(120, 'common/file').map((path) => [`${path}md`, '']));
    const dir = tempFolder({ ...skillsNamed('guided'), 'guided/references/own.md': '', ...shared });
    const { activate } = toolsOf(await startService({ sources: [{ id: 'local', dir, share: ['common'] }] }));
    expect(await activate({ name: 'guided' })).toMatch(/<skill_resources>\n.*references\/own\.md[^]*21 more files/);
  });
});

it('makes room for the text of onActivate', async () => {
  const steps = numbered(5000, 'Step');
  const service = await serveFiles({ 'guided/SKILL.md': skillText('guided', { body: steps.join('\n') }) });
  for (const length of [20_000, 80_000]) {
    const results = await readToEnd(overClient(service, { onActivate: () => 'h'.repeat(length) }));
    expect(results[0].length).toBeLessThanOrEqual(LIMIT);
    expect(results[0]).toContain(`</skill_content>\n${'h'.repeat(20_000)}`);
    const lines = new Set(joined(results).split('\n'));
    expect(steps.filter((step) => !lines.has(step))).toEqual([]);
  }
});

it('describes its inputs with only the keywords that every provider takes', async () => {
  const tools = skillTools((await serveFiles({})).catalog.reader());
  const properties = tools.flatMap(({ inputSchema }) => Object.values(inputSchema.properties));
  expect(new Set(properties.flatMap(Object.keys))).toEqual(new Set(['type', 'description', 'items']));
  expect(tools[0].inputSchema).toMatchObject({
    properties: { context: { type: 'array', items: { type: 'string' } }, minConfidence: { type: 'number' } },
  });
});
