import { CONFIDENT } from '../contract/api.js';
import { confidenceAt } from './confidence.js';
import { judgeTurns, newestTurns, type Verdict } from './conversation.js';
import type { Corpus } from './corpus.js';
import { IN_ENTRY } from './fields.js';
import { matchesOf } from './matches.js';
import { forEachHolder, forEachPosting } from './postings.js';
import { BY_NAME, reasonFor } from './reasons.js';
import { forEachInSteps, inSlices, type Steps } from './slices.js';
import { nameTerm, spelledTerm } from './tokens.js';

/** The matches of a long query in a thousand results would take much memory all at once. */
const EXPLAINED_AT_ONCE = 32;
/** No name is near as long, however it is spaced. */
const LONGEST_NAME_QUERY = 1000;

export interface Hit {
  /** In the list that the corpus was made from. */
  position: number;
  confidence: number;
  /** The query's own words that the name or description holds, lower-cased, once each and in the query's order. */
  matched: string[];
  reason: string | undefined;
}

export interface Ranking {
  hits: Hit[];
  /** How many reach `minConfidence`. */
  total: number;
  /** None is confident, whatever was asked for. */
  isMiss: boolean;
}

export interface RankOptions {
  limit: number;
  minConfidence?: number;
  /** Earlier turns, oldest first. */
  context?: readonly string[];
  /** Positions that this rejects are neither returned nor counted. */
  accept?: (position: number) => boolean;
  /** Takes no word for a slip or a prefix. */
  isExact?: boolean;
}

/** Results come by falling score and confidence, after a skill whose name is the query. */
export function rank(corpus: Corpus, text: string, options: RankOptions): Promise<Ranking> {
  return inSlices(rankInSteps(corpus, text, options));
}

function* rankInSteps(corpus: Corpus, text: string, options: RankOptions): Steps<Ranking> {
  const { limit, minConfidence = 0, context = [], accept, isExact = false } = options;
  const named = namedBy(text, corpus).filter((document) => accept?.(corpus.positions[document]!) ?? true);
  const turns = named.length > 0 ? [text] : [...newestTurns(context), text];
  const verdict = yield* judgeTurns(turns, { corpus, limit, accept, isExact });

  const { scores, leaders, best, chance } = verdict;
  const confidenceOf = (document: number) =>
    named.includes(document) ? 1 : confidenceAt(chance, scores[document]! / best);
  const others = leaders.documents.filter(
    (document) => !named.includes(document) && confidenceOf(document) >= minConfidence,
  );
  const documents = [...named, ...others].slice(0, limit);

  const hits: Hit[] = [];
  for (let start = 0; start < documents.length; start += EXPLAINED_AT_ONCE) {
    const some = documents.slice(start, start + EXPLAINED_AT_ONCE);
    const matched = yield* matchedIn(some, verdict, corpus);
    const matches = yield* matchesOf(some, verdict.query, corpus);
    some.forEach((document, at) => {
      const byName = matched[at]!.length > 0 ? undefined : BY_NAME;
      const contextScore = scores[document]! - verdict.ownScores[document]!;
      const reason = named.includes(document) ? byName : reasonFor(matches[at]!, matched[at]!, contextScore);
      hits.push({
        position: corpus.positions[document]!,
        confidence: confidenceOf(document),
        matched: matched[at]!,
        reason,
      });
    });
  }

  const isCounted = (score: number) => score > 0 && confidenceAt(chance, score / best) >= minConfidence;
  const counted =
    minConfidence === 0 ? leaders.total : scores.reduce((sum, score) => sum + Number(isCounted(score)), 0);
  return {
    hits,
    total: counted + named.filter((document) => !isCounted(scores[document]!)).length,
    isMiss: named.length === 0 && confidenceAt(chance, 1) < CONFIDENT,
  };
}

function namedBy(text: string, corpus: Corpus): number[] {
  const named: number[] = [];
  if (text.length <= LONGEST_NAME_QUERY)
    forEachPosting(corpus.postings(nameTerm(text)), (document) => named.push(document));
  return named;
}

function* matchedIn(documents: number[], { query }: Verdict, corpus: Corpus): Steps<string[][]> {
  const matched = documents.map((): string[] => []);
  yield* forEachInSteps(query.tokens, (token) => {
    forEachHolder(documents, corpus.postings(spelledTerm(token)), (number, fields) => {
      if (fields & IN_ENTRY) matched[number]!.push(token);
    });
  });
  return matched;
}
