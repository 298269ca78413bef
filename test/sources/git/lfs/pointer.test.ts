import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mayBePointer, parsePointer, pointerText } from '../../../../src/sources/git/lfs/pointer.js';

const pointers = fc.record({
  oid: fc.stringMatching(/^[0-9a-f]{64}$/),
  size: fc.integer({ min: 0, max: 2 ** 45 }),
  hasExtensions: fc.constant(false),
});
const parse = (text) => parsePointer(Buffer.from(text));

test('a pointer is read with either line end, and a text that only quotes one is none', () => {
  const property = fc.property(pointers, (pointer) => {
    const text = pointerText(pointer);
    for (const saved of [text, text.replaceAll('\n', '\r\n'), text.trimEnd()])
      expect([mayBePointer(saved.length), parse(saved)]).toEqual([true, { ...pointer }]);
    for (const other of [`${text}And more`, `As in:\n${text}`, text.replace('sha256:', 'sha256:../')])
      expect(parse(other)).toBeUndefined();
    expect(parse(text.replace('oid', `ext-0-crypt sha256:${pointer.oid}\noid`)).hasExtensions).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
