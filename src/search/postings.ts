/** Weights are whole steps in 16 bits. That holds 256 points, and a term among a million documents earns under 150. */
export const STEPS_IN_A_POINT = 256;
export const FIELD_BITS = 8;
const FIELD_MASK = 2 ** FIELD_BITS - 1;

/** The documents that hold a term. */
export interface Postings {
  count: number;
  /**
   * From `start` on, two numbers for each document, in ascending order: its own, and its weight above the bits of the
   * fields that hold the term. Terms share blocks, since an array of its own would cost a search more than its content.
   */
  block: Int32Array;
  start: number;
  /** In which fields any holds it. */
  heldIn: number;
  /** For a common term, the same by document, with zeros for the rest. That is quicker to add up and to look into. */
  byDocument: Spread | undefined;
}

export interface Spread {
  weights: Uint16Array;
  fields: Uint8Array;
  /** The bytes of `weights`, four documents to a number. */
  quads: BigUint64Array;
  heaviest: number;
}

type Visit = (which: number, fields: number, weight: number) => void;

export const quadsFor = (documents: number): BigUint64Array<ArrayBuffer> =>
  new BigUint64Array(Math.ceil(documents / 4));

export const NO_POSTINGS: Postings = { count: 0, block: new Int32Array(), start: 0, heldIn: 0, byDocument: undefined };

const COMMON_SHARE = 0.25;
const BLOCK_LENGTH = 2 ** 16;
/** So that little of a block is left over. */
const LONGEST_SHARED = BLOCK_LENGTH / 8;

let spare = { block: new Int32Array(), start: 0 };

function roomFor(length: number): Pick<Postings, 'block' | 'start'> {
  if (length > LONGEST_SHARED) return { block: new Int32Array(length), start: 0 };
  const room = spare.start + length <= spare.block.length ? spare : { block: new Int32Array(BLOCK_LENGTH), start: 0 };
  spare = { block: room.block, start: room.start + length };
  return room;
}

/** A term's holders, ascending, with each one's weight in steps and its fields. */
export interface Holders {
  documents: readonly number[];
  weights: Uint16Array;
  fields: Uint8Array;
}

/** `size` is the number of all documents. */
export function postingsOf(holders: Holders, size: number): Postings {
  const { documents, weights, fields } = holders;
  const count = documents.length;
  const { block, start } = roomFor(2 * count);
  let heldIn = 0;
  for (let at = 0; at < count; at++) {
    block[start + 2 * at] = documents[at]!;
    block[start + 2 * at + 1] = (weights[at]! << FIELD_BITS) | fields[at]!;
    heldIn |= fields[at]!;
  }
  return { count, block, start, heldIn, byDocument: count < COMMON_SHARE * size ? undefined : spreadOf(holders, size) };
}

function spreadOf(holders: Holders, size: number): Spread {
  const quads = quadsFor(size);
  const [weights, fields] = [new Uint16Array(quads.buffer, 0, size), new Uint8Array(size)];
  holders.documents.forEach((document, at) => {
    weights[document] = holders.weights[at]!;
    fields[document] = holders.fields[at]!;
  });
  return { weights, fields, quads, heaviest: holders.weights.reduce((a, b) => Math.max(a, b)) };
}

/** Tells of each document that holds the term. */
export function forEachPosting({ count, block, start }: Postings, visit: Visit): void {
  for (let at = start; at < start + 2 * count; at += 2)
    visit(block[at]!, block[at + 1]! & FIELD_MASK, (block[at + 1]! >> FIELD_BITS) / STEPS_IN_A_POINT);
}

/** Tells of each of a few documents that holds the term, by its number in the list. */
export function forEachHolder(documents: number[], postings: Postings, visit: Visit): void {
  if (postings.count === 0) return;
  const { byDocument } = postings;
  for (let number = 0; number < documents.length; number++) {
    const document = documents[number]!;
    const packed = byDocument
      ? (byDocument.weights[document]! << FIELD_BITS) | byDocument.fields[document]!
      : packedFor(document, postings);
    if (packed !== 0) visit(number, packed & FIELD_MASK, (packed >> FIELD_BITS) / STEPS_IN_A_POINT);
  }
}

function packedFor(document: number, { count, block, start }: Postings): number {
  let at = start;
  for (let length = count; length > 1; length -= length >> 1) {
    const half = length & ~1;
    // Steps up unless the middle one is greater. As a branch it would be mispredicted every other time.
    at += half & ~((document - block[at + half]!) >> 31);
  }
  return block[at] === document ? block[at + 1]! : 0;
}
