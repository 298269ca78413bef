import { FIELDS } from './fields.js';
import { indexIn, termKeyOf } from './keys.js';
import { bytesOfSegment, joinSpellings, PostingReader, PostingWriter, sizeOf, type Segment } from './segment.js';
import { spelledTerm } from '../tokens.js';

/** A segment, and the documents of it that are still wanted, in ascending order. */
export interface SegmentPart {
  segment: Segment;
  documents: number[];
}

/** A segment of this size is merged no further, which bounds the work that one change can set off. */
const FULL_BYTES = 1024 * 1024;
const MERGED_AT_ONCE = 8;
const MIN_SHARE_IN_USE = 0.7;

/**
 * Which segments to merge next, if any: one that is largely out of date, or several of like size.
 * `inUse` has the documents of each that are still wanted.
 */
export function nextMerge(inUse: ReadonlyMap<Segment, { size: number }>): Segment[] | undefined {
  const tiers: Segment[][] = [];
  for (const [segment, { size }] of inUse) {
    if (size < MIN_SHARE_IN_USE * sizeOf(segment)) return [segment];
    const bytes = bytesOfSegment(segment);
    if (bytes >= FULL_BYTES) continue;
    const tier = (tiers[Math.floor(Math.log(FULL_BYTES / bytes) / Math.log(MERGED_AT_ONCE))] ??= []);
    if (tier.push(segment) === MERGED_AT_ONCE) return tier;
  }
  return undefined;
}

/** One segment of the parts' documents, numbered in their order. No text is read again. */
export function mergeSegments(parts: readonly SegmentPart[]): Segment {
  const lengths: number[] = [];
  const holdsCjk: number[] = [];
  const inputs = parts.map(({ segment, documents }) => {
    const renumbered = new Int32Array(sizeOf(segment)).fill(-1);
    for (const document of documents) {
      renumbered[document] = holdsCjk.push(segment.holdsCjk[document]!) - 1;
      lengths.push(...segment.lengths.subarray(document * FIELDS.length, (document + 1) * FIELDS.length));
    }
    return { keys: segment.keys, reader: new PostingReader(segment), renumbered, term: 0 };
  });

  const sum = (count: (segment: Segment) => number) => parts.reduce((total, { segment }) => total + count(segment), 0);
  const writer = new PostingWriter(
    sum(({ keys }) => keys.length),
    Math.ceil(1.25 * sum(({ postings }) => postings.length)),
  );
  for (;;) {
    let key = Infinity;
    for (const { keys, term } of inputs) if (term < keys.length) key = Math.min(key, keys[term]!);
    if (key === Infinity) break;
    for (const input of inputs) {
      const { keys, reader, renumbered } = input;
      if (keys[input.term] !== key) continue;
      for (reader.seek(input.term++); reader.next();)
        if (renumbered[reader.document]! >= 0) writer.add(key, renumbered[reader.document]!, reader.counts);
    }
  }

  const terms = writer.finish();
  const words = new Set(parts.flatMap(({ segment }) => segment.spellings.split('\n')));
  return {
    ...terms,
    lengths: Uint32Array.from(lengths),
    holdsCjk: Uint8Array.from(holdsCjk),
    spellings: joinSpellings([...words].filter((word) => indexIn(terms.keys, termKeyOf(spelledTerm(word))) >= 0)),
  };
}
