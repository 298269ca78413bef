import { describe, expect, it } from 'vitest';
import { skillsNamed, skillText, tempFolder } from '../support/files.js';
import { serveFiles, startService } from '../support/service.js';
import { CALLERS, overReader } from './callers.js';

describe.each(CALLERS)('search over %s', (_, toolsOf) => {
  it('names the plugin, and after a miss says to try other keywords', async () => {
    const { search } = toolsOf(
      await serveFiles({
        'barn/.claude-plugin/plugin.json': '{"name":"barn"}',
        'barn/skills/hay/SKILL.md': skillText('hay'),
      }),
    );
    expect(await search({ query: 'hay' })).toContain('<plugin>\nbarn\n</plugin>');
    expect(await search({ query: 'xylophone' })).toMatch(/once more with other keywords.* go on/);
  });

  it('names every skill of a group that a menu has folded', async () => {
    const names = Array.from({ length: 14 }, (_, index) => `python-task${index}`);
    const result = await toolsOf(await serveFiles(skillsNamed(...names))).search({ query: 'python' });
    expect(new Set(result.match(/python-task\d+/g))).toEqual(new Set(names));
  });

  it('with no query and no skills says which source is missing', async () => {
    const service = await startService({ sources: [{ id: 'late', dir: `${tempFolder()}/missing`, optional: true }] });
    expect(await toolsOf(service).search({})).toContain('did not load: late');
  });

  it('with no query gives a menu of all that a model may use, within a result', async () => {
    const description = 'Comprehensive documentation internationalization '.repeat(20);
    const names = Array.from({ length: 80 }, (_, index) => `task-${index}`);
    const { search } = toolsOf(
      await serveFiles({
        ...Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name, { description })])),
        'manual/SKILL.md': skillText('manual', { extra: 'disable-model-invocation: true' }),
      }),
    );
    const menu = await search({});
    expect(menu.match(/^task-\d+(?=: )/gm).sort()).toEqual(names.sort());
    expect(menu).not.toContain('manual');
    expect(menu.length).toBeLessThanOrEqual(50_000);
    expect(menu.length).toBeGreaterThan(40_000);
    expect(await search({ query: ' ' })).toBe(menu);
  });

  it('says when a source is missing', async () => {
    const sources = [
      { id: 'well', dir: tempFolder(skillsNamed('guided')) },
      { id: 'broken', git: `file://${tempFolder()}/none.git`, optional: true },
    ];
    const service = await startService({ sources });
    await service.post('/sources/broken/sync');
    const { search, activate } = toolsOf(service);
    for (const input of [{ query: 'guided' }, { query: 'xylophone' }, {}])
      expect(await search(input)).toContain('broken');
    expect(await activate({ name: 'absent' })).toContain('broken');
    expect(await search({ query: 'guided', source: 'well' })).not.toContain('broken');
  });
});

it('refuses a long list as a whole, without a word on each item', async () => {
  const text = await overReader({}).search({ query: 'x', context: Array(500_000).fill(7) });
  expect(text).toMatch(/^Error \(invalid_request\): context: must have at most \d+ entries\n[^\n]*$/);
});
