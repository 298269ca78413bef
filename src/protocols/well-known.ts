import type { Reader } from '../catalog/reader.js';
import type { CatalogSettings } from '../config/schema.js';
import { isInternal } from '../skill/format/frontmatter-flags.js';
import { entriesOf, entryNamed } from './indexes/entries.js';
import { WellKnownIndex, type IndexVersion } from './indexes/listing.js';

/** The index of all that a reader may list. */
export async function indexOfView(
  version: IndexVersion,
  reader: Reader,
  settings: CatalogSettings,
): Promise<WellKnownIndex> {
  reader.requireComplete();
  const listed = reader.listed();
  return reader.view().memo(`well-known ${version}`, async () => {
    const offered = listed.filter((skill) => !isInternal(skill.version));
    return WellKnownIndex.of(version, await entriesOf(offered, reader, settings), reader.baseUrl);
  });
}

/** The index of one skill. Whoever asks for it has named the skill, so it may be an internal one. */
export async function indexOfSkill(version: IndexVersion, name: string, reader: Reader): Promise<WellKnownIndex> {
  return WellKnownIndex.of(version, [await entryNamed(name, reader)], reader.baseUrl);
}

/** Hashes every archive, which is nearly all the work of either index. */
export async function preloadIndexes(reader: Reader, settings: CatalogSettings): Promise<void> {
  await entriesOf(reader.view().listed, reader, settings);
}
