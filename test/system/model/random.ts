import { sha256 } from '../../support/files.js';

/** The same seed gives the same choices. */
export function randomOf(seed: number | string) {
  let count = 0;
  const digest = () => sha256(`${seed} ${count++}`);
  const below = (limit: number) => parseInt(digest().slice(0, 8), 16) % limit;
  return {
    below,
    chance: (percent: number) => below(100) < percent,
    pick: <Item>(items: readonly Item[]) => items[below(items.length || 1)],
    some: <Item>(items: readonly Item[], most: number) =>
      items
        .map((item) => ({ item, order: below(1e9) }))
        .sort((a, b) => a.order - b.order)
        .slice(0, most)
        .map(({ item }) => item),
    /** A word that stands in no other text, and is no typo of another marker. */
    marker: () =>
      `zq${digest()
        .slice(0, 12)
        .replace(/\d/g, (digit) => 'ghjkmnprtw'[digit])}x`,
  };
}

export type Random = ReturnType<typeof randomOf>;

export const markersIn = (text: string) => text.match(/zq[a-z]{12}x/g) ?? [];
