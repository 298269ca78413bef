import { isCjk } from '../tokens.js';
import { FIELDS } from './fields.js';
import { indexIn, termKeyOf } from './keys.js';
import { meanLengths, NO_POSTINGS, weigh, type Postings } from './postings.js';
import { PostingReader, sizeOf, type Segment } from './segment.js';

/** Where the index holds a document. */
export interface DocumentRef {
  segment: Segment;
  document: number;
}

/** Among only a handful of CJK documents, every term that they hold would look common and count for nothing. */
const MIN_CJK_POPULATION = 100;
const HIDDEN = -1;

const MAX_CACHED_BYTES = 16 * 1024 * 1024;
const bytesOf = (postings: Postings) =>
  postings === NO_POSTINGS ? 64 : 700 + 4 * postings.documents.length + 5 * postings.weights.length;

// The postings of the terms that queries have used. There can be a corpus for each caller, so all share one bound.
// They start afresh when it is reached, which costs a hit far less than keeping an order of use.
let cache = { byCorpus: new WeakMap<Corpus, Map<number, Postings>>(), bytes: 0 };

/**
 * The documents that one caller may see. Every statistic comes from them alone,
 * so neither the other documents nor the way that they fall into segments can show in an answer.
 */
export class Corpus {
  readonly size: number;
  /** By document number, the position in the list that the corpus was made from. */
  readonly positions: Uint32Array;
  /** For each segment, the number that each of its documents has here. */
  readonly #numbers = new Map<Segment, Int32Array>();
  readonly #meanLengths: number[];
  readonly #cjkPopulation: number;

  constructor(documents: readonly DocumentRef[]) {
    this.size = documents.length;
    this.positions = new Uint32Array(documents.length);
    const [sums, holders] = [FIELDS.map(() => 0), FIELDS.map(() => 0)];
    let cjkDocuments = 0;
    documents.forEach(({ segment, document }, position) => {
      if (!this.#numbers.has(segment)) this.#numbers.set(segment, new Int32Array(sizeOf(segment)).fill(HIDDEN));
      this.#numbers.get(segment)![document] = position;
      cjkDocuments += segment.holdsCjk[document]!;
      for (let field = 0; field < FIELDS.length; field++) {
        const length = segment.lengths[document * FIELDS.length + field]!;
        sums[field]! += length;
        if (length > 0) holders[field]!++;
      }
    });
    // Numbered segment by segment, so that the postings of a term come out in order.
    let next = 0;
    for (const numbers of this.#numbers.values()) {
      for (let document = 0; document < numbers.length; document++) {
        if (numbers[document] === HIDDEN) continue;
        this.positions[next] = numbers[document]!;
        numbers[document] = next++;
      }
    }
    this.#meanLengths = meanLengths(sums, holders, this.size);
    // Measured against the whole of a mostly English catalog, everyday Chinese words would look rare.
    this.#cjkPopulation = Math.min(this.size, Math.max(cjkDocuments, MIN_CJK_POPULATION));
  }

  /** They hold words of hidden documents too, so look a word's postings up before using it. */
  get spellings(): string[] {
    return [...this.#numbers.keys()].map(({ spellings }) => spellings);
  }

  postings(term: string): Postings {
    if (cache.bytes > MAX_CACHED_BYTES) cache = { byCorpus: new WeakMap(), bytes: 0 };
    let known = cache.byCorpus.get(this);
    if (!known) cache.byCorpus.set(this, (known = new Map<number, Postings>()));
    // By key, since a term may be a slice of a long query, all of which it would keep in memory.
    const key = termKeyOf(term);
    let postings = known.get(key);
    if (!postings) {
      postings = this.#weigh(key, isCjk(term) ? this.#cjkPopulation : this.size);
      known.set(key, postings);
      cache.bytes += bytesOf(postings);
    }
    return postings;
  }

  #weigh(key: number, population: number): Postings {
    const [documents, counts, lengthsAt]: [number[], number[], number[]] = [[], [], []];
    const lengths: Uint32Array[] = [];
    for (const [segment, numbers] of this.#numbers) {
      const number = indexIn(segment.keys, key);
      if (number < 0) continue;
      const reader = new PostingReader(segment);
      for (reader.seek(number); reader.next();) {
        if (numbers[reader.document] === HIDDEN) continue;
        documents.push(numbers[reader.document]!);
        counts.push(reader.counts);
        lengths.push(segment.lengths);
        lengthsAt.push(reader.document * FIELDS.length);
      }
    }
    if (documents.length === 0) return NO_POSTINGS;
    const relativeLength = (at: number, field: number) =>
      lengths[at]![lengthsAt[at]! + field]! / this.#meanLengths[field]!;
    return weigh(documents, counts, population, relativeLength);
  }
}
