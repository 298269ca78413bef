/**
 * A 53-bit hash that stands for a term, in a quarter of the room that its letters and a table of them would take.
 * Among a million terms, a query's term is mistaken for another about once in ten billion times.
 */
export function termKeyOf(term: string): number {
  let low = 0x811c9dc5;
  let high = 0x2545f491;
  for (let at = 0; at < term.length; at++) {
    const unit = term.charCodeAt(at);
    low = mix(low ^ unit, 0x9e3779b1);
    high = mix(high ^ unit, 0x85ebca6b);
  }
  return (mix(high, 0xc2b2ae35) >>> 11) * 2 ** 32 + (low >>> 0);
}

function mix(hash: number, multiplier: number): number {
  const product = Math.imul(hash, multiplier);
  return product ^ (product >>> 15);
}

/** Where a number first stands in an ascending list, or -1. */
export function indexIn(sorted: Float64Array | Uint32Array, key: number): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! < key) low = middle + 1;
    else high = middle;
  }
  return low < sorted.length && sorted[low] === key ? low : -1;
}
