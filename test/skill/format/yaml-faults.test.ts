import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseFrontmatter } from '../../../src/skill/format/frontmatter.js';
import { findFault } from '../../../src/skill/format/yaml-faults.js';
import { RUNS } from '../../support/properties.js';

// The line at fault ends in "←". Each sample stands between other, sound entries.
test.each([
  ['description: "Plans a bed←\nlicense: "MIT"', 'Add " at the end'],
  ["description: 'Plans a bed←\n  and a path", "Add ' at the end"],
  ['description: "Plans a bed”←', 'curly quote'],
  ['description: "C:\\\\beds\\"←', 'Double the backslash'],
  ["description: 'Plans the user's bed'←", 'apostrophe twice'],
  ['description: "Use for "beds" only"←', 'inner quote as \\"'],
  ['description: "Beds" and paths←', 'Move that quote'],
  ['description: "Plans a bed",←', 'Remove the ,'],
  ['description: "Plans\n  C:\\users"←', 'Double each backslash'],
  ['description: "Plans a bed."\n  Use in spring.←', 'Move the closing quote'],
  ['description: "Plans a bed."\n  license: MIT←', 'Line it up'],
  ['description: Plans a bed.\n license: MIT←', 'line it up'],
  ['description: Plans a bed.\nUse it in spring.←', 'indent it further'],
  ['description: |\nPlans a bed.←', 'indent it further'],
  ['description: > Plans a bed.←', 'next line'],
  ['description: |\n    Plans a bed.\n  And a path.←', 'Indent it by 4'],
  ['description: |\n  Plans a bed.\n\tAnd a path.←', 'tab'],
  ['description:Plans a bed.←', 'no space follows'],
  ['description Plans a bed.←', 'no colon'],
  ['description：规划菜园←', 'full-width'],
  ['description:\u00A0Plans a bed.←', 'no-break'],
  ['description = "Plans a bed."←', '"key: value"'],
  ['description: Plans\n- beds←\n- paths', 'under a key'],
  ['description: a\nlicense: MIT\ndescription: b←', 'Keep one'],
  ['metadata:\n  a: 1\n  a: 2←', 'Keep one'],
  ['metadata:\n  a: 1\n\tb: 2←', 'tab'],
  ['metadata:\n\ta: 1←\n\tb: 2', 'tab'],
  ['metadata:\n    a: 1\n  b: 2←', 'Indent it by 0 or 4'],
  ['metadata:\n  a: 1\n   b: 2←', 'line it up'],
  ['metadata:\n  a:1←\n  b: 2', 'no space follows'],
  ['metadata:\n  a: 1\n  b:2←\n  c: 3', 'no space follows'],
  ['metadata:\n  a: 1\n  note: Use when: it rains←', 'double quotes'],
  ['metadata:\n  a: 1\n  owner: @garden←', 'double quotes'],
  ['metadata:\n  a: 1\n  run: `make`←', 'double quotes'],
  ['metadata:\n  tags: [a, b←\n  c: 1', 'Close it with "]"'],
  ['metadata:\n  tags: [a, b}←\n  c: 1', 'Close it with "]"'],
  ['metadata:\n  tags: [a, b]]←\n  c: 1', 'Remove it'],
  ['metadata:\n  hint: [file] [mode]←', 'double quotes'],
  ['metadata:\n  tags: ["a" "b"]←', 'comma'],
  ['metadata:\n  a: "1←\n  b: "2"', 'Add " at the end'],
  ['metadata:\n  a: 1\n  - b←', 'under a key'],
  ['license: MIT\n]←', 'closes nothing'],
  ['tools:\n  - Read\n - Write←', 'Indent it by 2'],
  ['tools:\n  - Read\n  -Write←', 'hyphen and a space'],
  ['tools:\n  - Read\n  mode: all←', 'Indent it by 0'],
  ['tools:\n- "Read←\n- Write', 'Add " at the end'],
  ['paths:\n  - *.md←', 'double quotes'],
  ['paths: *.md←', 'double quotes'],
  ['<<<<<<< HEAD←\nlicense: MIT\n=======\nlicense: ISC\n>>>>>>> other', 'markers'],
  ['license: MIT\n--←\n\nText', 'exactly "---"'],
  ['license: MIT\n\n# Steps\n\nMeasure the bed.←', 'close the frontmatter'],
  ['// a note←', 'Start it with "#"'],
])('%j is refused at its line, with the advice %j', (sample, advice) => {
  const marked = `name: bed\nlist:\n- [a, "b"]\n- c: |\n    d: 'e\n${sample}\nlast: one\n`;
  const line = 2 + marked.split('\n').findIndex((text) => text.endsWith('←'));
  expect(parseFrontmatter(marked.replace('←', ''), 2).findings).toMatchObject([
    { code: 'yaml-invalid', line, message: expect.stringContaining(advice) },
  ]);
});

test.each([
  [' name: bed\ndescription: a\n', 'Remove the spaces'],
  ['name:bed\ndescription:a\n', 'no space follows'],
  ['- name: bed\n- description: a\n', 'Remove the hyphens'],
])('%j is refused at its first line', (yaml, advice) => {
  expect(parseFrontmatter(yaml, 2).findings).toMatchObject([{ line: 2, message: expect.stringContaining(advice) }]);
});

test('sound YAML before a fault never takes the blame', () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 3 }),
    fc.array(fc.string()).map((lines) => lines.join('\n')),
  );
  const style = fc.record({
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(20, 80),
  });
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z]+$/), value, { minKeys: 1 }), style, (fields, options) => {
      expect(findFault(stringify(fields, options))).toBeUndefined();
    }),
    RUNS,
  );
});
