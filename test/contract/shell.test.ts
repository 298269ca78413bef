import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/contract/shell.js';
import { RUNS } from '../support/properties.js';

test('a shell reads any quoted word back unchanged', () => {
  const unit = fc.constantFrom(...`a/:=~'"\\$\`!*?[]{}()&;|<># \n中`);
  const words = fc.sample(fc.string({ unit }), RUNS);
  const printed = execFileSync('sh', { input: `printf '%s\\0' ${words.map(shellWord).join(' ')}`, encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});
