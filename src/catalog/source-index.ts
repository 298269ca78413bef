import { byteOrder, isName } from '../contract/names.js';
import { isServed, type FoundSkill, type ServedSkill } from '../skill/inspect.js';
import { byPrecedence } from '../skill/precedence.js';
import type { SourceContent } from '../sources/source.js';
import type { DenyList } from './deny-list.js';
import type { SkillStore } from './store.js';

/** One source's content, by name. */
export interface SourceIndex {
  readonly content: SourceContent;
  /** The skill that holds each name, refused and denied ones too. */
  readonly owners: ReadonlyMap<string, FoundSkill>;
  /** Owners that are denied, by name or by their current revision. */
  readonly denied: ReadonlySet<FoundSkill>;
  /** The owners that are neither refused nor denied, sorted by name. */
  readonly listed: readonly ServedSkill[];
}

export const byName = (a: FoundSkill, b: FoundSkill): number => byteOrder(a.name, b.name);

async function isDenied(skill: FoundSkill, deny: DenyList, store: SkillStore): Promise<boolean> {
  if (deny.denies(skill.source, skill.name)) return true;
  if (!isServed(skill) || !deny.namesRevisionOf(skill.source, skill.name)) return false;
  return deny.denies(skill.source, skill.name, await store.revisionOf(skill));
}

export async function indexSource(content: SourceContent, deny: DenyList, store: SkillStore): Promise<SourceIndex> {
  const owners = new Map<string, FoundSkill>();
  for (const skill of content.skills) {
    if (!isServed(skill) && !isName(skill.name)) continue;
    const rival = owners.get(skill.name);
    if (!rival || byPrecedence(skill.path, rival.path) < 0) owners.set(skill.name, skill);
  }

  const denied = new Set<FoundSkill>();
  for (const name of deny.names()) {
    const skill = owners.get(name);
    if (skill && (await isDenied(skill, deny, store))) denied.add(skill);
  }

  const listed = [...owners.values()].filter(isServed).filter((skill) => !denied.has(skill));
  return { content, owners, denied, listed: listed.sort(byName) };
}
