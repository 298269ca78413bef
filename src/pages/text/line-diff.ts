import { structuredPatch } from 'diff';
import type { DiffLine, Hunk } from '../model/text.js';
import { textOf } from './plain-text.js';
import { WordMarker } from './word-diff.js';

const MAX_ON_A_PAGE = { changedLines: 2000, lines: 3000, characters: 300_000 };
const MAX_ALONE = { changedLines: 20_000, lines: 20_000, characters: 2_000_000 };
const SMALL_CHANGE = { changedLines: 50, characters: 10_000 };
const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'removed', ' ': 'same', '\\': 'note' };

type ContentPair = [before: Uint8Array, after: Uint8Array];

function linesOf(patchLines: string[]): DiffLine[] {
  return patchLines.map((line) => ({ kind: KINDS[line[0]!]!, parts: [{ text: line.slice(1), isMarked: false }] }));
}

/**
 * The hunks for each pair of files, or undefined for one whose changes do not fit on the page.
 * Small changes get their room first, so that a large one never hides them.
 */
export function diffFiles(pairs: ContentPair[]): (Hunk[] | undefined)[] {
  const most = pairs.length === 1 ? MAX_ALONE : MAX_ON_A_PAGE;
  const left = { ...most };
  const marker = new WordMarker();

  function diff([before, after]: ContentPair, limit: typeof SMALL_CHANGE): Hunk[] | undefined {
    const maxEditLength = Math.min(limit.changedLines, left.lines);
    const patch = structuredPatch('', '', textOf(before), textOf(after), '', '', { context: 3, maxEditLength });
    if (!patch) return undefined;
    const lines = patch.hunks.flatMap((hunk) => hunk.lines);
    const characters = lines.reduce((sum, line) => sum + line.length, 0);
    if (lines.length > left.lines || characters > Math.min(limit.characters, left.characters)) return undefined;
    left.lines -= lines.length;
    left.characters -= characters;
    return patch.hunks.map(({ oldStart, newStart, lines }) => ({
      oldStart,
      newStart,
      lines: marker.mark(linesOf(lines)),
    }));
  }

  const small = pairs.map((pair) => diff(pair, SMALL_CHANGE));
  return pairs.map((pair, index) => small[index] ?? diff(pair, most));
}
