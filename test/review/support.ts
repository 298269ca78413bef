import { withCatalog } from '../../src/cli/open.js';
import { resolveConfig } from '../../src/config/resolve.js';
import { localSide } from '../../src/review/side.js';
import { review } from '../../src/review/review.js';
import { ServedCatalog } from '../../src/review/served-catalog.js';
import { tempFolder, type Files } from '../support/files.js';

const withSide = (source: string, flags: object, use) =>
  withCatalog(resolveConfig([source], { cacheDir: tempFolder(), ...flags }, {}), async (catalog) =>
    use(await localSide(catalog)),
  );

/** Both are a folder or a git address. */
export const reviewSources = (before: string, after: string, flags = {}) =>
  withSide(before, flags, (earlier) =>
    withSide(after, flags, async (later) => (await review(earlier, later)).findings),
  );

export const reviewChange = (before: Files, change: Files, flags = {}) =>
  reviewSources(tempFolder(before), tempFolder({ ...before, ...change }), flags);

/** These files as the source "billing" of a running catalog. */
export function reviewAgainst(baseUrl: string, files: Files, token?: string) {
  const catalog = new ServedCatalog({ baseUrl, token }, 'billing');
  return withSide(tempFolder(files), {}, async (after) => review(await catalog.side(), after, catalog));
}

export const kindsIn = (findings) => findings.map(({ skill, kind }) => `${skill} ${kind}`);
