import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHints } from '../../../src/search/hints/parse.js';

test('every scalar is a phrase, and a file or an entry may be empty', () => {
  expect(parseHints('web:errors: [404, no]\nsheets: pivot\nlater:\n')).toEqual(
    new Map([
      ['web:errors', ['404', 'no']],
      ['sheets', ['pivot']],
      ['later', []],
    ]),
  );
  expect(parseHints('# Nothing yet.\n')).toEqual(new Map());
});

test.each([
  ['- sheets\n', /must map each skill/],
  ['sheets:\n  - error: it broke\n', /"sheets".*in quotes/],
  ['sheets: [a]\nsheets: [b]\n', /line 2.*duplicated/],
  ['a: [b]\n---\nc: [d]\n', /one YAML document/],
  ['['.repeat(200_000), /YAML/],
])('a bad file is refused with its cause (%#)', (text, cause) => {
  expect(parseHints(text)).toMatch(cause);
});

test('any text gives hints or a sentence', () => {
  const pieces = fc.array(fc.constantFrom('a', ': ', '\n', '- ', '[', ']', '&x ', '*x', '{', '}', '"', '  ', '!!int '));
  const isAnswered = (parts) => {
    const outcome = parseHints(parts.join(''));
    return typeof outcome === 'string' || [...outcome.values()].flat().every((phrase) => typeof phrase === 'string');
  };
  fc.assert(fc.property(pieces, isAnswered), { seed: 1, numRuns: 500 });
});
