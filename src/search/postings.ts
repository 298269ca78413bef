/** Weights are whole steps in 16 bits. That holds 256 points, and a term among a million documents earns under 150. */
export const STEPS_IN_A_POINT = 256;

/** The documents that hold a term. */
export interface Postings {
  /** Ascending. */
  documents: Int32Array;
  weights: Uint16Array;
  /** In which fields each holds it. */
  fields: Uint8Array;
  /** In which fields any holds it. */
  heldIn: number;
  /** For a common term, the same by document, with zeros for the rest. That is quicker to add up and to look into. */
  byDocument: Spread | undefined;
}

export interface Spread extends Pick<Postings, 'weights' | 'fields'> {
  /** The bytes of `weights`, four documents to a number. */
  quads: BigUint64Array;
  heaviest: number;
}

export const quadsFor = (documents: number): BigUint64Array<ArrayBuffer> =>
  new BigUint64Array(Math.ceil(documents / 4));

export const NO_POSTINGS: Postings = {
  documents: new Int32Array(),
  weights: new Uint16Array(),
  fields: new Uint8Array(),
  heldIn: 0,
  byDocument: undefined,
};

const COMMON_SHARE = 0.25;

/** Adds `byDocument` if the term is common among this many documents. */
export function spreadIfCommon(postings: Postings, size: number): Postings {
  if (postings.documents.length < COMMON_SHARE * size) return postings;
  const quads = quadsFor(size);
  const [weights, fields] = [new Uint16Array(quads.buffer, 0, size), new Uint8Array(size)];
  postings.documents.forEach((document, at) => {
    weights[document] = postings.weights[at]!;
    fields[document] = postings.fields[at]!;
  });
  postings.byDocument = { weights, fields, quads, heaviest: postings.weights.reduce((a, b) => Math.max(a, b)) };
  return postings;
}

/** Tells of each of a few documents that holds the term, by its number in the list. */
export function forEachHolder(
  documents: number[],
  postings: Postings,
  visit: (number: number, fields: number, weight: number) => void,
): void {
  const { weights, fields } = postings.byDocument ?? postings;
  for (let number = 0; number < documents.length; number++) {
    const at = postings.byDocument ? documents[number]! : placeOf(documents[number]!, postings.documents);
    if (at >= 0 && fields[at]) visit(number, fields[at], weights[at]! / STEPS_IN_A_POINT);
  }
}

function placeOf(document: number, documents: Int32Array): number {
  let at = 0;
  for (let length = documents.length; length > 1; length -= length >> 1) {
    const half = length >> 1;
    // Steps up unless the middle one is greater. As a branch it would be mispredicted every other time.
    at += half & ~((document - documents[at + half]!) >> 31);
  }
  return documents.length > 0 && documents[at] === document ? at : -1;
}
