import { normalize, tokenize } from './tokens.js';

/** The skill name that the query would be: "Release Check" is `release-check`. */
export function queryAsName(query: string): string {
  return normalize(query).trim().replace(/\s+/g, '-');
}

/** The term under which a whole name is indexed. No other term starts with a space. */
export function nameTerm(name: string): string {
  // Upper case also joins the letters that have two lower-case forms, such as ß and ss.
  return ` ${queryAsName(name).toUpperCase()}`;
}

// Callers go through a page of results with one query, so remembering the last one is enough.
let last = { query: '', positions: new Map<string, number>() };

/** The query's own words that the text holds, lower-cased, once each and in the query's order. */
export function matchedWords(query: string, text: string): string[] {
  if (last.query !== query) {
    last = { query, positions: new Map([...new Set(tokenize(query))].map((word, position) => [word, position])) };
  }
  const { positions } = last;
  return [...new Set(tokenize(text))]
    .filter((word) => positions.has(word))
    .sort((a, b) => positions.get(a)! - positions.get(b)!);
}
