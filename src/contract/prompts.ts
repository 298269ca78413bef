import type { Activation, Resource, SkillSummary } from './api.js';
import { clipped } from './text.js';

export const MAX_LISTED_FILES = 100;
/** The folder of a skill under which it gets the files that its source shares with it. */
export const SHARED_FOLDER = '_shared';

const MAX_DEPRECATION = 300;
const MAX_REQUIREMENT = 500;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#x27;' };

// Instructions are full of code, so only the wrapper's own tags are disarmed in them.
const WRAPPER_TAG = /<(?=[\s/]*skill_(?:content|resources))/gi;

/** An entry of a menu. It has no `url` where there is no address to give. */
export interface MenuEntry extends Pick<SkillSummary, 'name' | 'description' | 'modelInvocable' | 'deprecated'> {
  url?: string;
  isWeak?: boolean;
  /** The plugin to name in the entry. It is not called `plugin`, so that a summary's own is left out. */
  ofPlugin?: string;
}

export function escapeXml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character]!);
}

const element = (tag: string, text: string) => `<${tag}>\n${escapeXml(text)}\n</${tag}>`;
const deprecation = (text: string) => element('deprecated', clipped(text, MAX_DEPRECATION));

export function skillElement({ name, description, deprecated, url, isWeak, ofPlugin }: MenuEntry): string {
  const parts = [element('name', name), element('description', description)];
  if (ofPlugin !== undefined) parts.push(element('plugin', ofPlugin));
  if (deprecated !== undefined) parts.push(deprecation(deprecated));
  if (isWeak) parts.push(element('match', 'weak'));
  if (url !== undefined) parts.push(element('location', url));
  return `<skill>\n${parts.join('\n')}\n</skill>`;
}

/** The menu for a model. `leftOut` counts the skills that the model could use but is not shown. */
export function availableSkillsBlock(skills: readonly MenuEntry[], leftOut = 0): string {
  const parts = skills.filter((skill) => skill.modelInvocable !== false).map(skillElement);
  if (leftOut > 0) {
    parts.push(element('omitted', `${leftOut} more ${leftOut === 1 ? 'skill is' : 'skills are'} not shown.`));
  }
  return parts.length ? `<available_skills>\n${parts.join('\n')}\n</available_skills>` : '';
}

function resourceLines(resources: readonly Resource[], most: number): string[] {
  if (resources.length === 0) return [];
  const isShared = ({ path }: Resource) => Number(path.startsWith(`${SHARED_FOLDER}/`));
  // Shared files sort early, and must not crowd the skill's own out of a list that is cut.
  const ordered = resources.length > most ? resources.toSorted((a, b) => isShared(a) - isShared(b)) : resources;
  const lines = ordered.slice(0, most).map(({ path, size }) => `<file size="${size}">${escapeXml(path)}</file>`);
  const more = resources.length - lines.length;
  if (more > 0)
    lines.push(`${more} more ${more === 1 ? 'file is' : 'files are'} not listed. Read a folder to see its files.`);
  return ['<skill_resources>', ...lines, '</skill_resources>'];
}

/** One line with the skill's `compatibility` and `allowed-tools`, if it has either. */
function requirementLines({ frontmatter, declaredTools }: Pick<Activation, 'frontmatter' | 'declaredTools'>): string[] {
  const { compatibility } = frontmatter;
  const fields = {
    compatibility: typeof compatibility === 'string' ? compatibility : JSON.stringify(compatibility ?? undefined),
    'allowed-tools': declaredTools.join(', '),
  };
  const declared = Object.entries(fields)
    .filter(([, text]) => text)
    .map(([field, text]) => `${field}: ${escapeXml(clipped(text.replace(/\s+/g, ' ').trim(), MAX_REQUIREMENT))}`);
  return declared.length > 0 ? [`The skill declares what it needs, which grants nothing. ${declared.join('; ')}`] : [];
}

export function skillContentBlock(
  skill: Omit<Activation, 'archiveUrl'> & { archiveUrl?: string },
  mostFiles = MAX_LISTED_FILES,
): string {
  const { name, plugin, source, revision, deprecated, instructions, resources, archiveUrl } = skill;
  // Plugins' identical copies share a listed name, and each has siblings of its own.
  const fullName = plugin === undefined ? name : `${plugin}:${name}`;
  return [
    `<skill_content name="${escapeXml(name)}" source="${escapeXml(source)}" revision="${escapeXml(revision)}">`,
    ...(deprecated === undefined ? [] : [deprecation(deprecated)]),
    instructions.replace(WRAPPER_TAG, '&lt;'),
    '',
    ...requirementLines(skill),
    'Relative paths start at this skill’s folder. Read a file with the read_skill_resource tool, ' +
      `giving name "${fullName}", source "${source}" and revision "${revision}".`,
    ...(archiveUrl ? [`A host that allows scripts can download and unpack the whole skill from ${archiveUrl}`] : []),
    ...resourceLines(resources, mostFiles),
    '</skill_content>',
  ].join('\n');
}
