import { withRoom } from './growth.js';
import { nameTerm } from './query.js';
import type { SearchDocument } from './ranking.js';
import { isCjk, termOf, tokenize, wordPairs } from './tokens.js';
import { Vocabulary } from './vocabulary.js';

export type Field = keyof SearchDocument;
export type TermKind = 'word' | 'cjk' | 'whole-name';

/** A posting's three counts share 32 bits. BM25 has levelled off long before a count reaches its ceiling. */
export const COUNT_BITS = {
  name: { shift: 0, ceiling: 0x3f },
  description: { shift: 6, ceiling: 0x3ff },
  body: { shift: 16, ceiling: 0xffff },
} as const;

export interface CountedDocument {
  /** Its postings end here, and start where those of the document before it end. */
  end: number;
  /** In tokens. */
  lengths: Record<Field, number>;
  hasCjk: boolean;
}

/** How often each document holds each term: all that is kept of a text while an index is being built. */
export class TermCounts {
  readonly vocabulary = new Vocabulary();
  readonly kinds: TermKind[] = [];
  readonly documents: CountedDocument[] = [];
  /** A posting is a place in these two: a term, and its counts in one document. */
  terms = new Uint32Array(1024);
  counts = new Uint32Array(1024);
  postingCount = 0;

  /** For each term, its latest posting plus one. */
  private latestPosting = new Uint32Array(1024);
  private documentStart = 0;
  /** The term of each token seen so far, since stemming costs more than looking up. */
  private readonly tokens = new Vocabulary();
  private readonly termOfToken: number[] = [];

  add(document: SearchDocument): void {
    this.documentStart = this.postingCount;
    const lengths = { name: 0, description: 0, body: 0 };
    let hasCjk = false;
    for (const field of ['name', 'description', 'body'] as const) {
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
    this.documents.push({ end: this.postingCount, lengths, hasCjk });
  }

  private number(term: string, kind: TermKind = isCjk(term) ? 'cjk' : 'word'): number {
    const number = this.vocabulary.add(term);
    this.kinds[number] = kind;
    this.latestPosting = withRoom(this.latestPosting, number + 1);
    return number;
  }

  private count(term: number, field: Field): void {
    let posting = this.latestPosting[term]! - 1;
    if (posting < this.documentStart) {
      posting = this.postingCount++;
      this.latestPosting[term] = posting + 1;
      this.terms = withRoom(this.terms, this.postingCount);
      this.counts = withRoom(this.counts, this.postingCount);
      this.terms[posting] = term;
    }
    const { shift, ceiling } = COUNT_BITS[field];
    if (((this.counts[posting]! >>> shift) & ceiling) < ceiling) this.counts[posting]! += 1 << shift;
  }
}
