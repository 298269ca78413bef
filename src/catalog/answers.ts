import { estimateTokenCount } from 'tokenx';
import type { Activation, SkillSummary } from '../contract/api.js';
import { SKILL_FILE } from '../contract/names.js';
import { archiveUrl, resourceUrl, skillUrl } from '../contract/urls.js';
import { declaredTools, isModelInvocable } from '../skill/fields.js';
import type { ServedSkill } from '../skill/inspect.js';
import type { LoadedSkill } from '../skill/load.js';
import { kindOf } from '../skill/media-type.js';

// Counting is the largest part of an activation that misses the caches, and the count is small enough to keep.
const tokenCounts = new WeakMap<ServedSkill, number>();

function tokensOf(skill: ServedSkill, instructions: string): number {
  if (!tokenCounts.has(skill)) tokenCounts.set(skill, estimateTokenCount(instructions));
  return tokenCounts.get(skill)!;
}

export function isInvocable({ header }: ServedSkill): boolean {
  return isModelInvocable(header.frontmatter);
}

function identityOf(skill: ServedSkill): Omit<SkillSummary, 'url'> {
  return {
    name: skill.name,
    description: skill.header.description,
    source: skill.source,
    path: skill.path,
    ...(!isInvocable(skill) && { modelInvocable: false }),
    ...(skill.standsIn && { stale: true }),
  };
}

/** `source` is the one that the caller named, which the URL keeps. */
export function summaryOf(
  skill: ServedSkill,
  baseUrl: string,
  source: string | undefined,
  include?: 'frontmatter',
): SkillSummary {
  return {
    ...identityOf(skill),
    url: skillUrl(baseUrl, skill.name, { source }),
    ...(include && { frontmatter: skill.header.frontmatter }),
  };
}

export function activationOf(
  { found, revision, instructions, files, diagnostics }: LoadedSkill,
  baseUrl: string,
): Activation {
  const pin = { source: found.source, revision };
  return {
    ...identityOf(found),
    revision,
    frontmatter: found.header.frontmatter,
    declaredTools: declaredTools(found.header.frontmatter),
    instructions,
    tokens: tokensOf(found, instructions),
    resources: [...files.values()]
      .filter(({ path }) => path !== SKILL_FILE)
      .map((file) => ({
        path: file.path,
        kind: kindOf(file.path, file),
        mediaType: file.mediaType,
        size: file.size,
        digest: `sha256:${file.digest}`,
        url: resourceUrl(baseUrl, found.name, file.path, pin),
      })),
    archiveUrl: archiveUrl(baseUrl, found.name, pin),
    diagnostics,
  };
}
