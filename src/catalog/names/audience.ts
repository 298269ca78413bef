import { hash } from 'node:crypto';
import type { SkillRef } from '../../contract/scope.js';
import { SkillPattern } from './patterns.js';

/** Which skills exist for a caller. */
export interface Audience {
  /** Made from the patterns themselves, so it means the same under any config. */
  readonly key: string;
  seesSource(source: string): boolean;
  sees(skill: SkillRef): boolean;
  /** The pattern of a rule that allows the skill. */
  patternFor(skill: SkillRef): string | undefined;
}

export const EVERYONE: Audience = {
  key: 'everyone',
  seesSource: () => true,
  sees: () => true,
  patternFor: () => undefined,
};

export function audienceOf(allowed: Iterable<string>): Audience {
  const written = [...new Set(allowed)].sort();
  const patterns = written.map((text) => new SkillPattern(text));
  const patternFor = (skill: SkillRef) => {
    // A plugin that is only guessed grants nothing.
    const ref = skill.isPluginUnknown ? { source: skill.source, name: skill.name } : skill;
    return patterns.find((pattern) => pattern.matches(ref))?.text;
  };
  return {
    key: hash('sha256', written.join(' '), 'base64url'),
    seesSource: (id) => patterns.some((pattern) => pattern.matchesSource(id)),
    sees: (skill) => patternFor(skill) !== undefined,
    patternFor,
  };
}

/** What `audience` may see of the skills that `limit` may. */
export function limitedTo(limit: Audience, audience: Audience): Audience {
  return {
    ...audience,
    key: `${limit.key}&${audience.key}`,
    seesSource: (id) => limit.seesSource(id) && audience.seesSource(id),
    sees: (skill) => limit.sees(skill) && audience.sees(skill),
  };
}
