import { MACHINE } from '../support/figures.js';
import { moveToClientCore } from '../support/servers.js';
import { largeIndex } from './large-index.js';
import { toolCalls } from './tool-calls.js';

const [part = '', count = '28000'] = process.argv.slice(2);
const PARTS = new Map([
  ['folder', () => largeIndex('folder', Number(count))],
  ['git', () => largeIndex('git', Number(count))],
  ['mcp', toolCalls],
]);

if ((part !== '' && !PARTS.has(part)) || !/^[1-9]\d*$/.test(count)) {
  console.error(
    'Usage: npm run bench:protocols -- [folder [SKILLS] | git [SKILLS] | mcp]\nIt needs Linux, two cores and wrk.',
  );
  process.exit(2);
}

moveToClientCore();
console.log(MACHINE);
for (const [name, run] of PARTS) if (part === '' || part === name) console.log(`\n${await run()}`);
