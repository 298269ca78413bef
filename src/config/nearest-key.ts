import { distance } from 'fastest-levenshtein';

const MAX_COMPARED_LENGTH = 64;

const bare = (key: string) => key.slice(0, MAX_COMPARED_LENGTH).toLowerCase().replace(/[-_]/g, '');

/** The known key that is nearest to an unknown one, and whether it is near enough to be what was meant. */
export function nearestKey(written: string, known: readonly string[]): { nearest: string; isLikely: boolean } {
  const wanted = bare(written);
  // One that starts the other, as with "rev" and "revision", is as near as a single typo.
  const gapTo = (key: string) =>
    Math.min(distance(wanted, bare(key)), bare(key).startsWith(wanted) || wanted.startsWith(bare(key)) ? 1 : Infinity);
  const nearest = known.reduce((best, key) => (gapTo(key) < gapTo(best) ? key : best));
  return { nearest, isLikely: gapTo(nearest) <= Math.ceil(nearest.length / 4) };
}
