import { expect, test } from 'vitest';
import { decodeText } from '../../src/contract/text.js';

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
