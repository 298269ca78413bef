import fc from 'fast-check';
import { Counter, Histogram, Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { RequestCounts } from '../../src/http/request-counts.js';

const BUCKETS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10];
const request = fc.record({
  route: fc.constantFrom('/skills', '/skills/:name/resources/*', 'unmatched'),
  status: fc.constantFrom(200, 304, 404),
  seconds: fc.oneof(fc.constantFrom(0, ...BUCKETS), fc.double({ min: 0, max: 60, noNaN: true })),
});
const samples = (lines) => lines.filter((line) => line !== '' && !line.startsWith('# HELP')).sort();

test('it writes what prom-client writes for the same requests', async () => {
  const agrees = fc.asyncProperty(fc.array(request), async (requests) => {
    const [own, registry] = [new RequestCounts(), new Registry()];
    const common = { help: 'any', registers: [registry] };
    const totals = new Counter({ ...common, name: 'http_requests_total', labelNames: ['route', 'status'] });
    const durations = new Histogram({
      ...common,
      name: 'http_request_duration_seconds',
      labelNames: ['route'],
      buckets: BUCKETS,
    });
    for (const { route, status, seconds } of requests) {
      own.add(route, status, seconds);
      totals.inc({ route, status });
      durations.observe({ route }, seconds);
    }
    expect(samples([...own.lines()])).toEqual(samples((await registry.metrics()).split('\n')));
  });
  await fc.assert(agrees, { seed: 1, numRuns: 50 });
});
