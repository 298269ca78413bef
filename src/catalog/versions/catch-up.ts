import { CatalogError } from '../../contract/errors.js';
import type { Source } from '../../sources/source.js';
import { within } from '../../runtime/deadline.js';

export const CATCH_UP_MS = 5000;

const behind = () =>
  new CatalogError(
    'unavailable',
    'This revision is not known here, and its source could not be fetched in time. Try again.',
  );

/**
 * Another replica may have handed out a pin that this one has not fetched yet. Fetches the sources and
 * looks again as each arrives. Undefined means that all are up to date and none has it.
 */
export async function findAfterFetch<Found>(
  sources: readonly Source[],
  look: () => Promise<Found | undefined>,
): Promise<Found | undefined> {
  const deadline = Date.now() + CATCH_UP_MS;
  const fetching = new Map(
    sources.map((source) => [source, source.catchUp().then(() => ({ source, failed: source.error !== null }))]),
  );
  let hasFailure = false;
  while (fetching.size > 0) {
    const fetched = await within(deadline - Date.now(), Promise.race(fetching.values()));
    if (!fetched) throw behind();
    fetching.delete(fetched.source);
    hasFailure ||= fetched.failed;
    const found = await look();
    if (found !== undefined) return found;
  }
  if (hasFailure) throw behind();
  return undefined;
}
