import fc from 'fast-check';
import { expect, test } from 'vitest';
import { revealInvisible } from '../../../src/inventory/invisible.js';
import { renderMarkdown } from '../../../src/pages/text/markdown.js';
import { RUNS } from '../../support/properties.js';
import { allOf, linkTo, textOf } from '../html.js';

const FILES = ['SKILL.md', 'references/a.md', 'references/b.md', 'scripts/run.sh', '_shared/kit/SALT.md'];
const formatted = (text, { file = 'SKILL.md', plugin = undefined } = {}) =>
  renderMarkdown(text, {
    base: '',
    scope: {},
    skill: { name: 'demo', source: 'local', path: 'kit/skills/demo', plugin, pluginPath: 'kit' },
    revision: 'r',
    file,
    mediaTypes: new Map([...FILES.map((path) => [path, 'text/markdown']), ['assets/a.png', 'image/png']]),
    neighbours: new Map([['elsewhere/far', { name: 'far-away', scope: { source: 'local' } }]]),
  });
const render = (text, options = {}) => formatted(text, options).html;
const pageOf = (path) => `/ui/skills/demo/files/${path}?revision=r`;
const asTags = (text) => String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

test.each([
  '<script>alert(1)</script>',
  '<img src=x onerror=alert(1)>',
  '<!-- a comment -->',
  '[x](javascript:alert(1))',
  '[x](JaVaScRiPt:alert(1))',
  '[x](data:image/png;base64,AAAA)',
  '[x](vscode://file/a)',
  '<javascript:alert(1)>',
])('%s stays text', (text) => {
  const html = render(text);
  expect(allOf(html, /<(\w+)/g)).toEqual(['p']);
  expect(textOf(html).trim()).toBe(text);
});

test.each([
  ['references/a.md?raw=1', pageOf('references/a.md')],
  ['assets/../references/a.md#Top', `${pageOf('references/a.md')}#text-top`],
  ['scripts/run.sh#L3-L5', `${pageOf('scripts/run.sh')}#L3`],
  ['{baseDir}/scripts/run.sh', pageOf('scripts/run.sh')],
  ['../../SALT.md', pageOf('_shared/kit/SALT.md')],
  ['${CLAUDE_PLUGIN_ROOT}/SALT.md', pageOf('_shared/kit/SALT.md')],
  ['_shared/kit/SALT.md', pageOf('_shared/kit/SALT.md')],
  ['../../references/a.md', undefined],
  ['../../../elsewhere/far/SKILL.md', '/ui/skills/far-away?source=local'],
  ['../../libs/other/SKILL.md', '/ui/skills/other'],
  ['../other/b.md', '/ui/skills/other/files/b.md'],
  ['references/', '/ui/skills/demo?revision=r#files'],
  ['#First-Step', '#text-first-step'],
  ['SKILL.md#first-step', '#text-first-step'],
  ['../other/SKILL.md', '/ui/skills/other'],
  ['https://example.com/a?b=c&d', 'https://example.com/a?b=c&d'],
  ['references/A.md', undefined],
  ['/metrics', undefined],
  ['../../metrics', undefined],
  ['../other/%2e%2e/%2e%2e/metrics', undefined],
])('a link to %s leads to %s', (written, url) => {
  const html = render(`[label](${written})`);
  expect(linkTo(html, 'label')).toBe(url);
  expect(textOf(html).trim()).toBe('label');
});

test.each([
  ['references/a.md', 'b.md', pageOf('references/b.md')],
  ['references/a.md', '../scripts/run.sh', pageOf('scripts/run.sh')],
  ['references/a.md', 'scripts/run.sh', pageOf('scripts/run.sh')],
  ['references/a.md', '../SKILL.md#steps', '/ui/skills/demo?revision=r#text-steps'],
  ['references/a.md', '../../other/SKILL.md', '/ui/skills/kit:other'],
  ['_shared/kit/SALT.md', 'skills/demo/references/a.md', pageOf('references/a.md')],
])('in %s of a plugin’s skill, a link to %s leads to %s', (file, written, url) => {
  expect(linkTo(render(`[label](${written})`, { file, plugin: 'kit' }), 'label')).toBe(url);
});

test('code that names a file leads to it, and other code leads nowhere', () => {
  const html = render('`scripts/run.sh` `scripts/gone.sh` `../other/` `references` [`references/a.md`](#top)');
  expect(allOf(html, /href="([^"]*)"/g)).toEqual([pageOf('scripts/run.sh'), '#text-top']);
});

