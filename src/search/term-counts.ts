import { withRoom } from './growth.js';
import { pack } from './packed-numbers.js';
import { nameTerm } from './query.js';
import type { SearchDocument } from './ranking.js';
import { isCjk, termOf, tokenize, wordPairs } from './tokens.js';
import { Vocabulary } from './vocabulary.js';

export type Field = keyof SearchDocument;
export type TermKind = 'word' | 'cjk' | 'whole-name';

export const FIELDS = ['name', 'description', 'body'] as const;

/**
 * A posting's three counts share 32 bits, with the body's lowest because most postings have no other.
 * BM25 has levelled off long before a count reaches its ceiling.
 */
export const COUNT_BITS = {
  body: { shift: 0, ceiling: 0xffff },
  description: { shift: 16, ceiling: 0x3ff },
  name: { shift: 26, ceiling: 0x3f },
} as const;

export interface CountedDocument {
  /** Each term followed by its counts, packed. */
  postings: Uint8Array;
  /** In tokens. */
  lengths: Record<Field, number>;
  hasCjk: boolean;
}

/** How often each document holds each term: all that is kept of a text while an index is being built. */
export class TermCounts {
  readonly vocabulary = new Vocabulary();
  readonly kinds: TermKind[] = [];
  readonly documents: CountedDocument[] = [];

  /** The terms of the document being added, and their counts by term. */
  private held: number[] = [];
  private counts = new Uint32Array(1024);
  /** The term of each token seen so far, since stemming costs more than looking up. */
  private readonly tokens = new Vocabulary();
  private readonly termOfToken: number[] = [];

  add(document: SearchDocument): void {
    const lengths = { name: 0, description: 0, body: 0 };
    let hasCjk = false;
    for (const field of FIELDS) {
      const tokens = tokenize(document[field]);
      lengths[field] = tokens.length;
      for (const token of tokens) {
        const term = (this.termOfToken[this.tokens.add(token)] ??= this.number(termOf(token)));
        hasCjk ||= this.kinds[term] === 'cjk';
        this.count(term, field);
      }
      // The pairs of a body would triple the index and rank no better.
      if (field !== 'body') for (const pair of wordPairs(tokens.map(termOf))) this.count(this.number(pair), field);
    }
    this.count(this.number(nameTerm(document.name), 'whole-name'), 'name');
    this.documents.push({ postings: this.takePostings(), lengths, hasCjk });
  }

  private number(term: string, kind: TermKind = isCjk(term) ? 'cjk' : 'word'): number {
    const number = this.vocabulary.add(term);
    this.kinds[number] = kind;
    this.counts = withRoom(this.counts, number + 1);
    return number;
  }

  private count(term: number, field: Field): void {
    const { shift, ceiling } = COUNT_BITS[field];
    const counts = this.counts[term]!;
    if (counts === 0) this.held.push(term);
    if (((counts >>> shift) & ceiling) < ceiling) this.counts[term] = counts + (1 << shift);
  }

  private takePostings(): Uint8Array {
    const numbers: number[] = [];
    for (const term of this.held) {
      numbers.push(term, this.counts[term]!);
      this.counts[term] = 0;
    }
    this.held = [];
    return pack(numbers);
  }
}
