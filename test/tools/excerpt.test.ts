import fc from 'fast-check';
import { expect, it } from 'vitest';
import { excerptOf } from '../../src/tools/excerpt.js';
import { SkillTree } from '../../src/tools/layout.js';
import { readLink } from '../../src/tools/links.js';
import { RUNS } from '../support/properties.js';

const texts = fc
  .array(fc.tuple(fc.constantFrom('a', 'b', ' ', '\n', 'needle'), fc.constantFrom(1, 1, 3, 995, 1999)), {
    maxLength: 12,
  })
  .map((runs) => runs.map(([unit, count]) => unit.repeat(unit.length > 1 ? 1 : count)).join(''));

const inChunks = (text: string, size: number) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, index) => text.slice(index * size, (index + 1) * size));

it('finds exactly the lines that hold a text, wherever chunks and parts of lines end', async () => {
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 7, max: 5000 }), async (text, size) => {
      const found = await excerptOf(inChunks(text, size), { find: 'needle' });
      const numbers = new Set(found.match(/^\d+/gm)?.map(Number));
      expect([...numbers]).toEqual(text.split('\n').flatMap((line, at) => (line.includes('needle') ? at + 1 : [])));
      expect(found).toBe(await excerptOf([text], { find: 'needle' }));
    }),
    RUNS,
  );
});

it('goes on through many matches without losing or repeating one', async () => {
  const text = 'match this line\n'.repeat(5000);
  const numbers = [];
  for (let offset = 0; !Number.isNaN(offset);) {
    const found = await excerptOf([text], { find: 'match', offset });
    expect(found.length).toBeLessThan(32_100);
    numbers.push(...found.match(/^\d+/gm).map(Number));
    offset = Number(/offset (\d+)/.exec(found)?.[1]);
  }
  expect(numbers).toEqual(Array.from({ length: 5000 }, (_, index) => index + 1));
});

it('reads any link as paths whose only dot segments climb at the start, and finds nothing but what is listed', () => {
  const units = ['..', '../', '.', '/', '\\', '#', '?', '%2e', '%2F', '%', 'a', 'B', '_shared/', '$SKILL_DIR/'];
  const resources = ['a/B', 'a/a/a', '_shared/B/a', '_shared/a'].map((path) => ({ path }));
  const listed = ['', 'a', 'a/a', '_shared', '_shared/B', ...resources.map(({ path }) => path)];
  const layout = new SkillTree({ path: 'B/B/a', pluginPath: 'B', instructions: '', resources });
  fc.assert(
    fc.property(
      fc.constantFrom('', '${CLAUDE_PLUGIN_ROOT}/'),
      fc.string({ unit: fc.constantFrom(...units) }),
      (start, rest) => {
        const link = readLink(start + rest);
        const targets = layout.readingsOf(link).map(({ target }) => target);
        for (const path of [...link.paths, ...targets])
          expect(path.replace(/^(\.\.(\/|$))+/, '')).not.toMatch(/(^|\/)\.\.?(\/|$)|^\/|\/\/|\/$|\\/);
        for (const target of targets) expect([undefined, ...listed]).toContain(layout.listedAt(target));
      },
    ),
    RUNS,
  );
});

it('starts at any line, wherever chunks end, and goes on from there by offset', async () => {
  const lines = Array.from({ length: 6000 }, (_, index) => `Line number ${index + 1}`);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 6000 }), fc.integer({ min: 50, max: 70_000 }), async (line, size) => {
      const chunks = inChunks(lines.join('\n'), size);
      let text = '';
      for (let offset = 0; !Number.isNaN(offset);) {
        const [page, note = ''] = (await excerptOf(chunks, { line, offset })).split('\n\n[There is more');
        text += page;
        offset = Number(/offset (\d+)/.exec(note)?.[1]);
      }
      expect(text).toBe(lines.slice(line - 1).join('\n'));
    }),
    RUNS,
  );
});
