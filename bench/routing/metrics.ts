interface Quality {
  hit: number;
  recall: number;
  reciprocalRank: number;
}

/** How good one answer is. `found` is already cut to the leading results, best first. */
export function judge(found: string[], relevant: string[]): Quality {
  const rank = found.findIndex((name) => relevant.includes(name)) + 1;
  return {
    hit: rank === 1 ? 1 : 0,
    recall: relevant.filter((name) => found.includes(name)).length / relevant.length,
    reciprocalRank: rank === 0 ? 0 : 1 / rank,
  };
}
