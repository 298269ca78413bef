import { CONFIDENT } from '../../contract/api.js';
import { newestTurns } from '../../contract/turns.js';
import { pace } from '../../runtime/pace.js';
import type { Corpus } from '../index/corpus.js';
import { IN_ENTRY } from '../index/fields.js';
import { fieldsIn } from '../index/postings.js';
import { nameTerm } from '../tokens.js';
import { confidenceAt } from './confidence.js';
import { judgeTurns, type Verdict } from './conversation.js';
import { matchesOf } from './matches.js';
import { MAX_WHOLE_QUERY } from './query.js';
import { BY_GROUP, BY_NAME, BY_TRIGGER, reasonFor } from './reasons.js';

const LOOKUPS_BETWEEN_PAUSES = 4096;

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
  /** What each score is multiplied by, by position. A document with 0 is neither returned nor counted. */
  priors?: Float32Array;
  /** Takes no word for a typo or a prefix. */
  isExact?: boolean;
}

/** Results come by falling score and confidence, after a skill whose name is the query. */
export async function rank(corpus: Corpus, text: string, options: RankOptions): Promise<Ranking> {
  const { limit, minConfidence = 0, context = [], priors, isExact = false } = options;
  const priorOf = (document: number) => priors?.[corpus.positions[document]!] ?? 1;
  const named = text.length > MAX_WHOLE_QUERY ? [] : [...corpus.postings(nameTerm(text)).documents].filter(priorOf);
  const turns = named.length > 0 ? [text] : [...newestTurns(context), text];
  const verdict = await judgeTurns(turns, { corpus, limit, priors, isExact });

  const { query, scores, top, best, chance } = verdict;
  const isKept = (score: number) => score > 0 && confidenceAt(chance, score / best) >= minConfidence;
  const others = top.documents.filter((document) => !named.includes(document) && isKept(scores[document]!));
  const hitsBetweenPauses = Math.ceil(LOOKUPS_BETWEEN_PAUSES / (query.terms.length + 1));
  const hits: Hit[] = [];
  for (const document of [...named, ...others].slice(0, limit)) {
    const isNamed = named.includes(document);
    const matched = query.spellings
      .filter(({ postings }) => fieldsIn(postings, document) & IN_ENTRY)
      .map(({ word }) => word);
    hits.push({
      position: corpus.positions[document]!,
      confidence: isNamed ? 1 : confidenceAt(chance, scores[document]! / best),
      matched,
      reason: isNamed ? (matched.length > 0 ? undefined : BY_NAME) : explain(document, matched, verdict),
    });
    if (hits.length % hitsBetweenPauses === 0) await pace();
  }

  const counted = minConfidence === 0 ? top.total : scores.reduce((sum, score) => sum + Number(isKept(score)), 0);
  return {
    hits,
    total: counted + named.filter((document) => !isKept(scores[document]!)).length,
    isMiss: named.length === 0 && confidenceAt(chance, 1) < CONFIDENT,
  };
}

function explain(document: number, matched: string[], { query, scores, ownScores }: Verdict): string | undefined {
  const reason = reasonFor(matchesOf(document, query), matched, scores[document]! - ownScores[document]!);
  if (matched.length > 0) return reason;
  return query.grouped.includes(document) ? BY_GROUP : (reason ?? BY_TRIGGER);
}
