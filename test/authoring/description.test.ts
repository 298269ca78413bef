import { describe, expect, test } from 'vitest';
import { checkDescription } from '../../src/authoring/description.js';

const codesOf = (description: string, isOffered = true) =>
  checkDescription({ name: 'report-builder', description, frontmatter: {} }, isOffered).map(({ code }) => code);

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
    'A handy assistant for everyday tasks.',
    'Boosts productivity.',
    'Helps with PDFs. Use when needed.',
    'Your skill description goes here.',
    '让你的工作更轻松。',
    '在这里填写技能描述',
    '当用户遇到问题时使用。',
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
    'Reviews code. Use when the user asks for a code review.',
    'Run this on every pull request that touches Terraform.',
    '代码审查。当用户需要审查代码时使用。',
    '翻译文档。需要翻译时使用。',
    '写周报时使用。',
    '核对报销单据，请使用本技能。',
    '识别发票金额，用户上传发票即调用。',
  ])('%s passes', (description) => expect(codesOf(description)).toEqual([]));

  test('a skill that only people invoke needs no trigger', () => {
    expect(codesOf('Converts CSV to JSON.', false)).toEqual([]);
  });
});
