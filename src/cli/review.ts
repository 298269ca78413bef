import { resolveConfig, type Flags } from '../config/resolve.js';
import { hasCode, UsageError } from '../contract/errors.js';
import { isName, NAME_RULE } from '../contract/names.js';
import { baseUrlSchema } from '../contract/requests.js';
import type { Kind } from '../review/finding.js';
import { localSide, type Side } from '../review/side.js';
import { review, type Review } from '../review/review.js';
import { ServedCatalog } from '../review/served-catalog.js';
import { dirOf } from '../sources/settings.js';
import { withCatalog } from './open.js';
import { pullFetch } from './fetch.js';
import { fromWorkingFolder } from './report.js';
import { printReview, type ReviewFormat } from './review-report.js';
import { showProgress } from './terminal.js';

export interface ReviewFlags extends Flags {
  from?: string;
  catalog?: string;
  source?: string;
  format: ReviewFormat;
  failOn: readonly Kind[];
}

function catalogOf({ from, catalog, source }: ReviewFlags): ServedCatalog | undefined {
  if (from === undefined && catalog === undefined)
    throw new UsageError('Say what to compare with: --from <folder or git address>, or --catalog <url> --source <id>.');
  if (catalog === undefined && source === undefined) return undefined;
  if (catalog === undefined || source === undefined) throw new UsageError('--catalog and --source go together.');
  if (!isName(source)) throw new UsageError(`--source must be ${NAME_RULE}.`);
  // The address is never quoted, since what is wrong with it may be a key.
  const { data: baseUrl, error } = baseUrlSchema.safeParse(catalog);
  if (error) throw new UsageError(`--catalog ${error.issues[0]?.message}. A key goes in SKILL_CATALOG_TOKEN.`);
  const fetch = pullFetch(process.env, () => showProgress('Waiting for the catalog’s rate limit'));
  return new ServedCatalog({ baseUrl, token: process.env.SKILL_CATALOG_TOKEN, fetch }, source);
}

/** A config file that the environment names for a server has no say here. */
function settingsOf(source: string, flags: Flags) {
  if (source === '') throw new UsageError('A folder or git address is empty.');
  return resolveConfig([source], flags, { ...process.env, SKILL_CATALOG_CONFIG: undefined });
}

async function servedSide(catalog: ServedCatalog): Promise<Side> {
  try {
    return await catalog.side();
  } catch (error) {
    if (hasCode(error, 'unauthorized')) error.message += ' The key comes from SKILL_CATALOG_TOKEN.';
    if (hasCode(error, 'source_not_found'))
      error.message +=
        ' Check --source, and that SKILL_CATALOG_TOKEN may see it. For a new source, add --from with an empty folder.';
    throw error;
  }
}

function notesOn({ denied }: Review, catalog: ServedCatalog | undefined): string[] {
  const missing = [...(catalog?.missingSources ?? [])];
  return [
    'These are facts, not a verdict. Prose can do harm too, so read what changed in the text.',
    catalog && 'Only the skills that the token may see in the catalog were compared.',
    missing.length > 0 && `Nothing was checked against these sources, which have not loaded: ${missing.join(', ')}.`,
    denied.length > 0 && `Passed over, as the catalog denies them: ${denied.join(', ')}.`,
  ].filter((note) => typeof note === 'string');
}

export async function runReview(source: string, flags: ReviewFlags): Promise<void> {
  const catalog = catalogOf(flags);
  const settings = settingsOf(source, flags);
  const earlier = flags.from === undefined ? undefined : settingsOf(flags.from, flags);
  showProgress('Comparing');
  const result = await withCatalog(settings, async (opened) => {
    const after = await localSide(opened);
    if (!earlier) return review(await servedSide(catalog!), after, catalog);
    return withCatalog(earlier, async (before) => review(await localSide(before), after, catalog));
  }).finally(() => showProgress(undefined));

  const dir = dirOf(settings.sources[0]!);
  const findings = result.findings.map(({ path, ...finding }) => ({
    ...finding,
    location: path === undefined || dir === undefined ? path : fromWorkingFolder(dir, path),
  }));
  printReview({ ...flags, findings, notes: notesOn(result, catalog), isCheckedOut: dir !== undefined });
  if (findings.some(({ kind }) => flags.failOn.includes(kind))) process.exitCode = 1;
}
