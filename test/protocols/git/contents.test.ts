import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytesOfSkills, overLimit } from '../../../src/protocols/git/contents.js';
import { RUNS } from '../../support/properties.js';

test('what is kept fits, and a source loses nothing unless every larger one has been cut', () => {
  const skill = fc.record({ source: fc.nat(20).map(String), bytes: fc.integer({ min: 1, max: 400 }) });
  fc.assert(
    fc.property(fc.array(skill, { maxLength: 40, size: 'max' }), (skills) => {
      const cut = [...overLimit(skills, 3200)];
      expect(bytesOfSkills(skills) - bytesOfSkills(cut)).toBeLessThanOrEqual(3200);
      expect(cut.length > 0).toBe(bytesOfSkills(skills) > 3200);
      const sizeOf = (id: string) => bytesOfSkills(skills.filter(({ source }) => source === id));
      const losers = new Set(cut.map(({ source }) => source));
      for (const loser of losers)
        for (const { source } of skills) if (sizeOf(source) > sizeOf(loser)) expect(losers).toContain(source);
    }),
    RUNS,
  );
});
