import { describe, expect, it } from 'vitest';
import { judge } from '../../bench/routing/metrics.js';
import { percentile } from '../../bench/support/figures.js';

describe('routing benchmark metrics', () => {
  it.each([
    [['a', 'x'], { hit: 1, recall: 0.5, reciprocalRank: 1 }],
    [['x', 'b', 'a'], { hit: 0, recall: 1, reciprocalRank: 0.5 }],
    [[], { hit: 0, recall: 0, reciprocalRank: 0 }],
  ])('judges %j when a and b are relevant', (found, quality) => {
    expect(judge(found, ['a', 'b'])).toEqual(quality);
  });

  it('takes percentiles in numeric order', () => {
    expect([50, 95].map((percent) => percentile([10, 9, 100, 2, 1], percent))).toEqual([9, 100]);
  });
});
