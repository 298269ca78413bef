import { parseArgs } from 'node:util';
import { MACHINE, table } from '../support/figures.js';
import { moveToClientCore } from '../support/servers.js';
import { damagedCache } from './damaged-cache.js';
import { manySources } from './many-sources.js';
import { memory } from './memory.js';
import { monorepo } from './monorepo.js';
import { scrapes } from './scrapes.js';
import { stalledDownloads } from './stalled-downloads.js';
import type { Row } from './watch.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sources: { type: 'string', default: '400' },
    skills: { type: 'string', default: '11000' },
    // The folder that the routing benchmark takes. Without it the skills are made up.
    data: { type: 'string' },
  },
});

const PARTS: Record<string, () => Promise<Row[]>> = {
  sources: () => manySources(Number(values.sources)),
  downloads: stalledDownloads,
  cache: damagedCache,
  monorepo,
  metrics: scrapes,
  memory: () => memory(Number(values.skills), values.data),
};

moveToClientCore();
console.log(MACHINE);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`Choose from ${Object.keys(PARTS).join(', ')}`);
  console.log(`\n${table([name, 'Result'], await part())}`);
}
