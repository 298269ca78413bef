import { buildSegment } from '../../src/search/index/build.js';
import { Corpus } from '../../src/search/index/corpus.js';
import type { SearchDocument } from '../../src/search/index/fields.js';
import { rank, type RankOptions } from '../../src/search/query/ranking.js';

export const skill = (name: string, description = '', body = '', more = {}): SearchDocument => ({
  name,
  description,
  body,
  ...more,
});

export function corpusOf(documents: SearchDocument[]) {
  const segment = buildSegment(documents);
  return new Corpus(documents.map((_, document) => ({ segment, document })));
}

export const search = (documents: SearchDocument[], query: string, options: Partial<RankOptions> = {}) =>
  rank(corpusOf(documents), query, { limit: 10, ...options });

export const order = async (...input: Parameters<typeof search>) =>
  (await search(...input)).hits.map((hit) => hit.position);

export const OFFICE = [
  skill(
    'kubernetes-rollout',
    'Rolls a service out to a Kubernetes cluster. Use for a canary or a rollback.',
    'Watch the pods.',
  ),
  skill('invoice-reminders', 'Writes reminders for overdue invoices and records each payment.', 'Look in the ledger.'),
  skill('spreadsheet-cleanup', 'Removes duplicate rows and mends dates in a spreadsheet.', 'Tell the owner today.'),
  skill('meeting-minutes', 'Turns a meeting transcript into minutes with decisions and owners.', 'Keep the names.'),
];
