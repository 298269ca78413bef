import fc from 'fast-check';
import { expect, test } from 'vitest';
import { invisibleRuns, revealInvisible } from '../../src/inventory/invisible.js';
import { RUNS } from '../support/properties.js';

const asTags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test.each([
  '⚠\uFE0F 👩\u200D💻 ❤\uFE0F\u200D🔥 1\uFE0F\u20E3 👩🏽\u200D🌾 🏳\uFE0F\u200D⚧\uFE0F',
  `🏴${asTags('gbsct\x7f')}`,
  'می\u200Cخواهم',
  'क्\u200Dष ශ්\u200Dරී',
  'ภาษา\u200Bไทย',
  'שלום \u2066abc\u2069',
  'a\tb\r\nc\n\f',
])('what a writing system needs is left alone: %j', (text) => {
  expect(revealInvisible(text)).toBe(text);
});

test.each([
  ['中\u200C文\u200D字\uFE0F。\u200D', '中⟦U+200C⟧文⟦U+200D⟧字⟦U+FE0F⟧。⟦U+200D⟧'],
  ['é\u200Dя\u200Ca\uFE0F1\uFE0F', 'é⟦U+200D⟧я⟦U+200C⟧a⟦U+FE0F⟧1⟦U+FE0F⟧'],
  ['👩\u200Dx می\u200C\u200C', '👩⟦U+200D⟧x می⟦U+200C U+200C⟧'],
  [`a${asTags('\x01obey me\x7f')}`, 'a⟦invisible: obey me⟧'],
  [`${asTags('ob')}\u200B${asTags('ey')}`, '⟦invisible: obey⟧'],
  [`🏴${asTags('obey\x7f')}`, '🏴⟦invisible: obey⟧'],
  ['שלום \u202Eabc', 'שלום ⟦U+202E⟧abc'],
  ['שלום\na\u2066b', 'שלום\na⟦U+2066⟧b'],
  ['rm\rls\x1b', 'rm⟦U+000D⟧ls⟦U+001B⟧'],
])('elsewhere it is spelled out: %j', (text, shown) => {
  expect(revealInvisible(text)).toBe(shown);
});

test('what is revealed is what is reported', () => {
  const piece = fc.constantFrom(...'a中👩🏴שی1\n\r\u20E3\u200C\u200D\uFE0F\u202E\u2066', asTags('x'));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join('');
      expect(revealInvisible(text).split('⟦').length - 1).toBe([...invisibleRuns(text)].length);
    }),
    RUNS,
  );
});
