import { get, startService, untilIdle } from '../support/servers.js';
import { makeCatalog } from '../support/skills.js';
import { ms, timed, watch, type Row } from './watch.js';

const SKILLS = 28_000;
const SCRAPES = 10;

/** No hold of the main thread is longer than the slowest answer, give or take the pause between two probes. */
export async function scrapes(): Promise<Row[]> {
  const service = await startService(makeCatalog(SKILLS), '--poll', '0');
  await untilIdle(service.pid);
  await get(`${service.url}/healthz`);
  const scraping = timed(async () => {
    for (let count = 0; count < SCRAPES; count++) await get(`${service.url}/metrics`);
  });
  const { readMs } = await watch(service, '/healthz', scraping);
  await service.stop();
  return [
    [`A scrape of /metrics on ${SKILLS} skills, the mean of ${SCRAPES}`, ms((await scraping) / SCRAPES)],
    ['Slowest /healthz meanwhile', ms(readMs)],
  ];
}
