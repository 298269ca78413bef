import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isListed, pathListOf } from '../../src/skill/path-list.js';
import { RUNS } from '../support/properties.js';

const path = fc.string({ unit: fc.constantFrom('a', 'b', '/', '\t', '\n', '面'), maxLength: 3 });

test('a list holds the paths that it was made of, and no others', () => {
  fc.assert(
    fc.property(fc.array(path, { maxLength: 40, size: 'max' }), path, (paths, other) => {
      const list = pathListOf(paths);
      for (const each of [...paths, other])
        expect(isListed(each, list)).toBe(paths.includes(each) && !each.includes('\n'));
    }),
    RUNS,
  );
});
