import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDocument, stringify } from 'yaml';
import { parseFrontmatter } from '../../../src/skill/format/frontmatter.js';
import { holdsFrontmatter, readBody, readHeader } from '../../../src/skill/format/skill-file.js';
import { readPlainYaml } from '../../../src/skill/format/yaml-plain.js';
import { RUNS } from '../../support/properties.js';

const RULES = { folderName: 'a', lenientNames: false };
const PIECES = [
  ...['\n', '\n', '\n', '\r\n', '\r', '---', '--- ', '...', '  ', '\t', '\uFEFF', '\0', '字', '😀'],
  ...['name: a', 'description: ', 'metadata:', 'allowed-tools: ', 'key: ', '__proto__: ', '<<: ', 'word', '1.10'],
  ...[': ', '- ', '? ', '[', ']', '{', '}', ',', '"', "'", '|', '>', ' #', '&x ', '*x', '!!binary ', '%', '@', '\\'],
];
const messy = fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
const messyFile = fc.oneof(
  messy.map((text) => Buffer.from(text)),
  fc.tuple(messy, messy).map(([yaml, body]) => Buffer.from(`---\nname: a\ndescription: x${yaml}\n---\n${body}`)),
  fc.uint8Array().map((bytes) => Buffer.concat([Buffer.from('---\n'), bytes, Buffer.from('\n---\n')])),
);

test('any file is either served as JSON or refused with a reason', () => {
  fc.assert(
    fc.property(messyFile, (bytes) => {
      const { header, findings } = readHeader(bytes, RULES);
      expect(findings.some(({ level }) => level === 'error')).toBe(header === undefined);
      if (header) expect(JSON.parse(JSON.stringify(header))).toEqual(header);
    }),
    RUNS,
  );
});

test('reading only as far as the frontmatter gives the verdict that the whole file does', () => {
  const verdict = (bytes) => {
    const { header, findings } = readHeader(bytes, RULES);
    return header ?? findings.some(({ level }) => level === 'error');
  };
  fc.assert(
    fc.property(messyFile, fc.nat(), (bytes, cut) => {
      const start = bytes.subarray(0, cut % (bytes.length + 1));
      fc.pre(holdsFrontmatter(start));
      expect(verdict(start)).toEqual(verdict(bytes));
    }),
    RUNS,
  );
});

test('a BOM and CRLF change nothing', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((value) => value.trim() !== '');
  fc.assert(
    fc.property(text, fc.array(fc.oneof(text, fc.constant('---'))), (description, lines) => {
      const clean = `---\n${stringify({ name: 'a', description })}---\n${lines.join('\n')}`;
      for (const saved of [clean, `\uFEFF${clean.replaceAll('\n', '\r\n')}`]) {
        expect(readHeader(Buffer.from(saved), RULES).header?.description).toBe(description.trim());
        expect(readBody(Buffer.from(saved))?.instructions).toBe(lines.join('\n').trim());
      }
    }),
    RUNS,
  );
});

test('valid YAML is never repaired', () => {
  const written = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })).map((value) => stringify(value));
  fc.assert(
    fc.property(
      fc.oneof(
        written,
        messy.map((value) => `key: ${value}\n`),
      ),
      (yaml) => {
        fc.pre(parseDocument(yaml).errors.length === 0);
        expect(parseFrontmatter(yaml, 2).findings.map(({ code }) => code)).not.toContain('yaml-repaired');
      },
    ),
    RUNS,
  );
});

test('the repair reads a value with a colon as written, and leaves its neighbours alone', () => {
  const words = fc.stringMatching(/^[A-Z][a-z ,'"()\\]*[a-z]$/);
  fc.assert(
    fc.property(words, words, fc.array(fc.nat()), (before, after, list) => {
      const { fields } = parseFrontmatter(`description: ${before}: ${after}\n${stringify({ list })}`, 2);
      expect(fields).toEqual({ description: `${before}: ${after}`, list });
    }),
    RUNS,
  );
});

test('plain frontmatter is read exactly as the full parser reads it', () => {
  const piece = fc.constantFrom(...'aaé字1 ":#\',-[{&*|\\\t\u00A0\u2028\uFEFF', 'null', 'True', 'no', 'e3');
  const text = fc
    .tuple(fc.constantFrom('a', 'a', 'a', ''), fc.array(piece, { maxLength: 3 }))
    .map((parts) => parts.flat().join(''));
  const value = fc.oneof(
    text.map((each) => ` ${each}`),
    text.map((each) => ` "${each}"`),
    fc.constant(''),
  );
  const key = fc.constantFrom('name', 'description', 'metadata', 'constructor', 'null', '  a', '  b', '   c');
  const line = fc.tuple(key, value).map((parts) => `${parts.join(':')}\n`);
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), (lines) => {
      const yaml = lines.join('');
      fc.pre(readPlainYaml(yaml) !== undefined);
      // A comment changes nothing, but takes the full parser.
      const [plain, full] = [yaml, `${yaml}# note\n`].map((each) => parseFrontmatter(each, 2));
      expect([plain.fields, plain.findings, plain.lineOf('name')]).toEqual([
        full.fields,
        full.findings,
        full.lineOf('name'),
      ]);
    }),
    RUNS,
  );
});
