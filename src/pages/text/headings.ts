import type { Token } from 'markdown-it';
import { clipped } from '../../contract/text.js';
import type { Chapter } from '../model/text.js';

/** Skill text chooses its own headings, and their ids must not collide with the page's. */
const ID_PREFIX = 'text-';
/** The page has its own h1, and an h2 above the text. */
const TOP_HEADING = 3;
const MAX_TITLE_LENGTH = 120;
const MAX_CHAPTERS = 150;
const DEEPEST_CHAPTER = 2;

export const idOfAnchor = (anchor: string) => ID_PREFIX + anchor.toLowerCase();

export const plainText = (tokens: Token[] | null) => (tokens ?? []).map(({ content }) => content).join('');

/** Gives headings GitHub's anchors, which skills link to, and levels that continue the page's outline. */
export function placeHeadings(tokens: Token[]): Chapter[] {
  const chapters: Chapter[] = [];
  const repeats = new Map<string, number>();
  let above: string[] = [];
  tokens.forEach((token, index) => {
    if (token.type !== 'heading_open') return;
    above = [...above.filter((tag) => tag < token.tag), token.tag];
    const depth = above.length - 1;
    token.tag = tokens[index + 2]!.tag = `h${Math.min(6, TOP_HEADING + depth)}`;

    const title = plainText(tokens[index + 1]!.children);
    const wanted = idOfAnchor(title.replace(/[^\p{L}\p{M}\p{N}_ -]|\p{DI}/gu, '').replaceAll(' ', '-'));
    let id = wanted;
    while (repeats.has(id)) {
      repeats.set(wanted, repeats.get(wanted)! + 1);
      id = `${wanted}-${repeats.get(wanted)}`;
    }
    repeats.set(id, 0);
    token.attrSet('id', id);
    if (title.trim() !== '') chapters.push({ id, title: clipped(title, MAX_TITLE_LENGTH), depth });
  });
  return chapters;
}

/** Leaves out the deeper headings until the list is short enough. */
export function contentsOf(chapters: Chapter[], deepest = DEEPEST_CHAPTER): Chapter[] {
  const listed = chapters.filter(({ depth }) => depth <= deepest);
  return listed.length > MAX_CHAPTERS && deepest > 1 ? contentsOf(listed, deepest - 1) : listed.slice(0, MAX_CHAPTERS);
}
