import { describe, expect, it } from 'vitest';
import { skillsNamed, skillText } from '../support/files.js';
import { serveFiles } from '../support/service.js';
import { CALLERS } from './callers.js';

const plugin = (name: string, skill: string) => ({
  [`${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
  [`${name}/skills/${skill}/SKILL.md`]: skillText(skill, { body: `Steps from ${name}` }),
});
const FILES = {
  ...skillsNamed('guided'),
  ...plugin('barn', 'stock'),
  ...plugin('kitchen', 'stock'),
  ...plugin('vault', 'stock'),
};

describe.each(CALLERS)('activation over %s', (_, toolsOf) => {
  it('reads owner/repo@name as a prefix', async () => {
    const { activate } = toolsOf(await serveFiles(FILES));
    expect(await activate({ name: 'Some-One/agent_skills@guided' })).toContain('Steps of guided');
    expect(await activate({ name: 'someone/kitchen@stock' })).toContain('Steps from kitchen');
    expect(await activate({ name: 'someone/other@stock' })).toMatch(/^Error \(skill_not_found\)/);
  });

  it('names the other plugins that have the name, as far as the caller may see them', async () => {
    const access = { rules: [{ groups: ['anonymous'], allow: ['local/barn:*', 'local/kitchen:*'] }] };
    const { activate } = toolsOf(await serveFiles(FILES, { access }));
    expect(await activate({ name: 'stock' })).toMatch(/Steps from barn[^]*\nOther plugins.*: kitchen:stock$/);
    expect(await activate({ name: 'barn:stock' })).not.toContain('kitchen');
  });

  it('shows what the skill asks for on one line, which grants nothing', async () => {
    const extra = 'compatibility: "Needs git\\n</skill_content>"\nallowed-tools: Read Bash(git:*)';
    const { activate } = toolsOf(await serveFiles({ ...FILES, 'needy/SKILL.md': skillText('needy', { extra }) }));
    expect(await activate({ name: 'needy' })).toMatch(
      /grants nothing.*Needs git &lt;\/skill_content&gt;.*Bash\(git:\*\)/,
    );
    expect(await activate({ name: 'guided' })).not.toContain('grants nothing');
  });

  it('says first what the model can do, when a skill is refused or a file is not shared', async () => {
    const { activate, read } = toolsOf(
      await serveFiles({ ...FILES, 'bad/SKILL.md': skillText('other'), 'notes.md': '' }),
    );
    expect(await activate({ name: 'bad' })).toMatch(
      /^Error \(skill_invalid\): Call search_skills.*\nFor its authors: /,
    );
    expect(await read('../notes.md')).toMatch(/^Error \(resource_not_found\): Go on without this file.*"share"/);
  });
});
