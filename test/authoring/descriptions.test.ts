import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { confusablePairs } from '../../src/authoring/confusable.js';
import { checkDescription } from '../../src/authoring/description.js';
import { RUNS } from '../support/properties.js';
import { findingsIn, soundSkill } from './support.js';

const codesOf = (description: string, frontmatter = {}) =>
  checkDescription({ name: 'report-builder', description, frontmatter }).map(({ code }) => code);

describe('one description', () => {
  test.each([
    'Helps with software.',
    'Helps with PDFs.',
    'A useful tool for a wide variety of coding tasks. Use when needed.',
    'TODO',
    'Report Builder',
    '帮助处理软件。',
    '这是一个很有用的技能，可以帮你解决各种问题。',
    '幫助處理各種軟體問題',
  ])('%s is vague', (description) => expect(codesOf(description)).toEqual(['description-vague']));

  test.each(['Converts CSV to JSON.', 'Edits Excel files.', 'Builds reports.', '合并多个PDF', '实时查询考勤打卡记录'])(
    '%s is specific, but does not say when',
    (description) => expect(codesOf(description)).toEqual(['description-no-trigger']),
  );

  test.each([
    'Converts CSV to JSON. Use when a spreadsheet export must feed an API.',
    'Converts CSV to JSON. Use this\nskill for spreadsheet exports.',
    'Run before tagging a release.',
    '合并多个PDF。当用户要求拼接扫描件时使用。',
    '查询考勤记录，适用于月底核对工时。',
    'แปลงไฟล์ตารางเป็นรายงาน',
    'Собирает отчёты.',
  ])('%s passes', (description) => expect(codesOf(description)).toEqual([]));

  test('a skill that only people invoke needs no trigger', () => {
    expect(codesOf('Converts CSV to JSON.', { 'disable-model-invocation': true })).toEqual([]);
  });
});

describe('two descriptions', () => {
  const TABLES = 'text and tables from PDF files. Use when a scanned report must become a spreadsheet.';
  const pairsOf = (skills: Record<string, string>) =>
    confusablePairs(Object.entries(skills).map(([name, description]) => ({ name, description }))).map((pair) =>
      pair.map(({ name }) => name),
    );

  test('a light rewording is confusable, in English and in Chinese', () => {
    expect(
      pairsOf({
        'pdf-extract': `Extracts ${TABLES}`,
        'pdf-reader': `Pulls ${TABLES}`,
        invoices: '从发票中提取金额和税号，在整理报销单据时使用。',
        receipts: '从发票里提取金额和税号，在整理报销单据时使用。',
      }),
    ).toEqual([
      ['pdf-reader', 'pdf-extract'],
      ['receipts', 'invoices'],
    ]);
  });

  test('one template with a different product or subject is not', () => {
    const sdk = (language: string) =>
      `Uploads blobs with the storage SDK for ${language}. Use when saving large objects.`;
    const move = (verb: string) =>
      `${verb} customer records as spreadsheets, in nightly batches. Use when syncing contacts.`;
    expect(
      pairsOf({ one: sdk('Python'), two: sdk('Go'), 'crm-import': move('Imports'), 'crm-export': move('Exports') }),
    ).toEqual([]);
  });

  test('many copies give one finding each, not one for each pair', () => {
    const copies = Array.from({ length: 3000 }, (_, index) => ({ name: `copy-${index}`, description: TABLES }));
    expect(confusablePairs(copies)).toHaveLength(2999);
  });

  test('an exact copy is found among any neighbours', () => {
    const description = fc.subarray('oak elm ash fir yew pine lime beech'.split(' '), { minLength: 1 });
    fc.assert(
      fc.property(fc.array(description, { minLength: 1, maxLength: 80, size: 'max' }), fc.nat(), (lists, pick) => {
        const skills = lists.map((words) => ({ name: 'tree', description: words.join(' ') }));
        const copy = { ...skills[pick % skills.length] };
        expect(confusablePairs([...skills, copy]).at(-1)?.[0]).toBe(copy);
      }),
      RUNS,
    );
  });

  test('the finding names both skills, and ignores one that no model is shown', async () => {
    const description = `Extracts ${TABLES}`;
    const found = await findingsIn({
      'first/SKILL.md': soundSkill('first', { description }),
      'second/SKILL.md': soundSkill('second', { description }),
      'third/SKILL.md': soundSkill('third', { description, extra: 'disable-model-invocation: true' }),
    });
    expect(found).toMatchObject([{ level: 'warning', code: 'description-confusable', path: 'second', line: 3 }]);
    expect(found[0].message).toMatch(/"second".*"first"/);
  });
});
