import type { ServedVersion } from '../skill.js';

// Hosts read these files as YAML 1.1, or compare the text, so authors write all of these.
const isYes = (value: unknown) => isSpelled(value, /^(true|yes|y|on|1)$/i);
export const isNo = (value: unknown): boolean => isSpelled(value, /^(false|no|n|off|0)$/i);

function isSpelled(value: unknown, spellings: RegExp): boolean {
  return ['string', 'number', 'boolean'].includes(typeof value) && spellings.test(String(value).trim());
}

/** The value under a key, if `map` is a map. */
export function valueAt(map: unknown, key: string): unknown {
  return typeof map === 'object' && map !== null ? (map as Record<string, unknown>)[key] : undefined;
}

/** Whether a model may be offered the skill. One that is not still activates by name. */
export function isInvocable(skill: ServedVersion): boolean {
  return !skill.isExplicitOnly && !isYes(skill.header.frontmatter['disable-model-invocation']) && !isInternal(skill);
}

/** Whether installers are to leave the skill out of their lists. */
export function isInternal({ header }: ServedVersion): boolean {
  return isYes(valueAt(header.frontmatter.metadata, 'internal'));
}

/** What the author says of a skill that is on its way out. */
export function deprecationOf({ header }: ServedVersion): string | undefined {
  const mark = valueAt(header.frontmatter.metadata, 'deprecated');
  if (isYes(mark)) return 'This skill is deprecated.';
  // Values under metadata keep the text that was written, so YAML's null arrives as text.
  return typeof mark === 'string' && !isNo(mark) && !/^(null|~|)$/i.test(mark.trim()) ? mark.trim() : undefined;
}
