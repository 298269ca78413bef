import { endOf } from './text.js';

const MAX_TURNS = 16;
const MAX_CHARACTERS = 32_000;

/** The earlier turns that a search reads, oldest first. The oldest of them may have lost its start. */
export function newestTurns(turns: readonly string[]): string[] {
  const kept: string[] = [];
  let room = MAX_CHARACTERS;
  for (const turn of turns.slice(-MAX_TURNS).reverse()) {
    if (room <= 0) break;
    kept.unshift(endOf(turn, room));
    room -= turn.length;
  }
  return kept;
}
