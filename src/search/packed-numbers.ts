const MORE_FOLLOWS = 0x80;

/** Unsigned 32-bit numbers as varints. Most are small, so postings take under half of what two arrays would. */
export function pack(numbers: readonly number[]): Uint8Array {
  const bytes: number[] = [];
  for (let number of numbers) {
    for (; number >= MORE_FOLLOWS; number >>>= 7) bytes.push(number | MORE_FOLLOWS);
    bytes.push(number);
  }
  return new Uint8Array(bytes);
}

export function forEachPair(bytes: Uint8Array, visit: (first: number, second: number) => void): void {
  let at = 0;
  const next = () => {
    let number = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[at++]!;
      number |= (byte & ~MORE_FOLLOWS) << shift;
      if (byte < MORE_FOLLOWS) return number >>> 0;
    }
  };
  while (at < bytes.length) visit(next(), next());
}
