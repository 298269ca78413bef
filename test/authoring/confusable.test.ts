import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { confusablePairs } from '../../src/authoring/confusable.js';
import { RUNS } from '../support/properties.js';
import { findingsIn, soundSkill } from './support.js';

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

  test.each([
    ['向X群发送消息和文件通知。当用户需要发送X消息时使用。', '飞书', '钉钉'],
    ['查询X的天气预报和空气质量。当用户询问X天气时使用。', '北京', '上海'],
    ['对本地文件和目录进行X。当用户需要X文件时使用。', '加密', '解密'],
    ['Reviews X code for bugs and style. Use when a pull request is opened.', 'C#', 'C++'],
    ['Converts X. Use when a table must change its format.', 'CSV to JSON', 'JSON to CSV'],
    ['把X，保留表头和字段顺序。', 'CSV转换为JSON', 'JSON转换为CSV'],
    ['Deploys the service to X and checks its health. Use when a build must go to X.', 'staging', 'production'],
  ])('%s differs with %s and %s, and not from itself', (template, one, other) => {
    const [a, b] = [one, other].map((word) => template.replaceAll('X', word));
    expect(pairsOf({ a, b, copy: b })).toEqual([['copy', 'b']]);
  });

  test('a name may shorten the word that sets a skill apart', () => {
    const deploy = (place) => `Deploys the service to ${place} and checks its health. Use when a build is approved.`;
    expect(pairsOf({ 'deploy-staging': deploy('staging'), 'deploy-prod': deploy('production') })).toEqual([]);
  });

  test('words put into a Chinese description do not hide a copy', () => {
    expect(
      pairsOf({
        a: '根据本周的提交记录生成周报。当用户需要写周报时使用。',
        b: '根据本周提交记录自动生成工作周报。用户要写周报时使用。',
      }),
    ).toEqual([['b', 'a']]);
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
