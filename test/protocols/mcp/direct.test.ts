import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Audit } from '../../../src/access/audit.js';
import { answerDirectly } from '../../../src/protocols/mcp/direct.js';
import { answerThroughSdk } from '../../../src/protocols/mcp/server.js';
import { skillText } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { serveFiles } from '../../support/service.js';

const KEY = 'io.modelcontextprotocol';
const MODERN = '2026-07-28';

/** Mostly one of the usual values, so that a message with a single fault is common. */
const usually = (usual: unknown[], odd: unknown[]) =>
  fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...usual) }, fc.constantFrom(undefined, ...odd));

const callsOf = (isModern: boolean) =>
  fc.constantFrom('activate_skill', 'read_skill_resource').chain((tool) =>
    fc.record({
      headers: fc.record({
        'content-type': usually(['application/json', 'Application/JSON; charset=utf-8'], ['text/plain']),
        accept: usually(['application/json, text/event-stream'], ['application/json', '*/*']),
        'mcp-protocol-version': isModern
          ? usually([MODERN], ['2025-11-25', '2099-01-01'])
          : usually([undefined, '2025-03-26', '2025-11-25'], [MODERN, '1999-01-01', '']),
        'mcp-method': usually([isModern ? 'tools/call' : undefined], ['tools/call', 'tools/list']),
        'mcp-name': usually([isModern ? tool : undefined], ['search_skills']),
        'mcp-session-id': usually([undefined], ['left-over']),
      }),
      message: fc.record({
        jsonrpc: fc.constant('2.0'),
        id: usually([0, 7, '', 'a"\n'], [null, 1.5]),
        method: usually(['tools/call'], ['tools/list']),
        extra: usually([undefined], [1]),
        params: fc.record({
          name: usually([tool], ['other']),
          arguments: usually([{ name: 'guided' }, { name: 'absent' }, {}], [null, [], 'guided']),
          task: usually([undefined], [{}]),
          requestState: usually([undefined], ['state']),
          _meta: fc.oneof(
            { weight: isModern ? 1 : 8, arbitrary: fc.constantFrom(undefined, undefined, {}, null, []) },
            {
              weight: 8,
              arbitrary: fc.record({
                [`${KEY}/protocolVersion`]: usually([isModern ? MODERN : undefined], [MODERN, '2099-01-01', 7]),
                [`${KEY}/clientCapabilities`]: usually(
                  [isModern ? {} : undefined],
                  [{ roots: 7 }, { elicitation: {} }],
                ),
                [`${KEY}/clientInfo`]: usually([undefined, { name: 'host', version: '1' }], [{}]),
                [`${KEY}/logLevel`]: usually([undefined, 'debug'], ['loud']),
                [`${KEY}/related-task`]: usually([undefined], [{ taskId: 'a' }, 7]),
                progressToken: usually([undefined, 3, 'p'], [{}]),
                'example.com/use': usually([undefined, 'x'], [null]),
              }),
            },
          ),
        }),
      }),
    }),
  );

it.each([
  ['2025', false],
  ['2026', true],
])('answers a %s call with the SDK’s own bytes, or leaves it to the SDK', async (_, isModern) => {
  const { catalog } = await serveFiles({ 'guided/SKILL.md': skillText('guided', { body: '"😀"\n\ndata: \u2028' }) });
  const exchange = {
    reader: catalog.reader(),
    audit: new Audit(),
    baseUrl: 'http://localhost',
    isPrivate: false,
    signal: new AbortController().signal,
    fail: (error) => error,
  };
  const counts = { direct: 0, left: 0 };
  await fc.assert(
    fc.asyncProperty(callsOf(isModern), async (call) => {
      const { message, headers } = JSON.parse(JSON.stringify(call));
      const direct = await answerDirectly({ message, headers }, exchange);
      counts[direct ? 'direct' : 'left']++;
      if (direct) expect(direct).toEqual(await answerThroughSdk({ message, headers }, exchange));
    }),
    { ...RUNS, numRuns: 800 },
  );
  expect(Math.min(counts.direct, counts.left)).toBeGreaterThan(100);
});
