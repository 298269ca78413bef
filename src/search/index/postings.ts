import { FIELDS, IN_SUBJECT, type Field } from './fields.js';
import { indexIn } from './keys.js';

/** The documents that hold a term, in ascending order, each with the term's weight there and the fields that hold it. */
export interface Postings {
  documents: Uint32Array;
  weights: Float32Array;
  fields: Uint8Array;
  /** For a common term, `weights` and `fields` go by document, with zeros for the rest. That is quicker to add up. */
  isDense: boolean;
  /** The fields in which any document holds it. */
  heldIn: number;
  /** How many hold it in a name, a description or a hint. */
  inSubject: number;
}

export const NO_POSTINGS: Postings = {
  documents: new Uint32Array(),
  weights: new Float32Array(),
  fields: new Uint8Array(),
  isDense: false,
  heldIn: 0,
  inSubject: 0,
};

const COMMON_SHARE = 0.4;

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

/** Inverse document frequency, in the form that stays positive, so that a score above zero means a match. */
export function idf(holders: number, population: number): number {
  return Math.log(1 + (population - holders + 0.5) / (holders + 0.5));
}

const perLength = (count: number, relativeLength: number, b: number) => count / (1 - b + b * relativeLength);
const saturate = (count: number, k1: number) => (count * (k1 + 1)) / (count + k1);

/** Weighs a term in each of its documents, as the mean of BM25F and of the sum of each field's own BM25. */
export function weigh(
  documents: number[],
  counts: number[],
  population: number,
  relativeLength: (posting: number, field: number) => number,
): Postings {
  const pooled = new Float64Array(documents.length);
  const separate = new Float64Array(documents.length);
  const fields = new Uint8Array(documents.length);
  const overall = idf(documents.length, population);
  let heldIn = 0;
  FIELDS.forEach(({ field, shift, ceiling }, number) => {
    const { boost, b, share, isOptional } = SETTINGS[field];
    let holders = 0;
    for (const packed of counts) if ((packed >>> shift) & ceiling) holders++;
    if (holders === 0) return;
    heldIn |= 1 << number;
    // In a field that few skills have, every word would look rare.
    const factor = share * (isOptional ? overall : idf(holders, population));
    for (let at = 0; at < documents.length; at++) {
      const count = (counts[at]! >>> shift) & ceiling;
      if (count === 0) continue;
      const length = relativeLength(at, number);
      fields[at]! |= 1 << number;
      pooled[at]! += boost * perLength(count, length, b);
      separate[at]! += factor * saturate(perLength(count, length, SEPARATE.b), SEPARATE.k1);
    }
  });
  const weights = new Float32Array(
    separate.map((score, at) => (score + overall * saturate(pooled[at]!, POOLED_K1)) / 2),
  );
  const inSubject = fields.reduce((sum, held) => sum + (held & IN_SUBJECT ? 1 : 0), 0);
  const size = documents.at(-1)! + 1;
  if (documents.length < COMMON_SHARE * size)
    return { documents: Uint32Array.from(documents), weights, fields, heldIn, inSubject, isDense: false };
  const dense = { weights: new Float32Array(size), fields: new Uint8Array(size) };
  documents.forEach((document, at) => {
    dense.weights[document] = weights[at]!;
    dense.fields[document] = fields[at]!;
  });
  return {
    documents: Uint32Array.from(documents),
    weights: dense.weights,
    fields: dense.fields,
    heldIn,
    inSubject,
    isDense: true,
  };
}

/** Where a document's weight and fields stand, or -1 if it does not hold the term. */
export function offsetIn({ documents, fields, isDense }: Postings, document: number): number {
  if (isDense) return fields[document] ? document : -1;
  return indexIn(documents, document);
}

/** The fields in which a document holds a term. */
export function fieldsIn(postings: Postings, document: number): number {
  const at = offsetIn(postings, document);
  return at < 0 ? 0 : postings.fields[at]!;
}
