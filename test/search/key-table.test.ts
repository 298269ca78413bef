import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyTable } from '../../src/search/key-table.js';
import { RUNS } from '../support/properties.js';

// Keys that differ only in their high bits all start at one slot.
const key = fc.oneof(
  fc.maxSafeNat(),
  fc.nat(200).map((high) => high * 2 ** 32),
);

test('a table gives each key its own value, and nothing for any other, however it has grown', () => {
  fc.assert(
    fc.property(fc.uniqueArray(key, { maxLength: 300, size: 'max' }), (keys) => {
      const table = new KeyTable<{ of: number }>();
      const added = keys.filter((_, at) => at % 3 > 0);
      for (const each of added) table.add(each, { of: each });
      expect(keys.map((each) => table.get(each)?.of)).toEqual(keys.map((each, at) => (at % 3 > 0 ? each : undefined)));
    }),
    RUNS,
  );
});
