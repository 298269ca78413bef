import { FIELDS, type Field } from './fields.js';
import { STEPS_IN_A_POINT, type Holders } from './postings.js';

/** BM25F, which pools a term's counts over the fields before they level off. */
const POOLED_K1 = 12;
/** Plain BM25 for each field by itself, at the usual settings. */
const SEPARATE = { k1: 1.2, b: 0.75 };

/** `boost` and `b` are for the pooled score, and `share` is how much the field's own score counts. */
const SETTINGS: Record<Field, { boost: number; b: number; share: number; isOptional?: true }> = {
  name: { boost: 16, b: 0.5, share: 1 },
  description: { boost: 8, b: 0.5, share: 1 },
  hints: { boost: 8, b: 0.5, share: 1, isOptional: true },
  examples: { boost: 4, b: 0.5, share: 0.5, isOptional: true },
  body: { boost: 1, b: 1, share: 1 },
};

/** The mean length of each field. That of an optional field is among the documents that have it. */
export function meanLengths(sums: number[], holders: number[], size: number): number[] {
  return FIELDS.map(({ field }, at) => sums[at]! / (SETTINGS[field].isOptional ? holders[at]! : size));
}

/** Scores one term in each of its documents, so that a query has only to add the scores up. */
export function weigh(
  documents: number[],
  counts: number[],
  population: number,
  relativeLength: (posting: number, field: number) => number,
): Holders {
  const pooled = new Float64Array(documents.length);
  const separate = new Float64Array(documents.length);
  const fields = new Uint8Array(documents.length);
  const overall = rarity(documents.length, population);
  FIELDS.forEach(({ field, shift, ceiling }, number) => {
    const { boost, b, share, isOptional } = SETTINGS[field];
    let holders = 0;
    for (const packed of counts) if ((packed >>> shift) & ceiling) holders++;
    if (holders === 0) return;
    // In a field that few skills have, every word would look rare.
    const factor = share * (isOptional ? overall : rarity(holders, population));
    for (let at = 0; at < documents.length; at++) {
      const count = (counts[at]! >>> shift) & ceiling;
      if (count === 0) continue;
      const length = relativeLength(at, number);
      fields[at]! |= 1 << number;
      pooled[at]! += boost * perLength(count, length, b);
      separate[at]! += factor * saturate(perLength(count, length, SEPARATE.b), SEPARATE.k1);
    }
  });
  const weights = new Uint16Array(documents.length);
  for (let at = 0; at < weights.length; at++) {
    // Rounded up, so that a match never scores zero.
    weights[at] = Math.ceil((STEPS_IN_A_POINT * (separate[at]! + overall * saturate(pooled[at]!, POOLED_K1))) / 2);
  }
  return { documents, weights, fields };
}

/** Inverse document frequency in the form that stays positive, so that a score above zero means a match. */
export function rarity(holders: number, population: number): number {
  return Math.log(1 + (population - holders + 0.5) / (holders + 0.5));
}

function perLength(count: number, relativeLength: number, b: number): number {
  return count / (1 - b + b * relativeLength);
}

function saturate(count: number, k1: number): number {
  return (count * (k1 + 1)) / (count + k1);
}
