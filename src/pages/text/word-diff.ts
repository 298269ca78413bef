import { diffArrays, type ChangeObject } from 'diff';
import type { DiffLine } from '../model/text.js';

const MAX_EDITS_IN_A_BLOCK = 400;
const MAX_EDITS_ON_A_PAGE = 20_000;
/** With less in common than this, the lines were rewritten, and marks would be noise. */
const MIN_SHARE_KEPT = 0.3;

// Chinese and Japanese have no spaces, so each of their characters is a word. An invisible one stays with its neighbour.
const SPACELESS = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const WORD = new RegExp(String.raw`\n|(?:(?:(?!${SPACELESS})[\p{L}\p{M}\p{N}_])+|[ \t]+|.)\p{DI}*`, 'gsu');

const wordsOf = (lines: DiffLine[]) =>
  lines
    .map(({ parts }) => parts[0]!.text)
    .join('\n')
    .match(WORD) ?? [];

/** Cuts one side of a comparison of words into its lines again. */
function setParts(lines: DiffLine[], changes: ChangeObject<string[]>[]): void {
  for (const line of lines) line.parts = [];
  let at = 0;
  for (const { value, added, removed } of changes) {
    for (const [index, text] of value.join('').split('\n').entries()) {
      if (index > 0) at++;
      if (text !== '') lines[at]!.parts.push({ text, isMarked: added || removed });
    }
  }
}

/** Marks the words that differ between removed lines and those added in their place, within one page's allowance of work. */
export class WordMarker {
  #editsLeft = MAX_EDITS_ON_A_PAGE;

  mark(lines: DiffLine[]): DiffLine[] {
    const blocks: DiffLine[][] = [[]];
    for (const line of lines) {
      if (line.kind === 'same') blocks.push([]);
      else blocks.at(-1)!.push(line);
    }
    for (const block of blocks) {
      const ofKind = (wanted: DiffLine['kind']) => block.filter(({ kind }) => kind === wanted);
      this.#markBlock(ofKind('removed'), ofKind('added'));
    }
    return lines;
  }

  #markBlock(removed: DiffLine[], added: DiffLine[]): void {
    if (removed.length === 0 || added.length === 0 || this.#editsLeft <= 0) return;
    const [before, after] = [wordsOf(removed), wordsOf(added)];
    const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS_IN_A_BLOCK });
    const kept = changes?.flatMap((change) => (change.added || change.removed ? [] : change.value)) ?? [];
    this.#editsLeft -= Math.min(MAX_EDITS_IN_A_BLOCK, before.length + after.length - 2 * kept.length);

    const countOf = (words: string[]) => words.filter((word) => word.trim() !== '').length;
    if (!changes || countOf(kept) < MIN_SHARE_KEPT * Math.min(countOf(before), countOf(after))) return;
    const [ofBefore, ofAfter] = [changes.filter((each) => !each.added), changes.filter((each) => !each.removed)];
    setParts(removed, ofBefore);
    setParts(added, ofAfter);
  }
}
