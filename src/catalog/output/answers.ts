import type { Activation, SkillSummary } from '../../contract/api.js';
import { SKILL_FILE } from '../../contract/names.js';
import { archiveUrl, resourceUrl, skillUrl } from '../../contract/urls.js';
import { declaredTools } from '../../skill/format/fields.js';
import { deprecationOf, isInvocable } from '../../skill/format/frontmatter-flags.js';
import { kindOf } from '../../skill/files/media-type.js';
import type { ServedEntry } from '../entry.js';
import type { SkillHandle } from '../handle.js';
import type { Related } from './related.js';

// These are filled in field by field: spreading optional parts costs several times as much, for every entry of every list.
function identityOf(skill: ServedEntry): Omit<SkillSummary, 'url'> {
  const { name, version, source, path, plugin } = skill;
  const identity: Omit<SkillSummary, 'url'> = { name, description: version.header.description, source, path };
  const deprecated = deprecationOf(version);
  if (plugin !== undefined) identity.plugin = plugin;
  if (!isInvocable(version)) identity.modelInvocable = false;
  if (skill.stale) identity.stale = true;
  if (skill.held) identity.held = true;
  if (deprecated !== undefined) identity.deprecated = deprecated;
  return identity;
}

/** Under a scope the URL names the source, since the name alone could lead to another's skill. */
export function summaryOf(
  skill: ServedEntry,
  baseUrl: string,
  isScoped: boolean,
  withFrontmatter = false,
): SkillSummary {
  const summary = identityOf(skill) as SkillSummary;
  summary.url = skillUrl(baseUrl, skill.name, isScoped ? { source: skill.source } : undefined);
  if (withFrontmatter) summary.frontmatter = skill.version.header.frontmatter;
  return summary;
}

export function activationOf(
  { entry, version, revision, instructions, files, diagnostics }: SkillHandle,
  { tokens, linkedSkills, sameName }: Related & { tokens: number },
  baseUrl: string,
): Activation {
  const pin = { source: entry.source, revision };
  const identity = identityOf(entry) as Activation;
  if (version.pluginPath !== undefined) identity.pluginPath = version.pluginPath;
  return Object.assign(identity, {
    revision,
    frontmatter: version.header.frontmatter,
    declaredTools: declaredTools(version.header.frontmatter),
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
        url: resourceUrl(baseUrl, entry.name, file.path, pin),
      })),
    archiveUrl: archiveUrl(baseUrl, entry.name, pin),
    diagnostics,
  });
}
