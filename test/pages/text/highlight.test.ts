import fc from 'fast-check';
import { expect, test } from 'vitest';
import { highlightLines } from '../../../src/pages/text/highlight.js';
import { skillText } from '../../support/files.js';
import { RUNS } from '../../support/properties.js';
import { serveFiles } from '../../support/service.js';
import { withoutTags } from '../html.js';

test('code is highlighted in instructions and in files, and stays text', async () => {
  const code = 'def run():\n  return "<script>"\n';
  const { get } = await serveFiles({
    'demo/SKILL.md': skillText('demo', { body: `\`\`\`python\n${code}\`\`\`\n\n\`\`\`constructor\n<i>\n\`\`\`` }),
    'demo/run.py': code,
    'demo/run': `#!/usr/bin/env python3\n${code}`,
  });
  for (const path of ['', '/files/run.py', '/files/run']) {
    const { text } = await get(`/ui/skills/demo${path}`);
    expect(text).toContain('<span class="hljs-keyword">def</span>');
    expect(text).not.toMatch(/<script>|<i>/);
  }
});

test('each highlighted line has its own text, and closes what it opens', () => {
  const line = fc.string({
    unit: fc.constantFrom('"', '`', '${', '}', '/*', '*/', '<b>', '&amp;', ' if ', '中', "'"),
    maxLength: 6,
  });
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 6 }), (lines) => {
      const html = highlightLines(lines, 'a.js');
      expect(html.map(withoutTags)).toEqual(lines);
      for (const each of html) expect(each.split('<span').length).toBe(each.split('</span>').length);
    }),
    RUNS,
  );
});
