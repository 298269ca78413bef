/** The terms of some documents. It holds counts and no scores, so it is the same whatever else the catalog holds. */
export interface Segment {
  /** Of each term, ascending. */
  keys: Float64Array;
  /** The postings of term `n` run from `starts[n]` to `starts[n + 1]`. */
  starts: Uint32Array;
  /**
   * Varints: twice the step from the document before, and then the counts in its fields.
   * Most postings are one mention in a body. They have no counts, and add 1 to the first number to say so.
   */
  postings: Uint8Array;
  /** For each document, the tokens in each field. */
  lengths: Uint32Array;
  /** For each document, 1 if it holds CJK text. */
  holdsCjk: Uint8Array;
  /** The words to which a query's may be corrected, each with a line break before and after it. */
  spellings: string;
}

export const sizeOf = (segment: Segment): number => segment.holdsCjk.length;
export const bytesOfSegment = ({ keys, starts, postings }: Segment): number =>
  keys.byteLength + starts.byteLength + postings.byteLength;
export const joinSpellings = (words: Iterable<string>): string => `\n${[...words].join('\n')}\n`;

const MORE_FOLLOWS = 0x80;
const MAX_POSTING_BYTES = 10;

export class PostingReader {
  document = 0;
  counts = 0;
  #at = 0;
  #end = 0;

  constructor(readonly segment: Segment) {}

  seek(term: number): void {
    this.#at = this.segment.starts[term]!;
    this.#end = this.segment.starts[term + 1]!;
    this.document = 0;
  }

  /** Moves to the term's next posting, if there is one. */
  next(): boolean {
    if (this.#at === this.#end) return false;
    const first = this.#read();
    this.document += first >>> 1;
    this.counts = first & 1 ? 1 : this.#read();
    return true;
  }

  #read(): number {
    let number = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.segment.postings[this.#at++]!;
      number |= (byte & ~MORE_FOLLOWS) << shift;
      if (byte < MORE_FOLLOWS) return number;
    }
  }
}

/** Takes postings in order of key, and for each key in order of document. */
export class PostingWriter {
  readonly #keys: Float64Array;
  readonly #starts: Uint32Array;
  #bytes: Uint8Array;
  #terms = 0;
  #at = 0;
  #document = 0;

  constructor(maxTerms: number, likelyBytes: number) {
    this.#keys = new Float64Array(maxTerms);
    this.#starts = new Uint32Array(maxTerms + 1);
    this.#bytes = new Uint8Array(likelyBytes + MAX_POSTING_BYTES);
  }

  add(key: number, document: number, counts: number): void {
    if (this.#terms === 0 || key !== this.#keys[this.#terms - 1]) {
      this.#keys[this.#terms++] = key;
      this.#document = 0;
    }
    if (this.#at + MAX_POSTING_BYTES > this.#bytes.length) this.#grow();
    this.#write(2 * (document - this.#document) + Number(counts === 1));
    if (counts !== 1) this.#write(counts);
    this.#document = document;
    this.#starts[this.#terms] = this.#at;
  }

  finish(): Pick<Segment, 'keys' | 'starts' | 'postings'> {
    return {
      keys: this.#keys.slice(0, this.#terms),
      starts: this.#starts.slice(0, this.#terms + 1),
      postings: this.#bytes.slice(0, this.#at),
    };
  }

  #grow(): void {
    const bytes = new Uint8Array(this.#bytes.length * 2);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
  }

  #write(number: number): void {
    for (; number >= MORE_FOLLOWS; number >>>= 7) this.#bytes[this.#at++] = number | MORE_FOLLOWS;
    this.#bytes[this.#at++] = number;
  }
}
