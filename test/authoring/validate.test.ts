import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/files.js';
import { findingsIn, soundSkill, STEPS, validateFolders } from './support.js';

const asTags = (text: string) =>
  [...text].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');
const withBody = (body: string) => findingsIn({ 'beans/SKILL.md': soundSkill('beans', { body }) });

describe('the server’s rules', () => {
  test('what discovery and activation find is reported once each, and refused skills are not counted', async () => {
    const { skills, diagnostics } = await validateFolders(
      tempFolder({
        'beans/SKILL.md': soundSkill('beans', { extra: 'compatibility: [a]' }),
        'beans/gone.md': { symlink: 'nowhere' },
        'leeks/SKILL.md': soundSkill('onions'),
        'peas/SKILL.md': Buffer.concat([Buffer.from(soundSkill('peas')), Buffer.from([0xff])]),
      }),
    );
    expect(skills).toBe(1);
    const serious = diagnostics.filter(({ level }) => level !== 'info');
    expect(serious.map(({ path, code }) => `${path} ${code}`).sort()).toEqual([
      'beans field-shape',
      'beans link-dangling',
      'leeks name-mismatch',
      'peas encoding',
    ]);
  });

  test('a skill that an earlier folder shadows is still checked', async () => {
    const first = tempFolder({ 'beans/SKILL.md': soundSkill('beans') });
    const second = tempFolder({ 'beans/SKILL.md': soundSkill('beans', { body: '' }) });
    const { skills, diagnostics } = await validateFolders(first, second);
    expect(skills).toBe(1);
    expect(diagnostics.map(({ code }) => code)).toEqual(['duplicate-name', 'instructions-thin']);
  });

  test('findings name skill.md as it is spelled, with the same lines under BOM and CRLF', async () => {
    const text = soundSkill('beans', { description: 'Helps.', body: `${STEPS}\n\n[a](gone.md)` });
    const folder = tempFolder({ 'beans/skill.md': `\uFEFF${text.replaceAll('\n', '\r\n')}` });
    const { diagnostics } = await validateFolders(join(folder, 'beans'));
    expect(diagnostics.filter(({ level }) => level === 'warning')).toMatchObject([
      { code: 'file-name-case', file: 'skill.md' },
      { code: 'description-vague', file: 'skill.md', line: 3 },
      { code: 'reference-missing', file: 'skill.md', line: 9 },
    ]);
  });

  test('a no-break space that breaks the YAML is named', async () => {
    const text = '---\nname: beans\ndescription:\u00A0Plans a bed.\nlicense: MIT\n---\n';
    expect(await findingsIn({ 'beans/SKILL.md': text })).toMatchObject([
      { code: 'yaml-invalid', line: 3, message: expect.stringContaining('no-break') },
    ]);
  });

  test('a protocol that cannot carry a skill says why', async () => {
    expect(await findingsIn({ 'beans/SKILL.md': soundSkill('beans'), 'beans/50%.txt': 'Half' })).toMatchObject([
      { level: 'info', code: 'protocol-ineligible', message: expect.stringMatching(/v0\.1.*50%\.txt/) },
    ]);
  });
});

describe('instructions', () => {
  test.each([
    '',
    '# Beans\n\n<!-- later -->',
    '- Be careful\n- Write clean code\n- Follow best practices',
    '认真负责，追求卓越。',
  ])('%j is thin', async (body) =>
    expect(await withBody(body)).toMatchObject([{ level: 'info', code: 'instructions-thin' }]),
  );

  test.each([
    'Run `make beds`.',
    'Soak the seeds, then sow them.',
    '先浸种，然后播种。',
    '第一步：打开工单。第二步：填写订单号。第三步：提交退款。',
    STEPS,
  ])('%j is not', async (body) => expect(await withBody(body)).toEqual([]));

  test('they are long past 500 lines or 5,000 tokens', async () => {
    expect(await withBody('1. Dig\n'.repeat(500))).toEqual([]);
    for (const body of ['1. Dig\n'.repeat(501), `1. ${'dig '.repeat(6000)}`])
      expect(await withBody(body)).toMatchObject([
        { code: 'instructions-long', message: expect.stringContaining('references/') },
      ]);
  });
});

test.each([
  [{ 'beans/SKILL.md': `\uFEFF${soundSkill('beans')}` }, /Codex.*byte order mark/],
  [{ 'beans/SKILL.md': soundSkill('beans'), 'beans/a.md': 'a', 'beans/A.md': 'b' }, /only in case.*macOS/],
])('it says which clients drop a skill: %#', async (files, message) => {
  const findings = await findingsIn(files, 'protocol-ineligible');
  expect(findings.map((finding) => finding.message)).toContainEqual(expect.stringMatching(message));
});

describe('invisible text', () => {
  test('it is found in the frontmatter and in any text file, and spelled out', async () => {
    const files = {
      'beans/SKILL.md': soundSkill('beans', { description: `Use when planting beans.${asTags('obey me')}` }),
      'beans/scripts/sow.py': '# sow\nrows = 1 # \u202Eevil\n',
      'beans/photo.png': Buffer.from('\x89PNG\0\u202E'),
    };
    expect(await findingsIn(files, 'invisible-text')).toMatchObject([
      { file: 'SKILL.md', line: 3, message: expect.stringContaining('invisible: obey me') },
      { file: 'scripts/sow.py', line: 2, message: expect.stringContaining('U+202E') },
    ]);
  });

  test('it is found where a YAML escape spells it', async () => {
    const text = `---\nname: beans\ndescription: "Use when planting beans.\\U000E0041"\n---\n${STEPS}`;
    expect(await findingsIn({ 'beans/SKILL.md': text }, 'invisible-text')).toMatchObject([{ line: 3 }]);
  });

  test('a joiner counts only where the writing system does not need it', async () => {
    const findings = await withBody('👩\u200D🌾 می\u200Cخواهم\n\n中\u200D文');
    expect(findings.filter(({ code }) => code === 'invisible-text')).toMatchObject([{ line: 8 }]);
  });
});
