import { forEachPair } from './packed-numbers.js';
import { STEPS_IN_A_POINT, type IndexData } from './ranking.js';
import { COUNT_BITS, FIELDS, type Field, type TermCounts } from './term-counts.js';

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
  const { kinds } = counted;
  const documentCount = counted.documents.length;
  const fields = FIELDS.map((field) => fieldStatistics(counted, field));
  const starts = new Uint32Array(counted.vocabulary.size + 1);
  for (const { postings } of counted.documents) {
    forEachPair(postings, (term, counts) => {
      starts[term + 1]!++;
      for (const { shift, ceiling, holders } of fields) if ((counts >>> shift) & ceiling) holders[term]!++;
    });
  }
  for (let term = 1; term < starts.length; term++) starts[term]! += starts[term - 1]!;

  // Measured against the whole of a mostly English catalog, everyday Chinese words would look rare.
  const cjkDocuments = counted.documents.filter(({ hasCjk }) => hasCjk).length;
  const cjkPopulation = Math.min(documentCount, Math.max(cjkDocuments, SMALLEST_CJK_POPULATION));

  const weigh = (term: number, counts: number, document: number): number => {
    if (kinds[term] === 'whole-name') return 1;
    const population = kinds[term] === 'cjk' ? cjkPopulation : documentCount;
    let pooledCount = 0;
    let separate = 0;
    for (const { shift, ceiling, boost, b, holders, relativeLengths } of fields) {
      const count = (counts >>> shift) & ceiling;
      if (count === 0) continue;
      const length = relativeLengths[document]!;
      pooledCount += boost * perLength(count, length, b);
      separate += rarity(holders[term]!, population) * saturate(perLength(count, length, SEPARATE.b), SEPARATE.k1);
    }
    const pooled = rarity(starts[term + 1]! - starts[term]!, population) * saturate(pooledCount, POOLED.k1);
    return (pooled + separate) / 2;
  };

  const postingCount = starts.at(-1)!;
  const documents = documentCount <= 2 ** 16 ? new Uint16Array(postingCount) : new Uint32Array(postingCount);
  const weights = new Uint16Array(postingCount);
  const next = starts.slice();
  counted.documents.forEach(({ postings }, document) => {
    forEachPair(postings, (term, counts) => {
      const at = next[term]!++;
      documents[at] = document;
      // Rounded up, so that a match never scores zero.
      weights[at] = Math.ceil(weigh(term, counts, document) * STEPS_IN_A_POINT);
    });
  });
  return { documentCount, vocabulary: counted.vocabulary.compact(), starts, documents, weights };
}

/** `holders` is for the caller to fill: by term, the documents that hold it in this field. */
function fieldStatistics({ vocabulary, documents }: TermCounts, field: Field) {
  const { shift, ceiling } = COUNT_BITS[field];
  const holders = new Uint32Array(vocabulary.size);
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
