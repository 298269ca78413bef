import { expect, test } from 'vitest';
import { OFFICE, order, skill } from '../support.js';

test('any one typo in a long word still finds it', async () => {
  const word = 'kubernetes';
  const typos = [...word].flatMap((letter, at) =>
    [
      `${word[at + 1] ?? ''}${letter}${word.slice(at + 2)}`,
      ...['', letter + letter, 'x'].map((typed) => typed + word.slice(at + 1)),
    ].map((rest) => word.slice(0, at) + rest),
  );
  for (const typo of typos) expect(await order(OFFICE, typo), typo).toEqual([0]);
  expect(await order(OFFICE, 'kuberxxtes')).toEqual([]);
});

test('any start of three letters or more finds it', async () => {
  for (let length = 3; length <= 10; length++) expect(await order(OFFICE, 'spreadsheet'.slice(0, length))).toEqual([2]);
  expect(await order(OFFICE, 'sp')).toEqual([]);
});

test('a word that the catalog has is not corrected, unless only a stray body has it', async () => {
  expect(await order([skill('x1', 'A trial'), skill('x2', 'A trail')], 'trial')).toEqual([0]);
  expect(await order([skill('x1', '', 'a trial'), skill('x2', 'A trail')], 'trial')).toEqual([1, 0]);
});

test('a word as it is typed comes before its completions', async () => {
  expect(await order([skill('javascript-lint'), skill('java-lint')], 'java')).toEqual([1, 0]);
});

test('an exact search guesses nothing', async () => {
  expect(await order(OFFICE, 'kuberntes spreadsh', { isExact: true })).toEqual([]);
});
