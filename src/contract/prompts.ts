import type { Activation, SkillSummary } from './api.js';

const MAX_LISTED_FILES = 100;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#x27;' };

// Instructions are full of code, so only the wrapper's own tags are disarmed in them.
const WRAPPER_TAG = /<(?=[\s/]*skill_(?:content|resources))/gi;

export function escapeXml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character]!);
}

const element = (tag: string, text: string) => `<${tag}>\n${escapeXml(text)}\n</${tag}>`;

export function skillElement({ name, description, url }: SkillSummary): string {
  return `<skill>\n${element('name', name)}\n${element('description', description)}\n${element('location', url)}\n</skill>`;
}

/** The menu for a model. `leftOut` counts the skills that the model could use but is not shown. */
export function availableSkillsBlock(skills: readonly SkillSummary[], leftOut = 0): string {
  const parts = skills.filter((skill) => skill.modelInvocable !== false).map(skillElement);
  if (leftOut > 0) {
    parts.push(element('omitted', `${leftOut} more ${leftOut === 1 ? 'skill is' : 'skills are'} not shown.`));
  }
  return parts.length ? `<available_skills>\n${parts.join('\n')}\n</available_skills>` : '';
}

export function skillContentBlock({ name, source, revision, instructions, resources, archiveUrl }: Activation): string {
  const lines = [
    `<skill_content name="${escapeXml(name)}" source="${escapeXml(source)}" revision="${escapeXml(revision)}">`,
    instructions.replace(WRAPPER_TAG, '&lt;'),
    '',
    'Relative paths start at this skill’s folder. Read a file with the read_skill_resource tool, ' +
      `giving name "${name}", source "${source}" and revision "${revision}".`,
    `A host that allows scripts can download and unpack the whole skill from ${archiveUrl}`,
  ];
  if (resources.length > 0) {
    const listed = resources.slice(0, MAX_LISTED_FILES);
    lines.push(
      '<skill_resources>',
      ...listed.map(({ path, size }) => `<file size="${size}">${escapeXml(path)}</file>`),
    );
    const more = resources.length - listed.length;
    if (more > 0)
      lines.push(`${more} more ${more === 1 ? 'file is' : 'files are'} not listed. Read a folder to see its files.`);
    lines.push('</skill_resources>');
  }
  return [...lines, '</skill_content>'].join('\n');
}
