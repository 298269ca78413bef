import { mean, table } from '../support/figures.js';
import { index, seeded, shuffled, TrialCatalog } from './catalogs.js';
import type { Dataset, Request } from './dataset.js';
import { quotedTriggers, topicsAmong } from './typing.js';

const CUTS = [0, 0.1, 0.5];
const SAMPLED_SKILLS = 500;

/** A request comes out well with a right skill in the first ten or, if no skill fits it, with no result. */
async function percentWell(catalog: TrialCatalog, requests: Request[], minConfidence: number): Promise<string> {
  const outcomes = [];
  for (const { query, context, relevant } of requests) {
    const found = await catalog.find(query, { minConfidence, context });
    outcomes.push(Number(relevant.length > 0 ? found.some((name) => relevant.includes(name)) : found.length === 0));
  }
  return (100 * mean(outcomes)).toFixed(1);
}

/** Every set of requests against the pool, as it is and with hints, typed requests and keywords first. */
export async function routingTable(data: Dataset, pool: TrialCatalog): Promise<string> {
  const hinted = new TrialCatalog(index(data.skills.map((skill) => ({ ...skill, hints: data.hints.get(skill.name) }))));
  const random = seeded(17);
  const sample = shuffled(data.skills, random).slice(0, SAMPLED_SKILLS);
  const topics = sample.map(({ name }) => name).flatMap(topicsAmong(data.skills, random));
  const groups = [
    data.typed,
    data.keywords,
    data.followUps,
    data.requests,
    quotedTriggers(sample),
    topics,
    data.noSkill,
  ];
  const rows = [];
  for (const group of groups) {
    for (const name of [...new Set(group.map(({ set }) => set))].sort()) {
      const requests = group.filter(({ set }) => set === name);
      const row = [`${name} (${requests.length})`];
      for (const catalog of [pool, hinted]) for (const cut of CUTS) row.push(await percentWell(catalog, requests, cut));
      rows.push(row);
    }
  }
  const columns = CUTS.map((cut) => (cut === 0 ? 'No cut' : `At ${cut}`));
  return table(['A right skill in ten, or rightly none', ...columns, ...columns.map((cut) => `${cut}, hints`)], rows);
}
