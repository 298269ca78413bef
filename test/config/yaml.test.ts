import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { UsageError } from '../../src/contract/errors.js';
import { parseConfigYaml } from '../../src/config/yaml.js';
import { sha256 } from '../support/files.js';
import { RUNS } from '../support/properties.js';
import { read, withSource } from './support.js';

const PLAIN = withSource('dir: skills');
const parse = (text: string) => parseConfigYaml('catalog.yaml', text, (value) => value);
const lines = (count: number, line: (number: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join('\n');

test('5,000 keys may share one anchor', () => {
  const keys = lines(
    5000,
    (n) => `    - { id: key-${n}, sha256: ${sha256(`${n}`)}, groups: ${n ? '*all' : '&all [a, b]'} }`,
  );
  const { access } = read(`${PLAIN}access:\n  keys:\n${keys}`);
  expect(access!.keys).toHaveLength(5000);
  expect(access!.keys.at(-1)!.groups).toEqual(['a', 'b']);
});

test.each([
  ['200 KB of brackets', `deny: ${'['.repeat(200_000)}`, /line 4 is nested over the limit of 32 levels/],
  ['5 MB of log lines', lines(100_000, () => '{"level":30,"route":"/skills","status":200,"ms":1}'), /limit of 4 MiB/],
  [
    '3 MB of log lines',
    lines(60_000, () => '{"level":30,"route":"/skills","status":200,"ms":1}'),
    /line \d is not valid/,
  ],
  [
    'aliases of aliases',
    `a0: &a0 [x]\n${lines(12, (n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)}`,
    /500000 values/,
  ],
  ['an alias of itself', 'deny: &all [*all]', /32 levels/],
  ['an endless list', `deny: [${'A,'.repeat(100_000)}]`, /deny: must have at most 20000 entries$/],
  ['countless unknown keys', lines(50_000, (n) => `key${n}: a`), /^.{1,2000}$/],
  ['a key twice', 'port: 1\nport: 2', /line 5 .*duplicated/],
  ['an exception without quotes', 'deny:\n  - !old', /starts with ! in quotes/],
  ['a second document', '---\nport: 1', /second YAML document/],
])('a config with %s is refused, by cause', (_fault, content, cause) => {
  expect(() => read(PLAIN + content)).toThrow(cause);
});

test('a standard tag changes nothing', () => {
  expect(read(`${PLAIN}port: !!int 81`).port).toBe(81);
});

test('what another YAML library writes is read back as it was', () => {
  const text = fc.string({ minLength: 1 }).filter((value) => value.trim() === value);
  const settings = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.oneof(text, fc.array(text)));
  fc.assert(
    fc.property(settings, (value) => void expect(parse(stringify(value))).toEqual(value)),
    RUNS,
  );
});

test('any text is read or refused, and never fails otherwise', () => {
  const piece = fc.constantFrom(...'[ ] { } , : - ? &a *a ! !!map | > " \' # a % ---'.split(' '), ' ', '\n', '\t');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      try {
        parse(pieces.join(''));
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    }),
    RUNS,
  );
});
