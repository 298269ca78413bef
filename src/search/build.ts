import { withRoom } from './growth.js';
import { nameTerm } from './query.js';
import { SearchIndex, type IndexData, type SearchDocument } from './ranking.js';
import { isCjk, tokenize } from './tokens.js';
import { Vocabulary } from './vocabulary.js';

const WEIGHTS = [16, 8, 1];
const LENGTH_EFFECTS = [0.5, 0.5, 1];

export class IndexBuilder {
  private readonly vocabulary = new Vocabulary();
  private readonly kinds: ('word' | 'cjk' | 'name')[] = [];
  private readonly lengths: number[][] = [];
  private cjkDocuments = 0;
  /** Document, term, and the term's count in each of the three fields. */
  private rows = new Uint32Array(1024);
  private used = 0;

  add({ name, description, body }: SearchDocument): void {
    const fields = [name, description, body].map(tokenize);
    const rowOf = new Map<string, number>();
    const count = (token: string, field: number) => {
      let row = rowOf.get(token);
      if (row === undefined) {
        rowOf.set(token, (row = this.used));
        this.rows = withRoom(this.rows, (this.used += 5));
        const term = this.vocabulary.add(token);
        this.kinds[term] ??= token.startsWith(' ') ? 'name' : isCjk(token) ? 'cjk' : 'word';
        this.rows.set([this.lengths.length, term], row);
      }
      this.rows[row + 2 + field]!++;
    };
    fields.forEach((tokens, field) => tokens.forEach((token) => count(token, field)));
    count(nameTerm(name), 0);
    if (isCjk(name + description + body)) this.cjkDocuments++;
    this.lengths.push(fields.map((tokens) => tokens.length));
  }

  finish(): IndexData {
    const { rows, used, lengths, vocabulary } = this;
    const starts = new Uint32Array(vocabulary.size + 1);
    const inField = new Uint32Array(vocabulary.size * 3);
    for (let row = 0; row < used; row += 5) {
      starts[rows[row + 1]! + 1]!++;
      for (let field = 0; field < 3; field++) if (rows[row + 2 + field]) inField[rows[row + 1]! * 3 + field]!++;
    }
    for (let term = 0; term < vocabulary.size; term++) starts[term + 1]! += starts[term]!;
    const means = WEIGHTS.map((_, field) => lengths.reduce((sum, each) => sum + each[field]!, 0) / lengths.length);
    const next = starts.slice();
    const documents = new Uint32Array(used / 5);
    const weights = new Float32Array(used / 5);
    for (let row = 0; row < used; row += 5) {
      const document = rows[row]!;
      const term = rows[row + 1]!;
      const pool = this.kinds[term] === 'cjk' ? this.cjkDocuments : lengths.length;
      const idf = (holders: number) => Math.log(1 + (Math.max(0, pool - holders) + 0.5) / (holders + 0.5));
      let pooled = 0;
      let separate = 0;
      for (let field = 0; field < 3; field++) {
        const count = rows[row + 2 + field]!;
        if (!count) continue;
        const length = lengths[document]![field]! / means[field]!;
        pooled += (WEIGHTS[field]! * count) / (1 + LENGTH_EFFECTS[field]! * (length - 1));
        separate += (idf(inField[term * 3 + field]!) * count * 2.2) / (count + 1.2 * (0.25 + 0.75 * length));
      }
      const at = next[term]!++;
      documents[at] = document;
      const combined = (idf(starts[term + 1]! - starts[term]!) * pooled * 13) / (pooled + 12);
      weights[at] = this.kinds[term] === 'name' ? 1 : (combined + separate) / 2;
    }
    return { documentCount: lengths.length, vocabulary: vocabulary.compact(), starts, documents, weights };
  }
}

/** Builds on the calling thread. A server should use `buildIndexInWorker`. */
export function buildIndex(documents: Iterable<SearchDocument>): SearchIndex {
  const builder = new IndexBuilder();
  for (const document of documents) builder.add(document);
  return new SearchIndex(builder.finish());
}
