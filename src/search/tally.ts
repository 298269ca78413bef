import { FIELD_BITS, quadsFor, STEPS_IN_A_POINT, type Postings, type Spread } from './postings.js';

const MOST_STEPS = 0xffff;
/** A long query has many factors, and each batch keeps its terms in memory until it is added. */
const MOST_WAITING = 32;

interface Batch {
  terms: Spread[];
  /** No document's sum is greater. */
  bound: number;
}

/**
 * Adds up the weights of terms for every document. Most of that work is in the common terms, so those of one factor
 * are first added to each other, four documents at a time.
 */
export class Tally {
  readonly #scores: Float64Array;
  readonly #byFactor = new Map<number, Batch>();
  #waiting = 0;

  constructor(size: number) {
    this.#scores = new Float64Array(size);
  }

  add(postings: Postings, factor: number): void {
    const { byDocument } = postings;
    if (!byDocument) return addSome(this.#scores, postings, factor / STEPS_IN_A_POINT);
    // Past 16 bits a sum would spill into the next document's.
    const wouldSpill = (this.#byFactor.get(factor)?.bound ?? 0) + byDocument.heaviest > MOST_STEPS;
    if (wouldSpill || this.#waiting === MOST_WAITING) this.scores();
    let batch = this.#byFactor.get(factor);
    if (!batch) this.#byFactor.set(factor, (batch = { terms: [], bound: 0 }));
    batch.terms.push(byDocument);
    batch.bound += byDocument.heaviest;
    this.#waiting++;
  }

  scores(): Float64Array {
    for (const [factor, { terms }] of this.#byFactor) addAll(this.#scores, sumOf(terms), factor / STEPS_IN_A_POINT);
    this.#byFactor.clear();
    this.#waiting = 0;
    return this.#scores;
  }
}

// Nothing waits between filling and reading it, so one serves every search.
let sums = quadsFor(0);

function sumOf([first, ...others]: Spread[]): Uint16Array {
  const { quads, weights } = first!;
  if (others.length === 0) return weights;
  if (sums.length < quads.length) sums = quadsFor(weights.length);
  sums.set(quads);
  for (const other of others) addQuads(sums, other.quads);
  return new Uint16Array(sums.buffer, 0, weights.length);
}

function addQuads(sums: BigUint64Array, quads: BigUint64Array): void {
  for (let at = 0; at < quads.length; at++) sums[at]! += quads[at]!;
}

function addAll(scores: Float64Array, weights: Uint16Array, perStep: number): void {
  for (let at = 0; at < weights.length; at++) scores[at]! += perStep * weights[at]!;
}

function addSome(scores: Float64Array, { count, block, start }: Postings, perStep: number): void {
  for (let at = start; at < start + 2 * count; at += 2) scores[block[at]!]! += perStep * (block[at + 1]! >> FIELD_BITS);
}
