import { estimateTokenCount } from 'tokenx';
import type { Activation, SkillSummary } from '../contract/api.js';
import { SKILL_FILE } from '../contract/names.js';
import { archiveUrl, resourceUrl, skillUrl } from '../contract/urls.js';
import { declaredTools } from '../skill/fields.js';
import type { ServedSkill } from '../skill/inspect.js';
import type { LoadedSkill } from '../skill/load.js';
import { deprecationOf, isInvocable } from '../skill/marks.js';
import { kindOf } from '../skill/media-type.js';
import type { Related } from './related.js';

// These are filled in field by field: spreading optional parts costs several times as much, for every entry of every list.
function identityOf(skill: ServedSkill): Omit<SkillSummary, 'url'> {
  const { name, header, source, path, plugin } = skill;
  const identity: Omit<SkillSummary, 'url'> = { name, description: header.description, source, path };
  const deprecated = deprecationOf(skill);
  if (plugin !== undefined) identity.plugin = plugin;
  if (!isInvocable(skill)) identity.modelInvocable = false;
  if (skill.standsIn) identity.stale = true;
  if (skill.held) identity.held = true;
  if (deprecated !== undefined) identity.deprecated = deprecated;
  return identity;
}

/** Under a scope the URL names the source, since the name alone could lead to another's skill. */
export function summaryOf(
  skill: ServedSkill,
  baseUrl: string,
  isScoped: boolean,
  withFrontmatter = false,
): SkillSummary {
  const summary = identityOf(skill) as SkillSummary;
  summary.url = skillUrl(baseUrl, skill.name, isScoped ? { source: skill.source } : undefined);
  if (withFrontmatter) summary.frontmatter = skill.header.frontmatter;
  return summary;
}

export function activationOf(
  { found, revision, instructions, files, diagnostics }: LoadedSkill,
  baseUrl: string,
  { tokens, linkedSkills, sameName }: Related & { tokens: number } = {
    tokens: estimateTokenCount(instructions),
    linkedSkills: [],
    sameName: undefined,
  },
): Activation {
  const pin = { source: found.source, revision };
  const identity = identityOf(found) as Activation;
  if (found.pluginPath !== undefined) identity.pluginPath = found.pluginPath;
  return Object.assign(identity, {
    revision,
    frontmatter: found.header.frontmatter,
    declaredTools: declaredTools(found.header.frontmatter),
    instructions,
    tokens,
    linkedSkills,
    ...(sameName && { sameName }),
    resources: [...files.values()]
      .filter(({ path }) => path !== SKILL_FILE)
      .map((file) => ({
        path: file.path,
        kind: kindOf(file.path, file),
        mediaType: file.mediaType,
        size: file.size,
        digest: `sha256:${file.digest}`,
        executable: file.isExecutable,
        ...(file.isShared && { shared: true as const }),
        url: resourceUrl(baseUrl, found.name, file.path, pin),
      })),
    archiveUrl: archiveUrl(baseUrl, found.name, pin),
    diagnostics,
  });
}
