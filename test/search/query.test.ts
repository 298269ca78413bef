import { describe, expect, it } from 'vitest';
import { matchedWords, queryAsName } from '../../src/search/query.js';

describe('matchedWords', () => {
  it("gives the query's words once each, lower-cased and in its order", () => {
    expect(matchedWords('Merging the PDF files, pdf forms', 'the files: merging a pdf')).toEqual([
      'merging',
      'pdf',
      'files',
    ]);
  });

  it('gives neither stems, parts of words nor translations', () => {
    expect(matchedWords('testing form 数据库', 'tests format database')).toEqual([]);
  });

  it('gives Chinese as pairs of characters', () => {
    expect(matchedWords('翻译合同', '审查合同')).toEqual(['合同']);
  });

  it('follows a change of query', () => {
    expect(['red', 'blue', '', 'red'].map((query) => matchedWords(query, 'red blue'))).toEqual([
      ['red'],
      ['blue'],
      [],
      ['red'],
    ]);
  });
});

describe('queryAsName', () => {
  it.each(['release-check', 'Release Check', '  RELEASE \t check\n', 'ｒｅｌｅａｓｅ　check'])(
    'reads %j as a name',
    (query) => {
      expect(queryAsName(query)).toBe('release-check');
    },
  );
});