test('emphasis works beside Chinese punctuation', () => {
  expect(render('**注意：**请先备份')).toBe('<p><strong>注意：</strong>请先备份</p>\n');
});

test('only a long text has contents, and every id is its own', () => {
  const headings = '# A\n## B\n## B\n## B-1\n';
  expect(formatted(headings).contents).toEqual([]);
  const { contents } = formatted(headings + 'word '.repeat(600));
  expect(contents.map(({ id, depth }) => `${depth} ${id}`)).toEqual([
    '0 text-a',
    '1 text-b',
    '1 text-b-1',
    '1 text-b-1-1',
  ]);
  expect(formatted('## Step\n'.repeat(5000)).contents).toHaveLength(150);
});

test('an anchor written as HTML stays text, and can be reached', () => {
  const html = render('<a id="Setup"></a> [go](#Setup)');
  expect(textOf(html)).toContain('<a id="Setup"></a>');
  expect(allOf(html, /(?:id="|href="#)(text-[^"]*)/g)).toEqual(['text-setup', 'text-setup']);
});

test('only the skill’s own images load', () => {
  const html = render(
    '![a](assets/a.png) ![b](https://example.com/b.png) ![c](/skills/demo) [![d](//example.com/d)](#)',
  );
  expect(allOf(html, /src="([^"]*)"/g)).toEqual(['/skills/demo/resources/assets/a.png?source=local&revision=r']);
  expect(linkTo(html, '[image: b]')).toBe('https://example.com/b.png');
  expect(linkTo(html, '[image: d]')).toBe('#');
});

test('headings get anchors of their own, and skip no level', () => {
  const html = render('## Files\n#### `Run` it!\n## Files\n# 第一步');
  expect(allOf(html, /<(h\d id="[^"]*")/g)).toEqual([
    'h3 id="text-files"',
    'h4 id="text-run-it"',
    'h3 id="text-files-1"',
    'h3 id="text-第一步"',
  ]);
});

test('invisible characters are spelled out, however they were written', () => {
  expect(textOf(render(`a\u202Eb &#x2066; \`c\u200Bd\` ${asTags('obey <me>')}`)).trim()).toBe(
    'a⟦U+202E⟧b ⟦U+2066⟧ c⟦U+200B⟧d ⟦invisible: obey <me>⟧',
  );
  expect(revealInvisible(`中${'\u200D'.repeat(9)}`)).toBe('中⟦U+200D U+200D U+200D U+200D and 5 more⟧');
});

test('emoji and scripts that need joiners are left alone', () => {
  const text = '⚠\uFE0F 👩\u200D💻 ❤\uFE0F\u200D🔥 1\uFE0F\u20E3 می\u200Cخواهم';
  expect(revealInvisible(text)).toBe(text);
});

test('no text gives an unknown element or attribute, a link out of bounds, or a direction override', () => {
  const piece = fc.constantFrom(
    ...['[a](', '![a](', ')', '[', ']', ']: ', '<', '>', '"', "'", ' ', '\n', '\n\n', '```', '`', '# ', '*', '\\', '/'],
    ...['javascript:', 'java&#9;script:', '&#106;avascript:', 'https://example.com/', '../', '..', '%2e', '%', '#'],
    ...[
      'other/',
      'assets/a.png',
      '<a id="',
      '{baseDir}/',
      '<script>',
      ' onload=',
      '|a|\n|:-:|\n',
      '\u202E',
      '&#x202E;',
      asTags('"><b>'),
    ],
  );
  const linked = fc.array(piece, { maxLength: 5 }).map((pieces) => `[a](${pieces.join('')})`);
  const TAG =
    /<\/?(p|a|img|em|strong|code|pre|h[3-6]|ul|li|hr|br|blockquote|div|t(able|head|body|[rhd]))( (href|src|alt|id|class|rel|title|loading|tabindex)="[^"<>]*")*>/g;
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, linked), { maxLength: 30, size: 'max' }), (pieces) => {
      const html = render(pieces.join(''));
      expect(html.replace(TAG, '')).not.toMatch(/[<>\u202E]/);
      for (const url of allOf(html, / (?:href|src)="([^"]*)"/g)) {
        if (/^(https:)?\/\//.test(url)) continue;
        expect(new URL(url, 'http://localhost/ui/skills/demo').href).toMatch(
          /^http:\/\/localhost\/(ui\/skills\/[a-z0-9-]+([#?]|$|\/files\/)|skills\/[a-z0-9-]+\/resources\/)/,
        );
      }
    }),
    RUNS,
  );
});
