import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText, shellWord } from '../../src/contract/text.js';
import { RUNS } from '../support/properties.js';

test('drops a byte order mark, and keeps line ends', () => {
  expect(decodeText(Buffer.from('\uFEFFcafé\r\n写\n'))).toBe('café\r\n写\n');
  expect(decodeText(Buffer.alloc(0))).toBe('');
});

test.each([
  ['UTF-16', Buffer.from('\uFEFFname', 'utf16le')],
  ['a legacy code page', Buffer.from('café.', 'latin1')],
  ['half a character', Buffer.from('写').subarray(0, 2)],
])('gives no text for %s, and the next call is unharmed', (_, bytes) => {
  expect(decodeText(bytes)).toBeUndefined();
  expect(decodeText(Buffer.from('写'))).toBe('写');
});

test('a shell reads any quoted word back unchanged', () => {
  const unit = fc.constantFrom(...`a/:=~'"\\$\`!*?[]{}()&;|<># \n中`);
  const words = fc.sample(fc.string({ unit }), RUNS);
  const printed = execFileSync('sh', { input: `printf '%s\\0' ${words.map(shellWord).join(' ')}`, encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});
