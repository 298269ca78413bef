import { describe, expect, it } from 'vitest';
import { findInFiles } from '../../src/tools/find-in-folder.js';
import { PICTURE } from '../protocols/awkward-skills.js';
import { skillsNamed } from '../support/files.js';
import { serveFiles } from '../support/service.js';
import { CALLERS } from './callers.js';

describe.each(CALLERS)('over %s', (_, toolsOf) => {
  it('find on a folder gives its files’ lines, and line goes there', async () => {
    const { read } = toolsOf(
      await serveFiles({
        ...skillsNamed('guided'),
        'guided/references/a.md': '\uFEFFone\r\nThe Needle\r\nthree\r\n',
        'guided/references/deep/b.md': 'needle',
        'guided/references/needle.png': PICTURE,
        'guided/references-old/c.md': 'needle',
        'guided/references/.env': 'needle',
      }),
    );
    expect(await read('references/', { find: 'needle' })).toBe(
      'references/a.md:2: The Needle\nreferences/deep/b.md:1: needle\nreferences/needle.png (its path matches)',
    );
    expect(await read('.', { find: 'steps of' })).toMatch(/^SKILL\.md:\d+: # Steps of guided/);
    expect(await read('.', { find: 'xylophone' })).toContain('No file in this folder');
    expect(await read('references/a.md', { line: 2 })).toBe('The Needle\nthree\n');
    expect(await read('references/a.md', { line: 9 })).toContain('ends before that');
  });
});

it.each([0, 1, 5000])('bounded results with %i matches in each file reach every file once', async (matches) => {
  const files = Array.from({ length: 450 }, (_, index) => ({ path: `f${index}`, size: 100 }));
  const read = [];
  const named = [];
  for (let offset = 0; !Number.isNaN(offset);) {
    const before = read.length;
    const found = await findInFiles(files, (path) => (read.push(path), ['hit\n'.repeat(matches)]), 'hit', offset);
    expect(found.length).toBeLessThan(32_200);
    expect(read.length - before).toBeLessThanOrEqual(200);
    named.push(...(found.match(/^f\d+(?=:1:)/gm) ?? []));
    offset = Number(/offset (\d+)/.exec(found)?.[1]);
  }
  expect(new Set(read).size).toBe(450);
  expect(named).toEqual(matches ? files.map(({ path }) => path) : []);
});
