import type { Hold } from '../config/schema.js';
import { forEachPaced, sortPaced } from '../runtime/pace.js';
import { isServed, type FoundSkill, type ServedSkill } from '../skill/inspect.js';
import type { SourceContent } from '../sources/source.js';
import type { DenyList } from './deny-list.js';
import { applyHolds, findHeld, type Holds } from './holds.js';
import { nameSkills, type Names } from './naming.js';
import type { SkillStore } from './store.js';

/** One source's content by name, under one config's denials and holds. */
export interface SourceIndex extends Names, Holds {
  readonly content: SourceContent;
  /** The listed names that are denied, as a whole or by their current revision. */
  readonly denied: ReadonlySet<string>;
  /** The owners that are neither refused nor denied, sorted by name. */
  readonly listed: readonly ServedSkill[];
  /** False if some skill could not be read, so that it was withheld to be safe. Indexing again may mend that. */
  readonly isSettled: boolean;
}

// Names are ASCII, so this is their byte order.
export const byName = (a: FoundSkill, b: FoundSkill): number => (a.name < b.name ? -1 : 1);

/** Never rejects: a config must take hold even while a source's files are changing or out of reach. */
export async function indexSource(
  content: SourceContent,
  deny: DenyList,
  holds: readonly Hold[],
  store: SkillStore,
): Promise<SourceIndex> {
  let isSettled = true;
  const unsettled = () => void (isSettled = false);

  const names = await nameSkills(content.skills, (skill) => store.revisionOf(skill).catch(unsettled));
  const versions = new Map<Hold, FoundSkill | undefined>();
  for (const hold of holds) versions.set(hold, await findHeld(hold, names, content, store).catch(unsettled));
  const held = applyHolds(versions, names);

  const served: ServedSkill[] = [];
  const named: FoundSkill[] = [];
  await forEachPaced(names.owners.values(), (skill) => {
    if (isServed(skill)) served.push(skill);
    if (deny.entriesFor(skill, names).length > 0) named.push(skill);
  });

  const denied = new Set<string>();
  for (const skill of named) {
    const hasDeniedRevision = async () => isServed(skill) && deny.denies(skill, names, await store.revisionOf(skill));
    const isDenied = deny.denies(skill, names) || ((await hasDeniedRevision().catch(unsettled)) ?? true);
    if (isDenied) denied.add(skill.name);
  }

  const listed = await sortPaced(denied.size === 0 ? served : served.filter(({ name }) => !denied.has(name)), byName);
  return { content, ...names, ...held, denied, listed, isSettled };
}
