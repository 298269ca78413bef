import type { IndexData } from './ranking.js';
import { COUNT_BITS, type Field, type TermCounts } from './term-counts.js';

/** BM25F, which pools a term's counts over the fields before they level off. */
const POOLED = {
  k1: 12,
  boost: { name: 16, description: 8, body: 1 },
  b: { name: 0.5, description: 0.5, body: 1 },
};
/** Plain BM25 for each field by itself, at the usual settings. */
const SEPARATE = { k1: 1.2, b: 0.75 };

/** Among only a handful of CJK documents, every term that they hold would look common and count for nothing. */
const SMALLEST_CJK_POPULATION = 100;

/** Sorts the postings by term and scores each one, so that a query has only to add them up. */
export function weighPostings(counted: TermCounts): IndexData {
  const { terms, counts, kinds, postingCount } = counted;
  const documentCount = counted.documents.length;
  const fields = (['name', 'description', 'body'] as const).map((field) => fieldStatistics(counted, field));
  const starts = postingStarts(counted);

  // Measured against the whole of a mostly English catalog, everyday Chinese words would look rare.
  const cjkDocuments = counted.documents.filter(({ hasCjk }) => hasCjk).length;
  const cjkPopulation = Math.min(documentCount, Math.max(cjkDocuments, SMALLEST_CJK_POPULATION));

  const weigh = (posting: number, document: number): number => {
    const term = terms[posting]!;
    if (kinds[term] === 'whole-name') return 1;
    const population = kinds[term] === 'cjk' ? cjkPopulation : documentCount;
    let pooledCount = 0;
    let separate = 0;
    for (const { shift, ceiling, boost, b, holders, relativeLengths } of fields) {
      const count = (counts[posting]! >>> shift) & ceiling;
      if (count === 0) continue;
      const length = relativeLengths[document]!;
      pooledCount += boost * perLength(count, length, b);
      separate += rarity(holders[term]!, population) * saturate(perLength(count, length, SEPARATE.b), SEPARATE.k1);
    }
    const pooled = rarity(starts[term + 1]! - starts[term]!, population) * saturate(pooledCount, POOLED.k1);
    return (pooled + separate) / 2;
  };

  const documents = new Uint32Array(postingCount);
  const weights = new Float32Array(postingCount);
  const next = starts.slice();
  let posting = 0;
  counted.documents.forEach(({ end }, document) => {
    for (; posting < end; posting++) {
      const at = next[terms[posting]!]!++;
      documents[at] = document;
      weights[at] = weigh(posting, document);
    }
  });
  return { documentCount, vocabulary: counted.vocabulary.compact(), starts, documents, weights };
}

function postingStarts({ terms, postingCount, vocabulary }: TermCounts): Uint32Array<ArrayBuffer> {
  const starts = new Uint32Array(vocabulary.size + 1);
  for (let posting = 0; posting < postingCount; posting++) starts[terms[posting]! + 1]!++;
  for (let term = 0; term < vocabulary.size; term++) starts[term + 1]! += starts[term]!;
  return starts;
}

function fieldStatistics({ terms, counts, postingCount, vocabulary, documents }: TermCounts, field: Field) {
  const { shift, ceiling } = COUNT_BITS[field];
  const holders = new Uint32Array(vocabulary.size);
  for (let posting = 0; posting < postingCount; posting++) {
    if ((counts[posting]! >>> shift) & ceiling) holders[terms[posting]!]!++;
  }
  const meanLength = documents.reduce((sum, { lengths }) => sum + lengths[field], 0) / documents.length;
  const relativeLengths = Float64Array.from(documents, ({ lengths }) => lengths[field] / meanLength);
  return { shift, ceiling, boost: POOLED.boost[field], b: POOLED.b[field], holders, relativeLengths };
}

/** Inverse document frequency in the form that stays positive, so that a score above zero means a match. */
function rarity(holders: number, population: number): number {
  return Math.log(1 + (population - holders + 0.5) / (holders + 0.5));
}

function perLength(count: number, relativeLength: number, b: number): number {
  return count / (1 - b + b * relativeLength);
}

function saturate(count: number, k1: number): number {
  return (count * (k1 + 1)) / (count + k1);
}
