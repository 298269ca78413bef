import type { Scope, SkillRef } from '../../contract/scope.js';
import { sha256 } from '../../skill/files/digest.js';
import { editorNamesOf } from './names.js';

const VERSION_DIGITS = 12;
const AGENT_PLUGINS_SCHEMA = 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json';

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** The files beside `skills/`, which make the tree a plugin for each editor. */
export function manifestsOf(
  scope: Scope,
  skills: readonly (SkillRef & { revision: string; hasInnerSkill: boolean })[],
): Record<string, string> {
  const { marketplace, plugin } = editorNamesOf(scope);
  const rows = skills.map(({ name, source, revision }) => JSON.stringify({ name, source, revision }));
  const revisions = `{"skills":[\n${rows.join(',\n')}\n]}\n`;
  return {
    '.claude-plugin/marketplace.json': json({
      name: marketplace,
      owner: { name: 'skill-catalog' },
      plugins: [{ name: plugin, source: './' }],
    }),
    // Claude Code goes by the commit only when there is no version.
    '.claude-plugin/plugin.json': json({ name: plugin }),
    // Or core.autocrlf, the default on Windows, would change the files as they are checked out.
    '.gitattributes': '* -text\n',
    'gemini-extension.json': json({ name: plugin, version: `1.0.0+${sha256(revisions).slice(0, VERSION_DIGITS)}` }),
    'revisions.json': revisions,
    // Without this Codex searches inside skills for more, and loads a sample as a skill.
    ...(skills.some(({ hasInnerSkill }) => hasInnerSkill) && {
      'plugin.json': json({ $schema: AGENT_PLUGINS_SCHEMA, name: plugin }),
    }),
  };
}
