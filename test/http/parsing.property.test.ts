import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageOf } from '../../src/catalog/output/paging.js';
import { requestedRange } from '../../src/http/conditions.js';
import { RUNS } from '../support/properties.js';

test('a range selects the bytes that slicing would', () => {
  const bound = fc.option(fc.nat(12), { nil: undefined });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 10 }), bound, bound, (size, first, last) => {
      const all = Array.from({ length: size }, (_, index) => index);
      const range = requestedRange({ range: `bytes=${first ?? ''}-${last ?? ''}` }, size, '"tag"');
      if ((first ?? last) === undefined || last < first) return void expect(range).toBeUndefined();
      const wanted = first === undefined ? all.slice(Math.max(0, size - last)) : all.slice(first, (last ?? size) + 1);
      expect(range).toEqual(wanted.length === 0 ? 'unsatisfiable' : { start: wanted[0], end: wanted.at(-1) });
    }),
    RUNS,
  );
});

test('no Range header leads outside the file', () => {
  const piece = fc.oneof(
    fc.constantFrom('-', '-', ',', ' ', '0', '9'.repeat(400), '1e3', '0x1'),
    fc.nat(99),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), fc.nat(50), (pieces, size) => {
      const range = requestedRange({ range: `bytes=${pieces.join('')}` }, size, '"tag"');
      return typeof range !== 'object' || (range.start >= 0 && range.start <= range.end && range.end < size);
    }),
    RUNS,
  );
});

const keys = fc.uniqueArray(fc.string({ unit: 'grapheme' }));
const itself = (key) => key;

test('cursors lead once through every item that stays, whatever else changes between pages', () => {
  fc.assert(
    fc.property(keys, fc.array(keys, { minLength: 1 }), fc.integer({ min: 1, max: 5 }), (staying, passing, limit) => {
      const seen = [];
      let cursor;
      do {
        const items = [...new Set([...staying, ...passing[seen.length % passing.length]])].sort();
        const page = pageOf(items, itself, { limit, cursor });
        seen.push(...page.items);
        cursor = page.nextCursor;
      } while (cursor !== undefined);
      expect(seen.filter((key) => staying.includes(key))).toEqual(staying.toSorted());
    }),
    RUNS,
  );
});

test('a made-up cursor is refused by name', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.base64String()), (cursor) => {
      expect(() => pageOf(['a'], itself, { cursor })).toThrow(/^cursor: /);
    }),
    RUNS,
  );
});
