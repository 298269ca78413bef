import type { Catalog } from '../catalog/catalog.js';
import { CatalogError } from '../contract/errors.js';
import type { Side } from './side.js';

/** The only source of a catalog in this process. */
export async function localSide(catalog: Catalog): Promise<Side> {
  // A catalog opens on its cached commit while a fetch is slow or fails, and a review of that would pass anything.
  await catalog.idle();
  const { id: source, error } = catalog.snapshot.statuses()[0]!;
  if (error !== null) throw new CatalogError('unavailable', `The source "${source}" could not be loaded. ${error}`);

  const reader = catalog.reader();
  const listed = await reader.discover({ source, include: 'frontmatter,revision,examples' });
  // Only now that each skill has been activated are all refusals known.
  const diagnostics = catalog.reader().diagnostics({ source, limit: Infinity }).items;
  return { reader, diagnostics, skills: listed.filter(({ revision }) => revision !== undefined) };
}
