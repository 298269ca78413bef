import { groupWordsOf } from '../../contract/menu.js';
import { FIELDS, type SearchDocument } from './fields.js';
import { termKeyOf } from './keys.js';
import { joinSpellings, PostingWriter, type Segment } from './segment.js';
import {
  characterTerms,
  groupTerm,
  isCjk,
  nameTerm,
  phraseTerm,
  spelledTerm,
  termOf,
  tokenize,
  wordPairs,
} from '../tokens.js';

/** Distinct terms of one skill. Any further ones are left out, so that no skill can fill the memory. */
export const MAX_TERMS = 20_000;

type FieldBits = (typeof FIELDS)[number];

const MAX_PHRASES = 200;
const MAX_PHRASE_LENGTH = 100;
// An apostrophe inside a word neither opens nor closes a quotation.
const QUOTATION =
  /["“„「『«]([^"“”「」『』«»\n]{1,100})["”“」』»]|(?<![\p{sc=Latin}\d])['‘`]([^\n]{1,100}?)['’`](?![\p{sc=Latin}\d])/gu;

/** The terms that only a whole query can match: the name, its groups, and each phrase that is quoted or is a hint. */
function wholeTermsOf(document: SearchDocument): string[] {
  const { name, description, hints = [] } = document;
  const quoted = [description, ...hints].flatMap((text) =>
    Array.from(text.matchAll(QUOTATION), ([, double, single]) => (double ?? single)!),
  );
  const phrases = [...quoted, ...hints.filter(({ length }) => length <= MAX_PHRASE_LENGTH)].slice(0, MAX_PHRASES);
  return [
    nameTerm(name),
    ...groupWordsOf(document).map(groupTerm),
    ...phrases.map(phraseTerm).filter((term) => term !== phraseTerm('')),
  ];
}

class SegmentBuilder {
  /** By term: a document, its counts, the next document, and so on. */
  readonly #postings = new Map<string, number[]>();
  /** The same lists by token, since stemming costs more than looking up. */
  readonly #ofToken = new Map<string, number[]>();
  readonly #spellings = new Set<string>();
  readonly #lengths: number[] = [];
  readonly #holdsCjk: number[] = [];
  #document = -1;
  #termsLeft = 0;

  add(document: SearchDocument): void {
    this.#document++;
    this.#termsLeft = MAX_TERMS;
    for (const term of wholeTermsOf(document)) this.#count(this.#listOf(term), FIELDS[0]);
    let holdsCjk = false;
    for (const bits of FIELDS) {
      let length = 0;
      for (const text of [document[bits.field] ?? []].flat()) {
        const tokens = tokenize(text);
        length += tokens.length;
        this.#addTokens(tokens, bits);
        if (!tokens.some(isCjk)) continue;
        holdsCjk = true;
        for (const term of characterTerms(text)) this.#count(this.#listOf(term), bits);
      }
      this.#lengths.push(length);
    }
    this.#holdsCjk.push(Number(holdsCjk));
  }

  finish(): Segment {
    const lists = new Map<number, number[]>();
    let numbers = 0;
    for (const [term, list] of this.#postings) {
      lists.set(termKeyOf(term), list);
      numbers += list.length;
    }
    const writer = new PostingWriter(lists.size, 2 * numbers);
    for (const key of Float64Array.from(lists.keys()).sort()) {
      const list = lists.get(key)!;
      for (let at = 0; at < list.length; at += 2) writer.add(key, list[at]!, list[at + 1]!);
    }
    return {
      ...writer.finish(),
      lengths: Uint32Array.from(this.#lengths),
      holdsCjk: Uint8Array.from(this.#holdsCjk),
      spellings: joinSpellings(this.#spellings),
    };
  }

  #addTokens(tokens: string[], bits: FieldBits): void {
    const isSpelled = bits.field !== 'body';
    for (const token of tokens) {
      let list = this.#ofToken.get(token);
      if (!list && (list = this.#listOf(termOf(token)))) this.#ofToken.set(token, list);
      this.#count(list, bits);
      if (!isSpelled || isCjk(token)) continue;
      if (this.#count(this.#listOf(spelledTerm(token)), bits)) this.#spellings.add(token);
    }
    // The pairs of a body would triple the index and rank no better.
    if (bits.field !== 'body') for (const pair of wordPairs(tokens.map(termOf))) this.#count(this.#listOf(pair), bits);
  }

  #listOf(term: string): number[] | undefined {
    let list = this.#postings.get(term);
    if (!list && this.#termsLeft > 0) this.#postings.set(term, (list = [this.#open(), 0]));
    return list;
  }

  /** False if the document has no room for another term. */
  #count(list: number[] | undefined, { shift, ceiling }: FieldBits): boolean {
    if (!list) return false;
    if (list[list.length - 2] !== this.#document) {
      if (this.#termsLeft === 0) return false;
      list.push(this.#open(), 0);
    }
    const last = list.length - 1;
    if (((list[last]! >>> shift) & ceiling) < ceiling) list[last]! += 1 << shift;
    return true;
  }

  /** Spends one of the current document's terms, and gives the document's number. */
  #open(): number {
    this.#termsLeft--;
    return this.#document;
  }
}

/** Keeps some ten times the text in memory while it works, so a catalog is indexed a batch at a time. */
export function buildSegment(documents: readonly SearchDocument[]): Segment {
  const builder = new SegmentBuilder();
  for (const document of documents) builder.add(document);
  return builder.finish();
}
