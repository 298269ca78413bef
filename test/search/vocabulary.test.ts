import { describe, expect, it } from 'vitest';
import { Vocabulary } from '../../src/search/vocabulary.js';

describe('Vocabulary', () => {
  const terms = Array.from({ length: 20_000 }, (_, number) => (number % 2 ? `词${number}` : number.toString(36)));
  const numbers = [...terms.keys()];

  it('numbers terms in order and keeps their numbers as it grows', () => {
    const vocabulary = new Vocabulary();
    expect(terms.map((term) => vocabulary.add(term))).toEqual(numbers);
    expect(terms.map((term) => vocabulary.add(term))).toEqual(numbers);
    expect(vocabulary.size).toBe(terms.length);
  });

  it('finds the same terms, and no others, from a copy of its arrays', () => {
    const original = new Vocabulary();
    for (const term of terms) original.add(term);
    const copy = new Vocabulary(structuredClone(original.compact()));
    expect(terms.map((term) => copy.find(term))).toEqual(numbers);
    expect(['', '词', '词2', '词1 '].map((term) => copy.find(term))).toEqual([-1, -1, -1, -1]);
  });
});
