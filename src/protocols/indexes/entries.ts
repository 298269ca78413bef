import type { ServedEntry } from '../../catalog/entry.js';
import type { SkillHandle } from '../../catalog/handle.js';
import type { Reader } from '../../catalog/reader.js';
import type { CatalogSettings } from '../../config/schema.js';
import { ineligibleForV1ByName } from '../eligibility.js';
import { DigestStore } from './digest-store.js';
import { digestsOf, type IndexDigests } from './digests.js';

/** One version of one skill, as either index needs it. */
export interface Indexed {
  name: string;
  source: string;
  description: string;
  /** Its SKILL.md gives another name, or none. */
  isNamedOtherwise: boolean;
  digests: IndexDigests;
}

function entryOf(skill: ServedEntry, digests: IndexDigests): Indexed {
  const { name, source } = skill;
  const { header } = skill.version;
  return { name, source, description: header.description, isNamedOtherwise: !!ineligibleForV1ByName(skill), digests };
}

const KIND = 'well-known';

const read = async (skill: SkillHandle) => entryOf(skill.entry, await digestsOf(skill));

export function entryNamed(name: string, reader: Reader): Promise<Indexed> {
  return reader.withSkill(name, {}, (skill) => reader.derive(skill, KIND, read));
}

/** Reads only the skills whose digests are neither in memory nor on disk. */
export async function entriesOf(
  skills: readonly ServedEntry[],
  reader: Reader,
  settings: CatalogSettings,
): Promise<Indexed[]> {
  const stores = new Map(reader.view().sources.map((index) => [index.id, DigestStore.of(index, settings)]));
  const readAndKeep = async (skill: SkillHandle) => {
    const entry = await read(skill);
    await stores.get(entry.source)?.keep(skill, entry.digests);
    return entry;
  };
  const recall = async (skill: ServedEntry) => {
    const digests = await stores.get(skill.source)?.find(skill);
    return digests && entryOf(skill, digests);
  };
  try {
    return await reader.deriveAll(skills, KIND, readAndKeep, recall);
  } finally {
    for (const store of stores.values()) await store.save();
  }
}
