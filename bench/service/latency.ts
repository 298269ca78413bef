import { setTimeout as delay } from 'node:timers/promises';
import { table } from '../support/figures.js';
import { get, startService, untilIdle } from '../support/servers.js';
import { makeCatalog, skillName, writeSkill } from '../support/skills.js';
import { wrk } from './wrk.js';

const SECONDS = 5;

/** Activation latency at full load on 20,000 skills, while the one core also does other work. */
export async function latencyDuringWork(): Promise<string> {
  const dir = makeCatalog(20_000);
  const service = await startService(dir, '--poll', '0');
  await untilIdle(service.pid);
  const load = { url: `${service.url}/skills/${skillName(7)}` };
  await wrk(load, SECONDS);

  let edition = 0;
  // Each is repeated for as long as the load lasts, except the index, which takes longer than that.
  const steps: Record<string, () => Promise<unknown>> = {
    Nothing: () => delay(100),
    'One edit after another, each followed by a full rescan': () => {
      writeSkill(dir, 8, ++edition);
      return get(`${service.url}/sources/skills/sync`, { method: 'POST' });
    },
    'One scrape of /metrics after another': () => get(`${service.url}/metrics`),
    'The search index': () => get(`${service.url}/skills?q=use`),
  };
  const rows = [];
  for (const [name, step] of Object.entries(steps)) {
    let isLoading = true;
    const measuring = wrk(load, SECONDS).finally(() => (isLoading = false));
    while (isLoading) await step();
    const { perSecond, p99Ms, maxMs } = await measuring;
    rows.push([name, perSecond.toFixed(0), p99Ms.toFixed(1), maxMs.toFixed(0)]);
  }
  await service.stop();
  return table(['Other work, on 20,000 skills', 'Activations/s', 'p99 ms', 'Slowest ms'], rows);
}
